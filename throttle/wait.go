package throttle

import (
	"context"
	"fmt"
	"time"

	"github.com/redkit/redkit"
)

// lookEvery is how soon a waiter notices a Reset or a Refund.
const lookEvery = time.Second

var waitOp = allow.Named("throttle: Wait")

// Wait is Allow that blocks until the event is allowed. Waiters are served in no
// set order.
//
// If the deadline of ctx comes before the event can be allowed, Wait returns the
// denial at once, with an error that wraps context.DeadlineExceeded. If it never
// can, as under [Ever], the error wraps redkit.ErrConflict.
func (l *Limiter) Wait(ctx context.Context, key string) (Result, error) { return l.WaitN(ctx, key, 1) }

// WaitN is Wait for a cost of n.
func (l *Limiter) WaitN(ctx context.Context, key string, n int) (Result, error) {
	for {
		r, err := l.decide(ctx, waitOp, key, n)
		if err != nil || r.Allowed {
			return r, err
		}
		if r.RetryAfter == Never {
			return r, fmt.Errorf("throttle: Wait: %w: the key has used all that it ever may", redkit.ErrConflict)
		}
		if deadline, ok := ctx.Deadline(); ok && time.Until(deadline) < r.RetryAfter {
			return r, fmt.Errorf("throttle: Wait: the wait of %v is too long: %w", r.RetryAfter, context.DeadlineExceeded)
		}
		select {
		case <-time.After(min(r.RetryAfter, lookEvery)):
		case <-ctx.Done():
			return r, fmt.Errorf("throttle: Wait: %w", ctx.Err())
		}
	}
}
