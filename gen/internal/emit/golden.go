package emit

import (
	"path"

	"github.com/dave/jennifer/jen"
)

// testFile declares the test that holds the model's sample inputs to their golden files.
func (u *unit) testFile() *jen.File {
	file := newFile(u.options)
	samples := path.Join(u.options.ModelsDir, "testdata", u.Name)
	declare(file, nil, jen.Func().Id("Test"+u.GoName).Params(jen.Id("t").Op("*").Qual("testing", "T")).Block(
		jen.Qual(modeltestPkg, "Run").Call(jen.Id("t"), jen.Id("Registry").Call(), jen.Lit(u.Name), jen.Lit(samples)),
	))
	return file
}
