package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

var jobScenarios = []scenario{
	{"job-duckdb", "an aggregate of narrow as a DuckDB job, in DuckDB alone, and as a Go job", func(w *workshop) []contender {
		lake, program := w.narrowLake(), w.duckdbProgram()
		var query []byte
		w.do(func() (err error) {
			query, err = os.ReadFile("bench/jobs/vessels.sql")
			return err
		})
		inGo := w.job("as a Go job", "bench_vessels_go", lake)
		inGo.sameRows = true
		return []contender{w.job("as a job", "bench_vessels_duckdb", lake), alone(lake, func(table, result string) *exec.Cmd {
			return exec.Command(program, "-c", fmt.Sprintf("CREATE VIEW ais AS FROM '%s/**/*.parquet'; COPY (%s) TO '%s'",
				sqlText(table), query, sqlText(result)))
		}), inGo}
	}},
	pythonJob("polars"),
	pythonJob("pandas"),
	pythonJob("spark"),
	{"job-memory", "a Go job that emits every row, on a fifth of the rows and on all", func(w *workshop) []contender {
		return []contender{w.job("a fifth", "bench_track", w.withRows(w.rows/5, w.narrowLake)), w.job("all", "bench_track", w.narrowLake())}
	}},
}

func pythonJob(engine string) scenario {
	return scenario{"job-" + engine, "that aggregate as a job, and in " + engine + " alone", func(w *workshop) []contender {
		lake, python := w.narrowLake(), w.pythonProgram()
		return []contender{w.job("as a job", "bench_vessels_"+engine, lake), alone(lake, func(table, result string) *exec.Cmd {
			return exec.Command(python, "bench/jobs/vessels_"+engine+".py", table, result)
		})}
	}}
}

// narrowLake is a lake with the workload in the table bench_narrow.
func (w *workshop) narrowLake() string {
	process, in := w.build("./bench/process", ""), w.aisCSV()
	return w.input("narrow-lake", func(lake string) error {
		return errors.Join(os.RemoveAll(lake), execute(exec.Command(process, "run", in, "--model", "bench_narrow", "--lake", lake)))
	})
}

// job runs one job in a copy of a lake.
func (w *workshop) job(name, model, lake string) contender {
	process := w.build("./bench/process", "")
	return contender{
		name: name, table: "silver/" + model,
		prepare: func(out string) error { return os.CopyFS(out, os.DirFS(lake)) },
		commands: func(out string) []*exec.Cmd {
			return []*exec.Cmd{exec.Command(process, "jobs", model, "--lake", out)}
		},
	}
}

// alone is an engine that reads the lake's table and writes a file by itself.
func alone(lake string, command func(table, result string) *exec.Cmd) contender {
	return contender{name: "alone", table: ".", sameRows: true, commands: func(out string) []*exec.Cmd {
		return []*exec.Cmd{command(filepath.Join(lake, "silver", "bench_narrow"), filepath.Join(out, "rows.parquet"))}
	}}
}
