package chatwall

import (
	"context"
	"iter"
	"time"

	"github.com/redkit/redkit/internal/script"
)

const (
	watchOp = "chatwall: Watch"

	// readTimeout frees a watch from a silent connection of a client that has no
	// timeout of its own.
	readTimeout = 10 * time.Second
	retryAfter  = 250 * time.Millisecond
)

var replay = script.Read(watchOp, lua("replay"), readPage)

// Watch yields every event of a wall after from, once and in order, and then
// waits for more. from comes from [Store.Recent] or from an earlier event. An
// empty one starts wherever the wall is a moment after the loop begins.
//
// If the events after from are no longer to be had, Watch yields a [Reset] and
// goes on from the present. It waits out lost connections, restarts and
// failovers. An error is the last thing yielded: ctx has ended, an argument is
// invalid, the client is closed, or Redis refuses the read for good.
//
// Joins and leaves come among the events, as they happen.
//
// The loop's body may be as slow as it likes, and holds up no other watcher.
func (s *Store) Watch(ctx context.Context, wall string, from Position) iter.Seq2[Event, error] {
	return func(yield func(Event, error) bool) {
		err := script.Check(watchOp, script.ID("wall", wall), script.Require(from == "" || positionForm.MatchString(string(from)),
			"from is not a position from Recent or from an event"))
		if err == nil {
			w := watcher{slot: s.slot, at: from, yield: yield}
			w.feed = s.join(wall)
			defer s.leave(w.feed)
			err = w.run(ctx)
		}
		if err != nil {
			yield(Event{}, err)
		}
	}
}

// A watcher takes events from its wall's feed while that has the next one, and
// from the log in Redis when it does not.
type watcher struct {
	slot         *script.Slot
	feed         *feed
	at           Position
	presenceSeen int // how many of the feed's joins and leaves are behind it
	yield        func(Event, error) bool
	stopped      bool
}

func (w *watcher) run(ctx context.Context) error {
	w.presenceSeen = w.feed.presenceSoFar()
	for first := true; !w.stopped; first = false {
		// A fresh read brings the feed up to a position that is ahead of it, and
		// clears the text of posts that have left. It also makes the feed answer
		// for whatever the watcher has read by itself.
		head, err := w.feed.refresh(ctx)
		if err != nil {
			return err
		}
		if w.at == "" {
			w.at = head
		}
		if first && w.feed.hub.viewed() {
			if err := w.emit(ctx, Event{Kind: ViewersReset, Position: w.at}); err != nil {
				return err
			}
		}
		if err := w.follow(ctx); err != nil {
			return err
		}
		if err := w.catchUp(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (w *watcher) emit(ctx context.Context, e Event) error {
	if err := ctx.Err(); err != nil {
		return watchError(err)
	}
	w.at, w.stopped = e.Position, !w.yield(e, nil)
	return nil
}

// follow yields from the feed until that does not know the watcher's position.
func (w *watcher) follow(ctx context.Context) error {
	for !w.stopped {
		e, ok, err := w.feed.next(ctx, w.at, &w.presenceSeen)
		if err != nil || !ok {
			return err
		}
		if err := w.emit(ctx, e); err != nil {
			return err
		}
	}
	return nil
}

// catchUp yields from the log, a page at a time, until its end.
func (w *watcher) catchUp(ctx context.Context) error {
	for more := true; more && !w.stopped; {
		p, err := w.read(ctx)
		if err != nil {
			return err
		}
		events, err := p.events(w.feed.wall)
		for i := 0; err == nil && i < len(events) && !w.stopped; i++ {
			err = w.emit(ctx, events[i])
		}
		if err != nil {
			return err
		}
		more = p.status == statusMore
	}
	return nil
}

func (w *watcher) read(ctx context.Context) (page, error) {
	for {
		attempt, cancel := context.WithTimeout(ctx, readTimeout)
		p, err := replay.Do(attempt, w.slot, script.Raw(w.feed.escaped), script.Raw(string(w.at)))
		cancel()
		if err == nil || script.Lasting(err) {
			return p, err
		}
		if err := await(ctx, time.After(retryAfter)); err != nil {
			return p, err
		}
	}
}

func await[T any](ctx context.Context, signal <-chan T) error {
	select {
	case <-signal:
		return nil
	case <-ctx.Done():
		return watchError(ctx.Err())
	}
}
