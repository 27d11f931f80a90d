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
		b, n := q.joinAll(ctx, calls[len(outcomes):])
		done := b.wait(ctx)
		for i := range n {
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

// joinAll opens a batch with as many of calls as fit.
func (q *batcher) joinAll(ctx context.Context, calls [][]Arg) (b *batch, n int) {
	q.mu.Lock()
	defer q.mu.Unlock()
	b = q.open(ctx, len(calls[0]))
	for _, args := range calls {
		size := sizeOf(args)
		if len(b.calls) > 0 && !b.fits(size) {
			break
		}
		b.add(args, size)
	}
	q.dispatch()
	return b, len(b.calls)
}
