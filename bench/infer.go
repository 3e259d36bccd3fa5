package main

import (
	"os/exec"
	"strings"
)

var inferScenarios = []scenario{
	{"infer", "finding the types of the whole workload", func(w *workshop) []contender {
		return w.inferring(w.aisCSV(), "DESCRIBE FROM read_csv('FILE', sample_size = -1)")
	}},
	{"infer-jsonl", "infer, from JSON Lines", func(w *workshop) []contender {
		return w.inferring(w.aisJSONL(), "DESCRIBE FROM read_json('FILE', sample_size = -1)")
	}},
}

func (w *workshop) inferring(input, query string) []contender {
	runs := func(name, program string, args ...string) contender {
		return contender{name: name, commands: func(string) []*exec.Cmd { return []*exec.Cmd{exec.Command(program, args...)} }}
	}
	return []contender{
		runs("Cupel", w.build("./cmd/modelgen", ""), "infer", input),
		runs("DuckDB", w.duckdbProgram(), "-c", strings.Replace(query, "FILE", sqlText(input), 1)),
	}
}
