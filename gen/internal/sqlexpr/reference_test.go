package sqlexpr

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/cupel-data/cupel/gen/internal/sqlexpr/check"
)

// TestReference keeps the list in docs/sql.md equal to the table of operators and functions.
func TestReference(t *testing.T) {
	const (
		path  = "../../../docs/sql.md"
		begin = "<!-- Made from check.Table by: go test ./gen/internal/sqlexpr -run Reference -update -->\n"
		end   = "\n<!-- End of the list. -->\n"
	)
	var list strings.Builder
	cell := strings.NewReplacer("|", `\|`).Replace
	for _, section := range check.Table {
		fmt.Fprintf(&list, "\n### %s\n\n| SQL | Result |\n|---|---|\n", section.Title)
		for _, entry := range section.Entries {
			usage := "`" + entry.Usage + "`"
			for _, alias := range entry.Names[1:] {
				usage += ", `" + alias + "`"
			}
			fmt.Fprintf(&list, "| %s | %s |\n", cell(usage), cell(entry.Doc))
		}
	}
	before, rest, _ := strings.Cut(string(read(t, path)), begin)
	_, after, found := strings.Cut(rest, end)
	if !found {
		t.Fatalf("%s has lost the comments around its list", path)
	}
	golden(t, path, before+begin+list.String()+end+after)
}

// TestPromisedFunctions guards the names that models may rely on against a slip in the table.
func TestPromisedFunctions(t *testing.T) {
	const promised = `coalesce nullif nvl if greatest least abs round floor ceil pmod pow sqrt ln exp sign isnan
		length upper lower initcap trim ltrim rtrim substring left right concat concat_ws lpad rpad instr replace translate
		split split_part startswith endswith contains regexp_replace regexp_extract md5 sha1 sha2
		to_date to_timestamp year quarter month day hour minute second dayofweek date_add date_sub add_months datediff
		last_day date_trunc date_format from_utc_timestamp to_utc_timestamp unix_timestamp from_unixtime
		current_date current_timestamp size array_contains element_at named_struct get_json_object
		+ - * / % DIV || = <> < <= > >= <=> AND OR NOT IN BETWEEN LIKE ILIKE RLIKE CASE []`
	var names []string
	for _, section := range check.Table {
		for _, entry := range section.Entries {
			names = append(names, entry.Names...)
		}
	}
	for name := range strings.FieldsSeq(promised) {
		if !slices.Contains(names, name) {
			t.Errorf("the table lacks %s", name)
		}
	}
}
