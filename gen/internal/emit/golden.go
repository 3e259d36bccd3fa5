package emit

import (
	"path"

	"github.com/dave/jennifer/jen"

	"github.com/cupel-data/cupel/gen/internal/gotext"
)

// testFile declares the test that holds the model's sample inputs to their golden files.
func (u *unit) testFile() *jen.File {
	file := newFile(u.options)
	samples := path.Join(u.options.ModelsDir, "testdata", u.Name)
	doc := comment("Test" + u.GoName + " holds each sample input to the .golden file beside it, which -update writes.")
	declare(file, doc, jen.Func().Id("Test"+u.GoName).Params(jen.Id("t").Op("*").Qual("testing", "T")).Block(
		jen.Qual(gotext.ModeltestPkg, "Run").Call(jen.Id("t"), jen.Id("Registry").Call(), jen.Lit(u.Name), jen.Lit(samples)),
	))
	return file
}
