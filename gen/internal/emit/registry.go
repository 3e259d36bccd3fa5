package emit

import (
	"github.com/dave/jennifer/jen"

	"github.com/cupel-data/cupel/gen/internal/gotext"
)

// revision is that of the code emitted here, as package impl counts them.
const revision = 1

// registryFile declares Registry, and holds the package to a runtime that can serve it.
func registryFile(units []*unit, options Options) *jen.File {
	file := newFile(options)
	file.PackageComment("Package " + options.Package + " holds the compiled models: for each, a struct and an Arrow schema.")
	file.PackageComment("To change it, edit the models and run go generate.")
	models := make([]jen.Code, len(units))
	for i, u := range units {
		models[i] = jen.New(jen.Id(u.modelVar()))
	}
	call := jen.Options{Open: "(", Close: ")", Separator: ",", Multi: len(units) > 0}
	declare(file, comment("Registry returns the models, for runtime.Main and runtime.Run."),
		jen.Func().Id("Registry").Params().Qual(gotext.RuntimePkg, "Registry").Block(
			jen.Return(jen.Qual(gotext.RuntimePkg, "NewRegistry").Custom(call, models...)),
		))
	declare(file, comment("These overflow if the version of Cupel in go.mod cannot serve this code. The type names the cure."),
		jen.Const().Defs(
			jen.Id("_").Op("=").Qual(gotext.ImplPkg, "Regenerate").Call(jen.Lit(revision).Op("-").Qual(gotext.ImplPkg, "OldestRevision")),
			jen.Id("_").Op("=").Qual(gotext.ImplPkg, "UpgradeCupel").Call(jen.Qual(gotext.ImplPkg, "NewestRevision").Op("-").Lit(revision)),
		))
	return file
}
