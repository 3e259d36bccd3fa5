package describe

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/cupel-data/cupel/gen/internal/ir"
)

// Job is the code that makes a model's records.
type Job struct {
	Engine string `json:"engine"`
	Run    string `json:"run"`
	// Reads names the input tables.
	Reads []string `json:"reads,omitempty"`
}

// String is empty for a model that has no job.
func (j *Job) String() string {
	switch {
	case j == nil:
		return ""
	case len(j.Reads) == 0:
		return fmt.Sprintf("%s on %s", j.Run, j.Engine)
	}
	return fmt.Sprintf("%s on %s, reading %s", j.Run, j.Engine, strings.Join(j.Reads, ", "))
}

// addJob adds what the model says of other tables, and the mode that a job may settle without silver.mode.
func (d *Model) addJob(m *ir.Model) {
	for _, r := range m.References {
		condition := fmt.Sprintf("every %s is in %s.%s", r.Field, r.Table, r.Column)
		d.Checks = append(d.Checks, Rule{ID: "references", Condition: condition, OnFail: r.OnFail.String()})
	}
	if m.Job != nil {
		d.Job = &Job{Engine: m.Job.Engine, Run: m.Job.Run}
		if d.Mode = cmp.Or(m.Job.Incremental, d.Mode); m.Job.Replaces {
			d.Mode = "overwrite"
		}
		for _, input := range m.Job.Inputs {
			d.Job.Reads = append(d.Job.Reads, input.Table)
		}
	}
}
