package script

import (
	"context"
	"errors"

	"github.com/redkit/redkit"
)

// An Outcome is what one of DoAll's calls returned.
type Outcome[T any] struct {
	Value T
	Err   error
}

// DoAll makes calls in order, a batch at a time, after checking all of them. It
// stops after a batch in which a call fails, and returns that call's error with
// the outcomes so far. The calls after those were not sent. If any call's outcome
// is unknown, the error is that of the first such call.
func (op *Op[T]) DoAll(ctx context.Context, slot *Slot, calls [][]Arg) ([]Outcome[T], error) {
	for _, args := range calls {
		if err := Check(op.name, args...); err != nil {
			return nil, err
		}
	}
	q := slot.batcher(op.program)
	outcomes := make([]Outcome[T], 0, len(calls))
	var failure error
	for len(outcomes) < len(calls) && failure == nil {
		if err := ctx.Err(); err != nil {
			return outcomes, op.wrap(err)
		}
		b, first, n := q.joinAll(ctx, calls[len(outcomes):])
		var sent []bool
		if !b.wait(ctx, n) {
			sent = q.leave(b, first, n)
		}
		for i := range n {
			var o Outcome[T]
			if sent == nil {
				o.Value, o.Err = op.result(b, first+i)
			} else {
				o.Err = op.left(ctx, sent[i])
			}
			outcomes = append(outcomes, o)
			if failure == nil || errors.Is(o.Err, redkit.ErrOutcomeUnknown) && !errors.Is(failure, redkit.ErrOutcomeUnknown) {
				failure = o.Err
			}
		}
	}
	return outcomes, failure
}

// joinAll adds to one batch as many of calls as fit, and returns their places.
func (q *batcher) joinAll(ctx context.Context, calls [][]Arg) (b *batch, first, n int) {
	q.mu.Lock()
	defer q.mu.Unlock()
	b = q.roomFor(ctx, calls[0])
	for first = len(b.calls); n == 0 || n < len(calls) && b.fits(calls[n]); n++ {
		b.seat(calls[n], false)
	}
	q.dispatch()
	return b, first, n
}
