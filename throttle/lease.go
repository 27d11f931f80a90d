package throttle

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/redkit/redkit/internal/script"
)

const releaseTimeout = 3 * time.Second

// ErrLeaseLost is the [context.Cause] of a lease's context when Redis no longer
// has the lease, or did not renew it in time.
var ErrLeaseLost = errors.New("throttle: lease lost")

// A Lease is one place of a [Concurrency]. It renews itself until its context
// ends. Its methods are safe for concurrent use.
type Lease struct {
	slot       *script.Slot
	key, token script.Arg
	term       time.Duration
	ctx        context.Context
	end        context.CancelCauseFunc
}

// Context returns the context for the work. It ends at Release, with the
// context that acquired the lease, or with the cause [ErrLeaseLost]. If Redis
// cannot be reached, it ends a tenth of the lease's length before another
// process can get the place.
func (l *Lease) Context() context.Context { return l.ctx }

// Release ends the lease's context, and then frees its place. It works after
// any context has ended, and waits up to 3 seconds for Redis. After an error
// the place is free when the lease runs out. Releasing twice, or releasing a
// lease that is lost or nil, does no harm.
func (l *Lease) Release() error {
	if l == nil {
		return nil
	}
	l.end(nil)
	return l.free(l.ctx)
}

func (l *Lease) free(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), releaseTimeout)
	defer cancel()
	_, err := releasePlace.Do(ctx, l.slot, l.key, l.token)
	return err
}

// safeUntil returns how long a grant or a renewal can be trusted, if it is
// sent after this call. Redis starts the term later still, and the last tenth
// allows for late timers and drifting clocks.
func (l *Lease) safeUntil() time.Time { return time.Now().Add(l.term - l.term/10) }

// renew returns the new time until which the lease can be trusted. It gives up
// in time for the next attempt, which may find a better connection.
func (l *Lease) renew(ctx context.Context) (time.Time, error) {
	ctx, cancel := context.WithTimeout(ctx, l.term/4)
	defer cancel()
	until := l.safeUntil()
	held, err := renewPlace.Do(ctx, l.slot, l.key, l.token)
	if err == nil && !held {
		err = fmt.Errorf("%w: Redis no longer has it", ErrLeaseLost)
	}
	return until, err
}

// hold starts the lease's context and its renewals. A timer ends the context,
// so that it does not depend on any answer from Redis.
func (l *Lease) hold(ctx context.Context, until time.Time) {
	l.ctx, l.end = context.WithCancelCause(ctx)
	expiry := time.AfterFunc(time.Until(until), func() {
		l.end(fmt.Errorf("%w: Redis did not renew it in time", ErrLeaseLost))
	})
	go func() {
		defer expiry.Stop()
		tick := time.NewTicker(l.term / 4)
		defer tick.Stop()
		for {
			select {
			case <-l.ctx.Done():
				return
			case <-tick.C:
			}
			switch until, err := l.renew(l.ctx); {
			case err == nil:
				expiry.Reset(time.Until(until))
			case errors.Is(err, ErrLeaseLost):
				l.end(err)
			}
		}
	}()
}
