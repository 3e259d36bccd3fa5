package jsontext

import (
	"fmt"
	"slices"
)

// member is one key of the object under review.
type member struct {
	key        *key
	start, end int
	used       bool
}

// review cuts a verified object again with care: it chooses among the keys for one field, and reports the unknown
// ones. It returns what is wrong, if anything.
func (c *Cutter) review(start int) string {
	c.members = c.members[:0]
	c.collect(c.root, start)
	for f := range c.winners {
		c.winners[f] = -1
	}
	for _, folded := range [...]bool{false, true} {
		if message := c.choose(folded); message != "" {
			return message
		}
	}
	c.clearRow()
	for i := range c.members {
		m := &c.members[i]
		for j, w := range m.key.feeds {
			if c.winners[w.field] != i {
				continue
			}
			c.halved, m.used = false, true
			if c.feed(m.key, m.key.feeds[j:j+1], m.start, m.end); c.halved {
				return fmt.Sprintf("in the value of %q, %s", m.key.name, halfSurrogate)
			}
		}
	}
	for _, m := range c.members {
		if k := m.key; !m.used && !k.listed && c.Unknown != nil && !c.Unknown(k.name, c.data[m.start:m.end]) {
			if k.listed = true; k.field == unlisted {
				k.field = skipped
			}
		}
	}
	return ""
}

func (c *Cutter) collect(l *level, start int) {
	for w := Walk(c.data[:c.end], start, c.Nesting); w.Next(); {
		k, first := c.keyOf(l, w.Key), c.data[w.Start]
		entered := k.inner != nil && (first == '{' || first == 'n')
		c.members = append(c.members, member{key: k, start: w.Start, end: w.Pos, used: entered || l.whole})
		if entered && first == '{' {
			c.collect(k.inner, w.Start)
		}
	}
}

// choose gives each field that has no key yet the one that matches it exactly, or only folded. Two such keys are a
// conflict unless nothing hangs on the choice: they say the same, or they differ in name and one is null, which is
// as good as absent.
func (c *Cutter) choose(folded bool) string {
	for i := range c.members {
		m := &c.members[i]
		for _, w := range m.key.feeds {
			if w.folded != folded {
				continue
			}
			if c.winners[w.field] < 0 {
				c.winners[w.field] = i
				continue
			}
			rival := &c.members[c.winners[w.field]]
			if !slices.Contains(rival.key.feeds, w) {
				continue
			}
			ours, theirs := c.data[m.start:m.end], c.data[rival.start:rival.end]
			switch {
			case string(ours) == string(theirs):
			case m.key.name == rival.key.name:
				return fmt.Sprintf("the key %q appears twice, with different values", m.key.name)
			case ours[0] == 'n':
			case theirs[0] == 'n':
				c.winners[w.field] = i
			default:
				return fmt.Sprintf("the keys %q and %q both match one field, with different values; "+
					"name one of them exactly in the field's `from`", rival.key.name, m.key.name)
			}
			m.used, rival.used = true, true
		}
	}
	return ""
}
