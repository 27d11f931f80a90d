package script

import (
	"context"
	"errors"

	"github.com/redkit/redkit"
)

// An Outcome is what one of DoAll's rows returned.
type Outcome[T any] struct {
	Value T
	Err   error
}

// DoAll is Do for each row of arguments, in order and many to a round trip, after
// checking all of them. It stops after a round trip in which a row fails, and returns
// that row's error with the outcomes so far. The rows after those did not run. If any
// outcome is unknown, the error is that of the first such row.
func (op *Op[T]) DoAll(ctx context.Context, slot *Slot, rows [][]Arg) ([]Outcome[T], error) {
	for _, args := range rows {
		if err := Check(op.name, args...); err != nil {
			return nil, err
		}
	}
	outcomes := make([]Outcome[T], 0, len(rows))
	var failure error
	for len(outcomes) < len(rows) && failure == nil {
		if err := ctx.Err(); err != nil {
			return outcomes, op.wrap(err)
		}
		for _, o := range op.doSome(ctx, slot, rows[len(outcomes):]) {
			outcomes = append(outcomes, o)
			if failure == nil || isUnknown(o.Err) && !isUnknown(failure) {
				failure = o.Err
			}
		}
	}
	return outcomes, failure
}

func isUnknown(err error) bool { return errors.Is(err, redkit.ErrOutcomeUnknown) }

// doSome makes one call of the first rows, and returns the outcomes of those served.
func (op *Op[T]) doSome(ctx context.Context, slot *Slot, rows [][]Arg) []Outcome[T] {
	c := newCall(ctx, slot.target(op.program))
	for c.rows = 0; c.rows < min(len(rows), maxRows) && c.argBytes < maxBytes; c.rows++ {
		c.args = append(c.args, rows[c.rows]...)
		c.argBytes += bytesIn(rows[c.rows])
	}
	sent, err := c.run()
	outcomes := make([]Outcome[T], c.rows)
	if err == nil && c.err == nil {
		outcomes = outcomes[:len(c.values)]
	}
	for row := range outcomes {
		if o := &outcomes[row]; err != nil {
			o.Err = op.left(err, sent)
		} else {
			o.Value, o.Err = op.result(c, row)
		}
	}
	return outcomes
}
