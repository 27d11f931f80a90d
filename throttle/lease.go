package throttle

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/redkit/redkit/internal/instance"
	"github.com/redkit/redkit/internal/script"
)

const releaseTimeout = 3 * time.Second

// ErrLeaseLost is the [context.Cause] of a lease's context when Redis no longer
// has the lease or did not renew it in time, or when the client is closed.
var ErrLeaseLost = errors.New("throttle: lease lost")

// A Lease is one place of a [Concurrency]. It renews itself until it is released
// or lost, even after its context has ended. So a lease that is dropped without
// [Lease.Release] keeps its place, and a goroutine, until the client is closed or
// the process ends. Its methods are safe for concurrent use.
type Lease struct {
	slot       *script.Slot
	shards     *instance.ShardCheck
	key, token script.Arg
	term       time.Duration
	ctx        context.Context
	end        context.CancelCauseFunc // ends ctx and the renewals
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
	l.shards.Keep()
	until := l.safeUntil()
	held, err := renewPlace.Do(ctx, l.slot, l.key, l.token)
	if err == nil && !held {
		err = fmt.Errorf("%w: Redis no longer has it", ErrLeaseLost)
	}
	if errors.Is(err, redis.ErrClosed) {
		err = fmt.Errorf("%w: %w", ErrLeaseLost, err)
	}
	return until, err
}

// hold starts the lease's context and its renewals. A timer ends the context,
// so that it does not depend on any answer from Redis.
func (l *Lease) hold(ctx context.Context, until time.Time) {
	work, endWork := context.WithCancelCause(ctx)
	// The work may go on after ctx ends, so the renewals do too.
	renewals, endRenewals := context.WithCancel(context.WithoutCancel(ctx))
	l.ctx = work
	l.end = func(cause error) {
		endWork(cause)
		endRenewals()
	}
	expiry := time.AfterFunc(time.Until(until), func() {
		l.end(fmt.Errorf("%w: Redis did not renew it in time", ErrLeaseLost))
	})
	go func() {
		defer expiry.Stop()
		tick := time.NewTicker(l.term / 4)
		defer tick.Stop()
		for {
			select {
			case <-renewals.Done():
				return
			case <-tick.C:
			}
			switch until, err := l.renew(renewals); {
			case err == nil:
				expiry.Reset(time.Until(until))
			case errors.Is(err, ErrLeaseLost):
				l.end(err)
			}
		}
	}()
}
