// Package deltaprops knows the properties of Delta tables: which a model may set, and what their values mean. The
// generator and the runtime share it.
package deltaprops

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// The properties that Cupel acts on.
const (
	AppendOnly           = "delta.appendOnly"
	ChangeDataFeed       = "delta.enableChangeDataFeed"
	CheckpointInterval   = "delta.checkpointInterval"
	ColumnMapping        = "delta.columnMapping.mode"
	DeletedFileRetention = "delta.deletedFileRetentionDuration"
	IndexedColumns       = "delta.dataSkippingNumIndexedCols"
	LogCleanup           = "delta.enableExpiredLogCleanup"
	LogRetention         = "delta.logRetentionDuration"
	StatsAsJSON          = "delta.checkpoint.writeStatsAsJson"
	StatsAsStruct        = "delta.checkpoint.writeStatsAsStruct"
	StatsColumns         = "delta.dataSkippingStatsColumns"
	TransactionRetention = "delta.setTransactionRetentionDuration"
	// ConstraintPrefix starts the name of each check constraint.
	ConstraintPrefix = "delta.constraints."
)

// switches are the properties that turn a table feature on, unless they have the value that means off.
var switches = map[string]struct{ feature, off string }{
	ChangeDataFeed:                         {"changeDataFeed", "false"},
	ColumnMapping:                          {"columnMapping", "none"},
	StatsAsStruct:                          {"statistics as structs", "false"},
	"delta.checkpointPolicy":               {"v2Checkpoint", "classic"},
	"delta.enableDeletionVectors":          {"deletionVectors", "false"},
	"delta.enableIcebergCompatV1":          {"icebergCompatV1", "false"},
	"delta.enableIcebergCompatV2":          {"icebergCompatV2", "false"},
	"delta.enableInCommitTimestamps":       {"inCommitTimestamp", "false"},
	"delta.enableRowTracking":              {"rowTracking", "false"},
	"delta.enableTypeWidening":             {"typeWidening", "false"},
	"delta.universalFormat.enabledFormats": {"icebergCompatV2", ""},
}

// Check says why a model cannot set a property. Those that ask nothing of a writer are for other engines, and pass.
func Check(name, value string) error {
	is := func(known string) bool { return strings.EqualFold(name, known) }
	lower, feature := strings.ToLower(name), ""
	for known, s := range switches {
		if is(known) && !strings.EqualFold(value, s.off) {
			feature = s.feature
		}
	}
	switch {
	case strings.HasPrefix(lower, ConstraintPrefix):
		feature = "checkConstraints"
	case strings.HasPrefix(lower, "delta.feature."):
		feature = name[len("delta.feature."):]
	case is("delta.minReaderVersion") || is("delta.minWriterVersion"):
		return fmt.Errorf("%s cannot be set: a table gets the lowest protocol that serves it", name)
	case is(TransactionRetention):
		return fmt.Errorf("%s cannot be set: the table would forget which runs it holds", name)
	case is(AppendOnly) && !strings.EqualFold(value, "true") && !strings.EqualFold(value, "false"):
		return fmt.Errorf("%s must be true or false, not %q", name, value)
	case is(CheckpointInterval):
		if n, err := strconv.Atoi(value); err != nil || n < 1 {
			return fmt.Errorf("%s must be a whole number, 1 or more, not %q", name, value)
		}
	case is(DeletedFileRetention) || is(LogRetention):
		if _, ok := Interval(value); !ok {
			return fmt.Errorf(`%s must be written like "interval 7 days", not %q`, name, value)
		}
	}
	if feature != "" {
		return fmt.Errorf("%s would turn on the table feature %s, which Cupel does not support: remove it", name, feature)
	}
	return nil
}

// Get returns a property, whose name may be in any case, or "".
func Get(properties map[string]string, name string) string {
	if value, ok := properties[name]; ok {
		return value
	}
	for key, value := range properties {
		if strings.EqualFold(key, name) {
			return value
		}
	}
	return ""
}

// IsOn reports whether a property is true.
func IsOn(properties map[string]string, name string) bool {
	return strings.EqualFold(Get(properties, name), "true")
}

var units = map[string]time.Duration{
	"nanosecond": time.Nanosecond, "microsecond": time.Microsecond, "millisecond": time.Millisecond,
	"second": time.Second, "minute": time.Minute, "hour": time.Hour, "day": 24 * time.Hour, "week": 7 * 24 * time.Hour,
}

// Interval reads a duration such as "interval 1 week 2 days". One of more than a century counts as a century.
func Interval(text string) (total time.Duration, ok bool) {
	const century = 36525 * 24 * time.Hour
	words := strings.Fields(strings.TrimPrefix(strings.ToLower(strings.TrimSpace(text)), "interval"))
	for ; len(words) >= 2; words = words[2:] {
		n, err := strconv.ParseUint(words[0], 10, 63)
		unit, known := units[strings.TrimSuffix(words[1], "s")]
		if err != nil || !known {
			return 0, false
		}
		total, ok = min(total+min(time.Duration(n), century/unit)*unit, century), true
	}
	return total, ok && len(words) == 0
}
