package infer

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/cupel-data/cupel/internal/source/feed"
	"github.com/cupel-data/cupel/internal/source/json"
	"github.com/cupel-data/cupel/runtime/impl/column"
	"github.com/cupel-data/cupel/runtime/impl/scalar"
)

// This file finds where the records are, and what their columns are called.

// settleTable finds the layouts, and names the columns of delimited text that has no header or no usable one.
func (in *inference) settleTable() error {
	if err := in.probe(); err != nil {
		return err
	}
	first := slices.IndexFunc(in.layouts, func(l feed.Layout) bool { return l.Format == "csv" })
	if first < 0 {
		return nil
	}
	l := in.layouts[first]
	if len(l.Columns) == 1 && in.source.Delimiter == "" && strings.ContainsAny(l.Columns[0], " ~^:¦") {
		in.note("No usual delimiter was found, so each line is one value. If it has several, infer again with " +
			"--source delimiter=TEXT.")
	}
	switch {
	case !l.Header && len(in.source.Columns) > 0:
		return nil
	case !l.Header:
		in.nameColumns(l, l.Columns)
	case in.source.Header == "" && first == 0 && in.startsWithRecord(l):
		in.note("The first line looks like a record, so the columns are numbered. If it is a header, infer again " +
			"with --source header=true.")
		in.nameColumns(l, numberedColumns(len(l.Columns)))
	case slices.ContainsFunc(in.layouts, func(l feed.Layout) bool { return l.Header && repeatsAName(l.Columns) }):
		if slices.ContainsFunc(in.layouts, func(other feed.Layout) bool {
			return !slices.Equal(other.Columns, l.Columns) || other.SkipRows != l.SkipRows
		}) {
			return errors.New("a header repeats a name, so its columns must be read by position, but the files' " +
				"headers differ: infer a model for each kind of file")
		}
		in.note("The header repeats a name, so it is skipped, and the columns are read by their position.")
		in.source.SkipRows = l.SkipRows + 1 + len(lineEnd.FindAllString(strings.Join(l.Columns, " "), -1))
		in.nameColumns(l, fieldNames(l.Columns))
	default:
		if l.SkipRows > in.source.SkipRows {
			in.note("The header is on line %d. What stands above it is skipped.", l.SkipRows+1)
		}
		return nil
	}
	return in.probe()
}

var lineEnd = regexp.MustCompile(`\r\n|\r|\n`)

// nameColumns reads files by position. With no header to go by, the loader is told the dialect too.
func (in *inference) nameColumns(l feed.Layout, names []string) {
	in.source.Header, in.source.Columns, in.source.Delimiter = "false", names, l.Delimiter
	if l.Quote != `"` {
		in.source.Quote = l.Quote
	}
}

func numberedColumns(n int) []string {
	names := make([]string, n)
	for i := range names {
		names[i] = "column_" + strconv.Itoa(i+1)
	}
	return names
}

func repeatsAName(names []string) bool {
	return len(slices.Compact(slices.Sorted(slices.Values(names)))) < len(names)
}

var year = regexp.MustCompile(`^(19|20)\d\d$`)

// startsWithRecord reports whether what was taken for the header has a number or a time over every column of them.
func (in *inference) startsWithRecord(l feed.Layout) (isRecord bool) {
	if !slices.ContainsFunc(l.Columns, func(name string) bool { return scalar.LooksLikeNumber(name) || scalar.LooksLikeTime(name) }) {
		return false
	}
	counting := len(l.Columns) > 1 // as a data frame numbers its columns
	request := feed.Request{Source: readingKeys(in.source)}
	request.Source.Header, request.Source.Columns = "false", numberedColumns(len(l.Columns))
	request.Source.Delimiter, request.Source.Quote, request.Source.SkipRows = l.Delimiter, l.Quote, l.SkipRows+1
	for i, name := range request.Source.Columns {
		request.Fields = append(request.Fields, untypedFields([][]string{{name}})...)
		counting = counting && l.Columns[i] == strconv.Itoa(i)
	}
	_, err := readBlocks(in.files[0], request, func(b *feed.Block) bool {
		for i, name := range l.Columns {
			for _, looks := range []func(string) bool{scalar.LooksLikeNumber, scalar.LooksLikeTime} {
				switch name = scalar.Trim(name); {
				case name == "" || scalar.IsNullWord(name) || !mostly(&b.Columns[i], looks):
				case looks(name) && (!year.MatchString(name) || mostly(&b.Columns[i], hasLength(len(name)))):
					isRecord = true
				case !scalar.LooksLikeNumber(name) || year.MatchString(name):
					isRecord = false
					return false
				}
			}
		}
		return false
	})
	return err == nil && isRecord && !counting
}

