package feed

import "sync"

// Turns lets workers that hold consecutively numbered blocks do one short step in order. The zero value starts at 0.
type Turns struct {
	mu      sync.Mutex
	changed sync.Cond
	next    int
	err     error
}

// Take waits until every lower number has had its turn, and runs step. Once a step has failed, or Abort was called,
// it returns that error without waiting.
func (t *Turns) Take(seq int, step func() error) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.changed.L == nil {
		t.changed.L = &t.mu
	}
	for t.next != seq && t.err == nil {
		t.changed.Wait()
	}
	if t.err == nil {
		t.err = step()
		t.next++
		t.changed.Broadcast()
	}
	return t.err
}

// Abort fails every turn that has not yet been taken.
func (t *Turns) Abort(err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.err == nil {
		t.err = err
	}
	t.changed.Broadcast()
}
