package kafka

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/cupel-data/cupel/runtime/internal/stream"
)

// The sizes of fetches. The first ones are small, since a model may have to wait for the workers while it holds them.
const (
	firstFetchBytes = 1 << 20
	fetchBytes      = 8 << 20
	smallFetches    = 2
)

// cursor hands out a topic's batches up to fixed ends, fetching one step ahead of those who take them.
type cursor struct {
	topic topic
	// state is where the batches that were taken end.
	state state
	ends  []int64
	queue []batch

	fetched chan []batch
	stop    context.CancelFunc
	// err says why fetched was closed, if that was before the ends.
	err error
}

func newCursor(ctx context.Context, c *cluster, t topic, from state, ends []int64) *cursor {
	cur := &cursor{topic: t, state: from.clone(), ends: ends, fetched: make(chan []batch)}
	next := slices.Clone(from.Offsets)
	ctx, cur.stop = context.WithCancel(ctx)
	go func() {
		defer close(cur.fetched)
		cur.err = cur.fetchAll(ctx, c, t, next)
	}()
	return cur
}

func (cur *cursor) close() {
	cur.stop()
	for range cur.fetched { //nolint:revive // waits for the fetching to end
	}
}

func (cur *cursor) fetchAll(ctx context.Context, c *cluster, t topic, next []int64) error {
	waits := [...]time.Duration{c.patience / 40, c.patience / 10, c.patience / 4}
	for round, empty := 0, 0; distance(next, cur.ends) > 0; round++ {
		// When compaction has removed the last messages of a partition, nothing comes however long one waits. But a
		// broker may only be slow, so the position stays where it is.
		if empty == len(waits) {
			return fmt.Errorf("%w for the last %d offsets; compaction may have removed them, and the next run asks again",
				stream.ErrNothingCame, distance(next, cur.ends))
		}
		size := fetchBytes
		if round < smallFetches {
			size = firstFetchBytes
		}
		var fetched [][]batch
		err := c.persist(ctx, func(ctx context.Context, again bool) (err error) {
			if again {
				now, err := c.describe(ctx)
				if err != nil {
					return err
				} else if now.id != t.id || len(now.leaders) < len(next) {
					return errMoved
				}
				t = now
			}
			fetched, err = c.fetch(ctx, t, next, cur.ends, size, waits[empty])
			return err
		})
		if err != nil {
			return err
		}
		batches := slices.Concat(fetched...)
		for _, b := range batches {
			next[b.partition] = b.to
		}
		if empty++; len(batches) > 0 {
			empty = 0
		}
		select {
		case cur.fetched <- batches:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

// distance counts the offsets between two positions.
func distance(from, to []int64) (n int64) {
	for p := range from {
		n += max(0, to[p]-from[p])
	}
	return n
}

// hasMessages passes over what has none, and reports whether there is a batch to take.
func (cur *cursor) hasMessages() bool {
	for {
		for len(cur.queue) > 0 && cur.queue[0].most == 0 {
			cur.take(0)
		}
		if len(cur.queue) > 0 {
			return true
		}
		var ok bool
		if cur.queue, ok = <-cur.fetched; !ok {
			return false
		}
	}
}

// take returns the next batch, or as much of it as has at most n messages.
func (cur *cursor) take(n int) batch {
	b := cur.queue[0]
	if b.most > n {
		b, cur.queue[0] = b.cut(n)
	} else {
		cur.queue = cur.queue[1:]
	}
	cur.state.Offsets[b.partition] = b.to
	return b
}