// doubtHeader says so if nothing shows that the line which was taken for the header is not the first record. The values
// must have been weighed.
func (in *inference) doubtHeader(s *survey) {
	tables := slices.DeleteFunc(slices.Clone(in.layouts), func(l feed.Layout) bool { return l.Format != "csv" || !l.Header })
	if in.source.Header != "" || len(tables) == 0 {
		return
	}
	first := tables[0]
	if first.SkipRows > in.source.SkipRows && in.source.Comment == "" && strings.HasPrefix(first.Columns[0], "#") {
		in.note("Doubt: the header starts with #. If such lines are comments, infer again with --source comment='#'.")
	}
	repeated := slices.ContainsFunc(tables[1:], func(l feed.Layout) bool { return slices.Equal(l.Columns, first.Columns) })
	if !repeated && !slices.ContainsFunc(s.columns, (*node).nameStandsOut) {
		in.note("Doubt: the line that starts with %s is taken for the header, though it looks like the others. If it is a "+
			"record, it would never be loaded: infer again with --source header=false.", quoted(first.Columns[0]))
	}
}

// nameStandsOut reports whether a column's values are of a type that its name could not be a value of.
func (n *node) nameStandsOut() bool {
	v, name := &n.values, scalar.Trim(n.names[0])
	mostlyFit := func(f *fit) bool { return f.fits > f.misfits }
	_, fault := scalar.ParseBool(name)
	return name != "" && !scalar.IsNullWord(name) && (v.areBools() && fault != scalar.OK ||
		mostlyFit(&v.numbers.fit) && !scalar.LooksLikeNumber(name) || mostlyFit(&v.times.best().fit) && !scalar.LooksLikeTime(name))
}

func hasLength(n int) func(string) bool { return func(text string) bool { return len(text) == n } }

// mostly reports whether a column has values, and nine in ten of them pass a test.
func mostly(cells *column.Cells, test func(string) bool) bool {
	passed, failed := 0, 0
	for i := range cells.Len() {
		switch text := scalar.Trim(cells.Text(i)); {
		case text == "" || scalar.IsNullWord(text):
		case test(text):
			passed++
		default:
			failed++
		}
	}
	return passed > 0 && failed*9 <= passed
}

// wholeDocument is the value of records which says that a document is itself the record.
const wholeDocument = "."

// settleRecords looks for the array in JSON documents that wrap their records, if all of them have the same one.
func (in *inference) settleRecords() {
	if slices.ContainsFunc(in.layouts, func(l feed.Layout) bool { return !isJSON(&l) }) || in.source.Format == "jsonl" {
		return
	}
	// The reader names the array when the object around it has none of the fields.
	request := feed.Request{Source: readingKeys(in.source), Fields: untypedFields([][]string{{"no such key as this"}})}
	_, err := readBlocks(in.files[0], request, nil)
	wrapped, ok := errors.AsType[*json.Wrapped](err)
	if !ok || linesExtension.MatchString(in.files[0]) {
		return
	}
	request.Source.Records, request.Fields = wrapped.Path, nil
	found := false
	for _, file := range in.files {
		_, err := readBlocks(file, request, func(b *feed.Block) bool {
			found = found || b.Count > len(b.Malformed)
			return b.Count == 0
		})
		if err != nil {
			return
		}
	}
	if found {
		in.source.Records = wrapped.Path
		in.notes = append(in.notes, fmt.Sprintf("The records are taken from the array %s. If each document is one "+
			"record, infer again with --source records=%s", quoted(wrapped.Path), wholeDocument))
	}
}

var linesExtension = regexp.MustCompile(`(?i)\.(jsonl|ndjson)(\.\w+)?$`)
