package stored

import (
	"cmp"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/cupel-data/cupel/internal/source/feed"
	"github.com/cupel-data/cupel/runtime/impl/sqlfn"
)

const placeTime = "2006-01-02T15:04:05.000Z"

// MessagePlace is a message's source_file in an error file. It holds all of the message but its topic and value, so
// that a replay can give SQL the same _metadata:
//
//	kafka:orders?partition=0&offset=17&timestamp=2024-01-15T08:30:00.250Z&key=c-7
func MessagePlace(path string, m *sqlfn.Message) string {
	place := append(make([]byte, 0, len(path)+len(m.Key)+96), path...)
	place = strconv.AppendInt(append(place, "?partition="...), int64(m.Partition), 10)
	place = strconv.AppendInt(append(place, "&offset="...), m.Offset, 10)
	if m.Timestamp >= 0 {
		place = time.UnixMicro(m.Timestamp).UTC().AppendFormat(append(place, "&timestamp="...), placeTime)
	}
	if m.HasKey {
		place = append(append(place, "&key="...), url.QueryEscape(m.Key)...)
	}
	if m.Tombstone {
		place = append(place, "&tombstone"...)
	}
	return string(place)
}

// ParseMessagePlace is the reverse of MessagePlace.
func ParseMessagePlace(place string) (sqlfn.Message, error) {
	_, query, _ := strings.Cut(place, "?")
	values, err := url.ParseQuery(query)
	partition, partitionErr := strconv.ParseInt(values.Get("partition"), 10, 32)
	offset, offsetErr := strconv.ParseInt(values.Get("offset"), 10, 64)
	m := sqlfn.Message{
		Partition: int32(partition), Offset: offset, Timestamp: -1,
		Key: values.Get("key"), HasKey: values.Has("key"), Tombstone: values.Has("tombstone"),
	}
	if values.Has("timestamp") && err == nil {
		var at time.Time
		at, err = time.Parse(placeTime, values.Get("timestamp"))
		m.Timestamp = at.UnixMicro()
	}
	if cmp.Or(err, partitionErr, offsetErr) != nil {
		return m, feed.Refuse("a stored message has %q for its place", place)
	}
	return m, nil
}
