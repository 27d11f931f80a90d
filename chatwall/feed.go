package chatwall

import (
	"context"
	"maps"
	"sync"
)

// A feed keeps this much for its watchers. One that is further behind reads the log.
const (
	feedEvents = 512
	feedBytes  = 1 << 20
)

// A feed is the latest events of one wall, shared by all its watchers.
type feed struct {
	hub           *hub
	wall, escaped string

	// Guarded by the hub's mutex.
	watchers int
	queued   bool
	begun    int // reads

	mu      sync.RWMutex
	after   map[Position]Event // the event that follows each position from oldest to head
	oldest  Position
	head    Position
	bytes   int
	active  bool          // there were events since the last sweep
	current int           // the last read that reached the end of the log
	changed chan struct{} // closed and replaced after each read
	err     error

	presence      []Event // the latest joins and leaves
	presenceCount int     // how many there have been
}

func sizeOf(e Event) int { return e.Post.size() }

// refresh waits for a read that begins after the call, and returns the head.
func (f *feed) refresh(ctx context.Context) (Position, error) {
	read := f.hub.ask(f)
	for {
		f.mu.RLock()
		head, current, changed, err := f.head, f.current, f.changed, f.err
		f.mu.RUnlock()
		if err != nil || current >= read {
			return head, err
		}
		if err := await(ctx, changed); err != nil {
			return "", err
		}
	}
}

// next waits for the event after at, or for a join or leave after those
// seen, or reports that the feed does not know at.
func (f *feed) next(ctx context.Context, at Position, presenceSeen *int) (Event, bool, error) {
	for {
		f.mu.RLock()
		e, ok := f.after[at]
		if !ok && *presenceSeen < f.presenceCount {
			e, ok = f.presenceAfter(presenceSeen), true
			e.Position = at
		}
		head, changed, err := f.head, f.changed, f.err
		f.mu.RUnlock()
		if ok {
			e.Post.Meta = maps.Clone(e.Post.Meta) // each watcher gets its own
			return e, true, nil
		}
		if err != nil || at != head {
			return Event{}, false, err
		}
		if err := await(ctx, changed); err != nil {
			return Event{}, false, err
		}
	}
}

// add takes the outcome of a read, and wakes the watchers. current is the
// read's number, or 0 if it stopped short of the end of the log.
func (f *feed) add(events []Event, current int, err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	left := map[int64]bool{}
	for _, e := range events {
		switch e.Kind {
		case Reset:
			// Each watcher asks the log whether its own position still holds.
			f.restart(e.Position)
			continue
		case Deleted, MovedOut:
			left[e.Post.ID] = true
		}
		if f.after == nil {
			f.after = map[Position]Event{}
		}
		f.after[f.head], f.head, f.active = e, e.Position, true
		f.bytes += sizeOf(e)
	}
	if len(left) > 0 {
		f.forget(left, events)
	}
	for len(f.after) > feedEvents || f.bytes > feedBytes && len(f.after) > len(events) {
		e := f.after[f.oldest]
		delete(f.after, f.oldest)
		f.oldest, f.bytes = e.Position, f.bytes-sizeOf(e)
	}
	f.current, f.err = max(f.current, current), err
	f.signal()
}

func (f *feed) signal() {
	close(f.changed)
	f.changed = make(chan struct{})
}

// forget drops the text of the posts that have left from the events before
// fresh, which the script has already seen to.
func (f *feed) forget(left map[int64]bool, fresh []Event) {
	for at := f.oldest; f.after[at].Position != fresh[0].Position; at = f.after[at].Position {
		if e := f.after[at]; left[e.Post.ID] {
			f.after[at] = e.withoutText()
			f.bytes -= sizeOf(e)
		}
	}
}

func (f *feed) restart(at Position) { f.after, f.oldest, f.head, f.bytes = nil, at, at, 0 }

// sweep frees the events of a wall that has gone quiet.
func (f *feed) sweep() {
	f.mu.Lock()
	defer f.mu.Unlock()
	if !f.active {
		f.restart(f.head)
	}
	f.active = false
}
