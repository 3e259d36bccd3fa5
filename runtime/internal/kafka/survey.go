package kafka

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// state is what a receipt keeps of a topic.
type state struct {
	TopicID string `json:"topic_id,omitempty"`
	// Offsets has the next offset to read in each partition.
	Offsets []int64 `json:"offsets"`
	// Marks has each partition's last message, for a topic that has no id by which to tell it from a namesake.
	Marks map[int32]mark `json:"last_messages,omitempty"`
}

func (s state) clone() state {
	s.Offsets, s.Marks = slices.Clone(s.Offsets), maps.Clone(s.Marks)
	return s
}

func (s state) equal(other *state) bool {
	return other != nil && s.TopicID == other.TopicID && slices.Equal(s.Offsets, other.Offsets) &&
		maps.Equal(s.Marks, other.Marks)
}

type mark struct {
	Offset    int64 `json:"offset"`
	Timestamp int64 `json:"timestamp"`
}

// survey is a topic at one moment, held against a stored state.
type survey struct {
	topic
	// Each partition has the offsets from its start to before its end. An open transaction holds the end back.
	starts, ends []int64
	// resume is where to read on: the stored state, unless there is none or there are losses.
	resume state
	// losses say why the stored state cannot simply be followed.
	losses []string
}

// survey finds out what a topic holds that follows a state, which is nil before the first run.
func (c *cluster) survey(ctx context.Context, stored *state) (s *survey, err error) {
	err = c.persist(ctx, func(ctx context.Context, _ bool) (err error) {
		s = &survey{}
		if s.topic, err = c.describe(ctx, stored != nil); err != nil {
			return err
		}
		if s.starts, err = c.listOffsets(ctx, s.topic, earliest); err != nil {
			return err
		}
		if s.ends, err = c.listOffsets(ctx, s.topic, latest); err != nil {
			return err
		}
		sameMessages, err := c.hasMarks(ctx, s, stored)
		if err != nil {
			return err
		}
		s.judge(stored, c.Start, sameMessages)
		return s.doubt(stored)
	})
	return s, err
}

// doubt objects to a topic that has less than was loaded from it, since that is also how a broker that lags tells of
// it. To believe that one would, under `on_data_loss: skip`, load messages twice.
func (s *survey) doubt(stored *state) error {
	if stored == nil || stored.TopicID != "" && s.identity() != "" && stored.TopicID != s.identity() {
		return nil
	}
	if len(stored.Offsets) > len(s.starts) {
		err := fmt.Errorf("the broker knows of only %d of the topic's %d partitions", len(s.starts), len(stored.Offsets))
		if stored.TopicID != "" && s.identity() != "" { // and one topic never loses a partition
			return err
		}
		return doubtful{error: err}
	}
	for p, next := range stored.Offsets {
		if next > max(s.starts[p], s.ends[p]) {
			return doubtful{error: fmt.Errorf("partition %d ends before offset %d, which was loaded", p, next-1)}
		}
	}
	return nil
}

// judge sets resume and losses.
func (s *survey) judge(stored *state, start string, sameMessages bool) {
	s.resume = state{TopicID: s.identity(), Offsets: slices.Clone(s.starts)}
	switch {
	case stored == nil && start == "latest":
		s.resume.Offsets = slices.Clone(s.ends)
	case stored == nil:
	case stored.TopicID != "" && s.identity() != "" && stored.TopicID != s.identity():
		s.madeAnew("its id is %s, and was %s", s.identity(), stored.TopicID)
	case len(stored.Offsets) > len(s.starts):
		s.madeAnew("it had %d partitions, and has %d", len(stored.Offsets), len(s.starts))
	case !sameMessages:
		s.madeAnew("it has other messages at offsets that were loaded")
	default:
		s.follow(stored)
	}
}

func (s *survey) madeAnew(format string, args ...any) {
	s.losses = []string{"the topic was deleted and made anew since the last run, or this is another cluster (" +
		fmt.Sprintf(format, args...) + ")"}
}

// follow resumes from a state of the same topic. A partition that was added since is read from offset 0.
func (s *survey) follow(stored *state) {
	s.resume.Marks = stored.Marks
	for p, start := range s.starts {
		var next int64
		if p < len(stored.Offsets) {
			next = stored.Offsets[p]
		}
		switch end := max(s.ends[p], start); {
		case next > end && (stored.TopicID == "" || s.identity() == ""):
			s.resume = state{TopicID: s.identity(), Offsets: slices.Clone(s.starts)}
			s.madeAnew("partition %d was read up to offset %d, and now ends before %d", p, next-1, end)
			return
		case next > end:
			s.losses = append(s.losses, fmt.Sprintf("partition %d was cut back, and lost offsets %d to %d after they "+
				"were loaded", p, end, next-1))
			s.resume.Offsets[p] = end
		case next < start:
			s.losses = append(s.losses, fmt.Sprintf("offsets %d to %d of partition %d were deleted before they were "+
				"loaded", next, start-1, p))
		default:
			s.resume.Offsets[p] = next
		}
	}
}

// hasMarks reports whether the last messages that were loaded are still the same, in the partitions that have more.
// Those that have expired, or were compacted, are evidence of nothing.
func (c *cluster) hasMarks(ctx context.Context, s *survey, stored *state) (bool, error) {
	if stored == nil || len(stored.Offsets) > len(s.starts) {
		return true, nil
	}
	u := newUnpacker(c.Topic)
	for p, next := range stored.Offsets {
		last, marked := stored.Marks[int32(p)]
		if !marked || last.Offset < s.starts[p] || s.ends[p] <= next {
			continue
		}
		from, to := make([]int64, p+1), make([]int64, p+1)
		from[p], to[p] = last.Offset, last.Offset+1
		fetched, err := c.fetch(ctx, s.topic, from, to, portion{bytes: 1, wait: c.patience / 10})
		if err != nil {
			return false, err
		}
		for _, b := range fetched[p] {
			if messages, _ := u.unpack(nil, b); len(messages) > 0 && messages[0].Timestamp != last.Timestamp {
				return false, nil
			}
		}
	}
	return true, nil
}

// describeLosses lists the first few.
func (s *survey) describeLosses() string {
	const most = 5
	text := strings.Join(s.losses[:min(len(s.losses), most)], "; ")
	if len(s.losses) > most {
		text += fmt.Sprintf("; and likewise in %d more partitions", len(s.losses)-most)
	}
	return text
}
