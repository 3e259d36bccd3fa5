package spec

// Job makes a model's records from other tables.
type Job struct {
	Pos
	Engine, Run Text
	InputTables Pairs
	Incremental Incremental
	Unload      Bool
}

func (j *Job) outline() outline {
	return outline{
		noun: "job section", pos: &j.Pos, required: []string{"engine", "run"},
		hints: map[string]string{
			"inputs": "is written input_tables", "module": "is written run, and takes the path of a .py file",
			"output_table_name": "is written table, under silver", "partition_by": "belongs under silver",
			"incremental_column": "is written incremental: {column: NAME, mode: window}",
		},
		keys: []key{
			{"engine", oneOf(&j.Engine, "go", "duckdb", "pandas", "polars", "spark"), "What runs the job."},
			{"run", &j.Run, "A .sql or .py file, relative to the module root, or a Go function: example.com/app/jobs.Daily."},
			{"input_tables", &j.InputTables, "The tables that the job reads, each under the alias by which its code knows it."},
			{"incremental", object{&j.Incremental}, "Which part of the result is written. Default: it replaces the table."},
			{"unload", &j.Unload, "With false, a Python job writes only what it gives to self.unload_data. Default: true."},
		},
	}
}

// Incremental says which part of a job's result is written.
type Incremental struct {
	Pos
	Column, Mode Text
	Last         Count
}

func (i *Incremental) outline() outline {
	mode := oneOf(&i.Mode, "append", "window")
	mode.hints = map[string]string{"overwrite": "is what a job does by default: remove the incremental key"}
	return outline{noun: "incremental section", pos: &i.Pos, required: []string{"column", "mode"}, keys: []key{
		{"column", &i.Column, "The field whose values, such as days or months, are written as wholes."},
		{"mode", mode, "append adds the values that the table lacks; window replaces its latest values and adds newer ones."},
		{"last", &i.Last, "How many of the table's latest values a window replaces. Default: 3."},
	}}
}

// Reference is the argument of a references check.
type Reference struct {
	Pos
	Field, Table, Column Text
}

func (r *Reference) outline() outline {
	return outline{noun: "references check", pos: &r.Pos, required: []string{"field", "table", "column"}, keys: []key{
		{"field", &r.Field, "A stored field. A null passes."},
		{"table", &r.Table, "The table that must have each of its values."},
		{"column", &r.Column, "The column of that table."},
	}}
}
