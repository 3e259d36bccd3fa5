package emit

import "github.com/dave/jennifer/jen"

// revision is that of the code emitted here, as package impl counts them.
const revision = 1

// registryFile declares Registry, and holds the package to a runtime that can serve it.
func registryFile(units []*unit, options Options) *jen.File {
	file := newFile(options)
	file.PackageComment("Package " + options.Package + " holds the compiled models.")
	models := make([]jen.Code, len(units))
	for i, u := range units {
		models[i] = jen.New(jen.Id(u.modelVar()))
	}
	call := jen.Options{Open: "(", Close: ")", Separator: ",", Multi: len(units) > 0}
	declare(file, comment("Registry returns the models, for runtime.Main and runtime.Run."),
		jen.Func().Id("Registry").Params().Qual(runtimePkg, "Registry").Block(
			jen.Return(jen.Qual(runtimePkg, "NewRegistry").Custom(call, models...)),
		))
	declare(file, comment("If one of these overflows, the runtime cannot serve this code: do as its type says."),
		jen.Const().Defs(
			jen.Id("_").Op("=").Qual(implPkg, "Regenerate").Call(jen.Lit(revision).Op("-").Qual(implPkg, "OldestRevision")),
			jen.Id("_").Op("=").Qual(implPkg, "UpgradeCupel").Call(jen.Qual(implPkg, "NewestRevision").Op("-").Lit(revision)),
		))
	return file
}
