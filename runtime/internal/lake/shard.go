package lake

import (
	"errors"
	"strconv"
	"strings"

	"github.com/zeebo/xxh3"
)

// Shard is share Index, from 0, of Count equal shares of a command's work. The zero Shard is all of it.
type Shard struct{ Index, Count int }

// ParseShard reads I/N.
func ParseShard(text string) (Shard, error) {
	left, right, _ := strings.Cut(text, "/")
	index, indexErr := strconv.Atoi(left)
	count, countErr := strconv.Atoi(right)
	if indexErr != nil || countErr != nil || index < 0 || index >= count {
		return Shard{}, errors.New("write I/N with I from 0 to N-1, such as 0/4")
	}
	return Shard{Index: index, Count: count}, nil
}

// Owns reports whether a named piece of work is in this share.
func (s Shard) Owns(name string) bool { return s.OwnsPart(name, 0) }

// OwnsPart deals the numbered parts of a piece of work, such as a run's chunks, out in turn. It goes by name and not by
// place in a listing, since shards list at different times.
func (s Shard) OwnsPart(name string, offset int) bool {
	if s.Count == 0 {
		return true
	}
	n := uint64(s.Count)
	return (xxh3.HashString(name)%n+uint64(offset))%n == uint64(s.Index)
}
