package throttle

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/redkit/redkit"
	"github.com/redkit/redkit/internal/instance"
	"github.com/redkit/redkit/internal/script"
	"github.com/redkit/redkit/internal/wake"
	"github.com/redkit/redkit/keys"
)

const (
	defaultLease = 15 * time.Second
	minLease     = 100 * time.Millisecond
)

var (
	acquirePlace = script.Write("throttle: Acquire", lua("acquire"), (*script.Reply).Bool)
	awaitPlace   = acquirePlace.Named("throttle: Wait")
	renewPlace   = script.Repeatable("renewal", lua("renew"), (*script.Reply).Bool)
	releasePlace = script.Repeatable("throttle: Release", lua("release"), (*script.Reply).None)
)

var concurrencies = instance.Declare("throttle: NewConcurrency", "concurrency",
	keys.Layout{Template: "held:<key>", Type: keys.SortedSet, Expires: true,
		Description: "The token of each lease, scored by its deadline."},
	instance.ShardsLayout,
)

// ConcurrencyOptions adjusts [NewConcurrency].
type ConcurrencyOptions struct {
	// Namespace and Shards are as in [Options].
	Namespace keys.Space
	Shards    int

	// Lease is how long a place stays taken after its holder crashes. It does
	// not bound the work, as a lease renews itself. The default is 15 seconds,
	// and the least is 100 ms.
	Lease time.Duration
}

// A Concurrency limits how many holders a key has at once. With a limit of 1 it
// is a lock.
type Concurrency struct {
	in     instance.Instance
	shards *instance.ShardCheck
	term   time.Duration
}

// NewConcurrency returns the limit with this name, which has n places for each
// key. Processes that use the same name share its places.
func NewConcurrency(rdb redis.UniversalClient, name string, n int, o *ConcurrencyOptions) (*Concurrency, error) {
	opts := instance.Options(o)
	term := cmp.Or(opts.Lease, defaultLease)
	in, err := concurrencies.Open(instance.Config{
		Client: rdb, Name: name, Namespace: opts.Namespace, Shards: opts.Shards,
		Settings: []script.Arg{amount("n", n), script.Duration("Lease", term, minLease)},
	})
	if err != nil {
		return nil, err
	}
	return &Concurrency{in: in, shards: in.CheckShards(), term: term}, nil
}

// Schema returns the limit's keys, for [keys.Audit].
func (c *Concurrency) Schema() *keys.Schema { return c.in.Schema }

// Acquire takes one of key's places. If all are taken, ok is false and there is
// no error. After an error the caller holds nothing: a place that was granted
// all the same is handed back.
//
// When ctx ends, so does the lease's context. The place is held until
// [Lease.Release], a crash or a lost lease, so always call Release.
func (c *Concurrency) Acquire(ctx context.Context, key string) (lease *Lease, ok bool, err error) {
	lease, err = c.take(ctx, acquirePlace, key)
	return lease, lease != nil, err
}

// Wait is Acquire, but blocks until it has a place, ctx ends or Redis fails.
// Waiters are served in no particular order.
func (c *Concurrency) Wait(ctx context.Context, key string) (*Lease, error) {
	if lease, err := c.take(ctx, awaitPlace, key); lease != nil || err != nil {
		return lease, err
	}
	freed, topic := make(chan struct{}, 1), instance.AnyKey(key).Value()
	stop := wake.Listen(c.in.Slot(key), func(topics []string) {
		if topics == nil || slices.Contains(topics, topic) {
			wake.Signal(freed)
		}
	})
	defer stop()
	// A release may have come before Listen, on a subscription that was open.
	wake.Signal(freed)
	poll := time.NewTicker(min(wake.Poll, c.term/4))
	defer poll.Stop()
	for {
		select {
		case <-freed:
		case <-poll.C:
		case <-ctx.Done():
		}
		if lease, err := c.take(ctx, awaitPlace, key); lease != nil || err != nil {
			return lease, err
		}
	}
}

// take returns a lease, or nil if every place is taken.
func (c *Concurrency) take(ctx context.Context, op *script.Op[bool], key string) (*Lease, error) {
	l := &Lease{slot: c.in.Slot(key), key: instance.AnyKey(key), token: script.Raw(rand.Text()), term: c.term, shards: c.shards}
	if err := c.shards.Before(ctx, op.Name(), c.term, l.key); err != nil {
		return nil, err
	}
	// If this fails too, the lease runs out by itself.
	giveBack := func(granted bool) {
		if granted {
			_ = l.free(ctx)
		}
	}
	until := l.safeUntil()
	granted, err := op.Claim(ctx, l.slot, giveBack, l.key, l.token)
	if errors.Is(err, redkit.ErrOutcomeUnknown) {
		go giveBack(true)
	}
	if err != nil || !granted {
		return nil, err
	}
	if time.Until(until) < l.term/2 {
		// The grant was so slow that it may be over before its first renewal.
		if until, err = l.renew(ctx); err != nil {
			go giveBack(true)
			return nil, fmt.Errorf("throttle: the place was granted too late: %w", err)
		}
	}
	l.hold(ctx, until)
	return l, nil
}
