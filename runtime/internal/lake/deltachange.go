package lake

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/cupel-data/cupel/runtime/impl"
	"github.com/cupel-data/cupel/runtime/internal/delta"
	"github.com/cupel-data/cupel/runtime/internal/merge"
)

// deltaFormat is the Format of a Delta table.
const deltaFormat = "delta"

// The modes other than append.
const (
	overwrite         = "overwrite"
	replacePartitions = "replace_partitions"
	mergeEvents       = "merge"
)

// deltaChange is the part of a change that only a Delta table needs. It names rows and not files, since which files
// hold them is known only from the snapshot that is committed on.
type deltaChange struct {
	Mode string `json:"mode,omitempty"`
	// Definition is nil for an unload, which has no model.
	Definition  *delta.Definition `json:"definition,omitempty"`
	Compression string            `json:"compression,omitempty"`
	// Afresh lets the definition replace the table's, if no earlier row is left.
	Afresh bool `json:"afresh,omitempty"`
	// Rebuilds takes out every row of a table that refuses the definition.
	Rebuilds bool `json:"rebuilds,omitempty"`

	// Source stands for the path that the rows came from.
	Source string `json:"source"`
	// OtherSources is the model's replace_other_sources.
	OtherSources bool `json:"replace_other_sources,omitempty"`
	// Partitions are replaced beside those that get rows: they are a job's window.
	Partitions []string `json:"partitions,omitempty"`
	// Undo lists the earlier rows to take out.
	Undo []share `json:"undo,omitempty"`
	// UndoSource takes out all the earlier rows of Source.
	UndoSource bool `json:"undo_source,omitempty"`
	// Mends is the operation of a run that mends a delivery, and Earlier what that has loaded so far.
	Mends   string  `json:"mends,omitempty"`
	Earlier []share `json:"earlier,omitempty"`

	// Merge is set in that mode. The change's files then hold events, and stay in staging.
	Merge *merge.Spec `json:"merge,omitempty"`
}

// share is the rows that one run put in one partition.
type share struct {
	Run       string `json:"run_id"`
	Partition string `json:"partition,omitempty"`
	Rows      int64  `json:"rows"`
}

func sharesOf(verdicts []*verdict) (shares []share) {
	at := map[share]int{}
	for _, v := range verdicts {
		for _, file := range v.Change.Add {
			name := share{Run: v.ID, Partition: file.Partition}
			if _, ok := at[name]; !ok {
				at[name], shares = len(shares), append(shares, name)
			}
			shares[at[name]].Rows += file.Rows
		}
	}
	return shares
}

func isDelta(model *impl.Model) bool { return model.Silver.Format == deltaFormat }

// definitionOf returns a model's table as Delta sees it.
func definitionOf(model *impl.Model) *delta.Definition {
	d := &delta.Definition{Description: model.Description, PartitionBy: model.Silver.PartitionBy, Properties: model.Silver.Properties}
	for _, field := range model.Fields {
		if !field.Omit {
			d.Schema = append(d.Schema, delta.Column{Name: field.Name, Type: field.Type, Nullable: !field.Required})
		}
	}
	if spec := merge.SpecOf(model); spec != nil {
		d.Schema = append(d.Schema, spec.AddedColumns()...)
	}
	return d
}

// startsAfresh reports whether each of a model's loads brings its own schema. A job has no source to reload.
func startsAfresh(model *impl.Model) bool { return model.Job != nil && model.Silver.Mode == overwrite }

// gateDelta completes the verdict of a run that has passed its checks. It fails a run that its table would not take.
func (l *Lake) gateDelta(ctx context.Context, r *run, v *verdict, head receipt, replaces bool) error {
	silver := r.model.Silver
	d := &deltaChange{
		Mode: silver.Mode, Definition: definitionOf(r.model), Compression: silver.Compression, Afresh: startsAfresh(r.model),
		Source: r.History.ID, OtherSources: silver.ReplaceOtherSources, Merge: merge.SpecOf(r.model),
	}
	if r.supplier != nil {
		d.Partitions = r.supplier.partitions
	}
	v.Change.Format, v.Change.Delta = deltaFormat, d
	switch m := r.mending(); {
	case m != nil:
		d.mend(m)
	case d.Mode == mergeEvents:
	case d.Mode == overwrite:
		v.Claim.Clears = true
	case replaces:
		earlier, err := l.sinceCleared(ctx, r.History, head.Number)
		if err != nil {
			return err
		}
		v.Claim.Clears, d.Undo = true, sharesOf(earlier)
	}
	for i := range v.Change.Add {
		file := &v.Change.Add[i]
		file.To = silverKey(silver.Table, delta.Folder(file.Partition), v.ID, i, len(v.Change.Add))
		v.Manifest.OutputFiles[i] = file.To
	}
	if d.Mode == mergeEvents {
		v.Manifest.OutputFiles = []string{}
	}
	refusal, err := l.rehearseCommit(ctx, v.Change)
	if refusal != "" {
		v.Claim, v.Change, v.Manifest.OutputFiles = nil, change{}, []string{}
		v.fail(refusal)
	} else if err == nil {
		err = l.evolveSchema(ctx, r.model)
	}
	return l.unlessOvertaken(ctx, r.mending(), err)
}

