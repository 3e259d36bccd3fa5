package emit

import (
	"errors"
	"slices"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/cupel-data/cupel/gen/internal/ir"
)

// JobsFile wires Go jobs into the registry. It is a package of its own, since they import the generated package.
const JobsFile = "jobs/jobs_gen.go"

func (u *unit) isGoJob() bool { return u.Job != nil && u.Job.Engine == "go" }

// setJob adds the job and the references, if any, to the literal of an impl.Model.
func (u *unit) setJob(model *keyed) {
	var references []jen.Code
	for _, r := range u.References {
		var k keyed
		k.text("Field", r.Field)
		k.text("Table", r.Table)
		k.text("Column", r.Column)
		k.set("OnFail", action(r.OnFail))
		references = append(references, jen.Values(k...))
	}
	if references != nil {
		model.set("References", jen.Index().Qual(implPkg, "Reference").Add(lines(references...)))
	}
	if u.Job != nil {
		model.set("Job", jobLiteral(u.Job))
	}
}

func jobLiteral(job *ir.Job) jen.Code {
	var k keyed
	k.text("Engine", job.Engine)
	k.text("Run", job.Run)
	var inputs []jen.Code
	for _, input := range job.Inputs {
		var k keyed
		k.text("Alias", input.Alias)
		k.text("Table", input.Table)
		inputs = append(inputs, jen.Values(k...))
	}
	if inputs != nil {
		k.set("Inputs", jen.Index().Qual(implPkg, "JobInput").Add(lines(inputs...)))
	}
	k.text("Incremental", job.Incremental)
	k.text("Column", job.Column)
	k.number("Last", job.Last)
	k.flag("SelfUnloads", job.SelfUnloads)
	k.flag("Replaces", job.Replaces)
	if job.Script != "" {
		script := jen.Lit("")
		for line := range strings.Lines(job.Script) {
			script.Op("+").Line().Lit(line)
		}
		k.set("Script", script)
	}
	return jen.Op("&").Qual(implPkg, "Job").Add(lines(k...))
}

// emitJobInputs declares the struct that a Go job is given.
func (u *unit) emitJobInputs(file *jen.File) {
	if !u.isGoJob() {
		return
	}
	var fields []jen.Code
	for _, input := range u.Job.Inputs {
		fields = append(fields, jen.Id(input.GoName).Qual("iter", "Seq").Index(jen.Id(input.Model.GoName)))
	}
	doc := comment(u.InputsGoName()+" are the tables that the job "+u.Name+" reads. Each may be ranged over more than "+
		"once, and gives the same rows. The job's function is:", "")
	doc = append(doc, jen.Comment("//"), jen.Comment("//\tfunc "+u.Job.Func+"(ctx context.Context, in "+u.InputsGoName()+
		", emit func("+u.GoName+") error) error"))
	declare(file, doc, jen.Type().Id(u.InputsGoName()).Struct(fields...))
}

// addJobsFile adds JobsFile to the package's files, if it has a Go job.
func addJobsFile(files map[string][]byte, units []*unit, options Options) (err error) {
	units = slices.DeleteFunc(slices.Clone(units), func(u *unit) bool { return !u.isGoJob() })
	if len(units) == 0 {
		return nil
	}
	if options.ImportPath == "" {
		return errors.New("a Go job needs the generated package to lie in a module: run modelgen init, or go mod init")
	}
	file, models := newFile(Options{Package: "jobs"}), options.ImportPath
	file.PackageComment("Package jobs adds the Go jobs to the compiled models.")
	taken := reservedAliases("models ctx host in context")
	file.ImportAlias(models, taken.claim("generated"))
	aliased := map[string]bool{models: true}
	body := []jen.Code{jen.Id("models").Op(":=").Qual(models, "Registry").Call()}
	for _, u := range units {
		if !aliased[u.Job.Package] {
			aliased[u.Job.Package] = true
			file.ImportAlias(u.Job.Package, taken.claim(aliasOf(u.Job.Package)))
		}
		var inputs keyed
		for i, input := range u.Job.Inputs {
			inputs.set(input.GoName, jen.Qual(implPkg, "JobRows").Index(jen.Qual(models, input.Model.GoName)).Call(jen.Id("host"), jen.Lit(i)))
		}
		emit := jen.Qual(implPkg, "JobEmitter").Index(jen.Qual(models, u.GoName)).Call(jen.Id("host"))
		run := jen.Func().Params(jen.Id("ctx").Qual("context", "Context"), jen.Id("host").Qual(implPkg, "JobHost")).Error().Block(
			jen.Id("in").Op(":=").Qual(models, u.InputsGoName()).Add(lines(inputs...)),
			jen.Return(jen.Qual(u.Job.Package, u.Job.Func).Call(jen.Id("ctx"), jen.Id("in"), emit)),
		)
		body = append(body, jen.Qual(implPkg, "Wire").Call(jen.Id("models"), jen.Lit(u.Name), run))
	}
	declare(file, comment("Registry returns the models with their Go jobs, for runtime.Main."),
		jen.Func().Id("Registry").Params().Qual(runtimePkg, "Registry").Block(append(body, jen.Return(jen.Id("models")))...))
	files[JobsFile], err = render(file)
	return err
}
