package script

import (
	"cmp"
	"context"
)

// An Outcome is what one of DoAll's calls returned.
type Outcome[T any] struct {
	Value T
	Err   error
}

// DoAll makes calls in order, a batch at a time, after checking all of them. It
// stops after a batch in which a call fails, and returns that call's error with
// the outcomes so far. The calls after those were not sent.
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
		done := b.wait(ctx, n)
		for i := first; i < first+n; i++ {
			var o Outcome[T]
			if done {
				o.Value, o.Err = op.result(b, i)
			} else {
				o.Err = op.left(ctx, q.leave(b, i))
			}
			outcomes, failure = append(outcomes, o), cmp.Or(failure, o.Err)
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