func (d *deltaChange) mend(m *mending) {
	d.Mends, d.Earlier = m.operation, sharesOf(m.runs)
	if m.operation != Replay {
		d.Undo = d.Earlier
	}
	if m.operation == Reload {
		d.Afresh, d.Definition.Relaxes, d.Rebuilds = true, true, m.rebuilds
	}
}

// sinceCleared returns the verdicts of the runs whose rows a path has in its table.
func (l *Lake) sinceCleared(ctx context.Context, h history, number int) ([]*verdict, error) {
	var verdicts []*verdict
	gone := map[string]bool{}
	for ; number > 0; number-- {
		r, v, err := l.entry(ctx, h, number)
		if err != nil {
			return nil, err
		}
		if !gone[v.ID] {
			verdicts = append(verdicts, v)
		}
		if r.Clears {
			break
		}
		if v.Change.Delta != nil {
			for _, undone := range v.Change.Delta.Undo {
				gone[undone.Run] = true
			}
		}
	}
	return verdicts, nil
}

// rehearseCommit tries a change against its table as that is now, since a decided run cannot be taken back. It returns
// why the delivery is to fail, or else a Mistake if the table refuses the command or the model.
func (l *Lake) rehearseCommit(ctx context.Context, c change) (refusal string, err error) {
	s, err := l.Delta(c.Table).Latest(ctx)
	if err != nil {
		return "", blameTable(err)
	}
	p, err := l.planCommit(s, c)
	if err == nil && c.Delta.Merge != nil {
		err = merge.Check(ctx, p.commit.Snapshot, c.Delta.Merge)
	}
	if err == nil && p.rewrites() {
		err = p.commit.CheckRemovable()
	}
	if err == nil {
		err = p.checkMendable()
	}
	if err != nil {
		return "", blameTable(err)
	}
	return p.trespass(), nil
}

// blameTable makes a Mistake of a table's refusal.
func blameTable(err error) error {
	if delta.IsRefusal(err) && !IsMistake(err) {
		return Mistake{err}
	}
	return err
}

// commitPlan is what a change comes to on one snapshot.
type commitPlan struct {
	*deltaChange
	commit *delta.Change
	// holdings is left empty for a plain append, whose cost must not grow with the table.
	holdings []delta.Holding
	add      []dataFile
	// replaced has the partitions that the change replaces, and undone the runs that it takes out.
	replaced, undone map[string]bool
	// entered has the partitions in which a mending puts its delivery's first rows, under replace_partitions.
	entered map[string]bool
	// empties is set when no earlier row stays.
	empties bool
}

func (l *Lake) planCommit(s *delta.Snapshot, c change) (p *commitPlan, err error) {
	p = &commitPlan{deltaChange: c.Delta, add: c.Add, replaced: map[string]bool{}, undone: map[string]bool{}}
	if p.commit, err = s.Begin("WRITE", l.now()); err != nil {
		return nil, err
	}
	if p.Mode != mergeEvents && (p.Mode != "" || p.Mends != "" || len(p.Undo) > 0 || p.UndoSource) {
		if p.holdings, err = s.Holdings(); err != nil {
			return nil, err
		}
	}
	for _, undone := range p.Undo {
		p.undone[undone.Run] = true
	}
	switch {
	case p.Mode == mergeEvents:
	case p.Rebuilds:
		p.empties = len(s.Conflicts(*p.Definition)) > 0
	case p.Mends != "":
		p.planMending()
	case p.Mode == overwrite:
		p.empties = true
	case p.Mode == replacePartitions:
		for _, file := range p.add {
			p.replaced[file.Partition] = true
		}
		for _, partition := range p.Partitions {
			p.replaced[partition] = true
		}
	}
	if p.Definition != nil {
		err = p.commit.Define(*p.Definition, p.Afresh && !p.some(func(h *delta.Holding, o delta.Origin) bool { return !p.drops(h, o) }))
	} else if !s.Exists() {
		err = s.Table().Refusef("is gone")
	}
	return p, err
}

// drops says which of the table's rows the commit takes out.
func (p *commitPlan) drops(h *delta.Holding, o delta.Origin) bool {
	return p.empties || p.undone[o.Run] || p.UndoSource && o.Source == p.Source ||
		p.replaced[h.Partition] && (p.OtherSources || o.Source == p.Source)
}

// some reports whether the table has rows that pass a test.
func (p *commitPlan) some(test func(*delta.Holding, delta.Origin) bool) bool {
	for i := range p.holdings {
		for _, o := range p.holdings[i].Origins {
			if test(&p.holdings[i], o) {
				return true
			}
		}
	}
	return false
}

func (p *commitPlan) rewrites() bool { return p.Mode == mergeEvents || p.some(p.drops) }

// trespass says which rows of another path lie in a partition that the change is to replace, if any do.
func (p *commitPlan) trespass() (text string) {
	p.some(func(h *delta.Holding, o delta.Origin) bool {
		if !p.replaced[h.Partition] && !p.entered[h.Partition] || p.drops(h, o) {
			return false
		}
		writer := "another program wrote"
		if o.Run != "" {
			writer = "run " + o.Run + " loaded from another path"
		}
		remedy := "to wipe them, set `silver.replace_other_sources: true`"
		if p.Mends != "" {
			writer, remedy = strings.TrimSuffix(writer, " from another path"), "take them out first, or deliver the file again"
		}
		text = fmt.Sprintf("the partition %s has rows that %s; %s", h.Partition, writer, remedy)
		return true
	})
	return text
}

// planMending leaves out the files that would bring back rows which a later load has replaced.
func (p *commitPlan) planMending() {
	scope := func(partition string) string {
		if p.Mode == overwrite {
			return ""
		}
		return partition
	}
	own, had, has := map[string]bool{}, map[string]bool{}, map[string]bool{}
	for _, earlier := range p.Earlier {
		own[earlier.Run], had[scope(earlier.Partition)] = true, true
	}
	for _, h := range p.holdings {
		for _, o := range h.Origins {
			has[scope(h.Partition)] = has[scope(h.Partition)] || own[o.Run]
		}
	}
	// An overwrite that loaded no rows still emptied the table, so any that it has are later ones.
	had[""] = had[""] || p.Mode == overwrite && len(p.holdings) > 0
	all := p.add
	p.add, p.entered = nil, map[string]bool{}
	for _, file := range all {
		if where := scope(file.Partition); has[where] || !had[where] {
			p.add, p.entered[where] = append(p.add, file), !has[where] && p.Mode == replacePartitions
		}
	}
	if len(p.add) < len(all) {
		p.commit.Warnings = append(p.commit.Warnings, "rows were left out where later loads have replaced this delivery's")
	}
}

// checkMendable refuses to take out, or to add to, a delivery whose rows may be among those of unknown origin.
func (p *commitPlan) checkMendable() error {
	if p.Mode == mergeEvents {
		return nil
	}
	present, unknown, anyLeft := map[share]int64{}, map[string]bool{}, false
	for _, h := range p.holdings {
		for _, o := range h.Origins {
			present[share{Run: o.Run, Partition: h.Partition}] += o.Rows
			unknown[h.Partition] = unknown[h.Partition] || o.Run == ""
		}
	}
	for _, earlier := range slices.Concat(p.Undo, p.Earlier) {
		rows := present[share{Run: earlier.Run, Partition: earlier.Partition}]
		if anyLeft = anyLeft || rows > 0; unknown[earlier.Partition] && rows < earlier.Rows {
			return p.commit.Table().Refusef("no longer shows which rows run %s loaded, since another program or a merge "+
				"has rewritten their files; change those rows with that program, or load a new `silver.table`", earlier.Run)
		}
	}
	if !anyLeft && len(p.Earlier) > 0 && p.Mends != Reload {
		return p.commit.Table().Refusef("no longer has the rows of run %s; later loads have replaced them", p.Earlier[0].Run)
	}
	return nil
}
