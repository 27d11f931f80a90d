package throttle

import (
	"context"
	"embed"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/redkit/redkit/internal/instance"
	"github.com/redkit/redkit/internal/period"
	"github.com/redkit/redkit/internal/script"
	"github.com/redkit/redkit/keys"
)

//go:embed lua
var files embed.FS

var (
	lua    = script.Lua(files)
	allow  = script.Write("throttle: Allow", lua("allow"), readDecision)
	allowN = allow.Named("throttle: AllowN")
	peek   = script.Repeatable("throttle: Peek", lua("peek"), readDecision)
)

var limiters = instance.Declare("throttle: New", "throttle",
	keys.Layout{Template: "use:<key>", Type: keys.String, Expires: true,
		Description: "The key's counters, each as `<id> <deadline> <numbers>;`."},
	keys.Layout{Template: "use:<key>:<counter>", Type: keys.List, Expires: true,
		Description: "The time of each use in a sliding window, oldest first."},
	keys.Layout{Template: "ever:<key>", Type: keys.Hash, Description: "What the key has used under `Ever`."},
	instance.ShardsLayout,
)

// Options adjusts [New].
type Options struct {
	// Namespace goes before every key. It may not have a hash tag.
	Namespace keys.Space

	// Shards spreads the keys over this many Cluster slots, up to 1,024. The
	// default is 1. While the limiter is in use, a process with another number
	// gets redkit.ErrConflict.
	Shards int
}

// A Limiter applies one policy to any number of keys, such as users or addresses.
type Limiter struct {
	in       instance.Instance
	shards   *instance.ShardCheck
	clock    *period.Clock
	policy   Policy
	check    script.Arg
	capacity int
	memory   time.Duration
	rules    *script.Options // nil if they depend on the date
}

// New returns the limiter with this name. Processes that use the same name
// share its counters.
func New(rdb redis.UniversalClient, name string, p Policy, o *Options) (*Limiter, error) {
	opts := instance.Options(o)
	in, err := limiters.Open(instance.Config{
		Client: rdb, Name: name, Namespace: opts.Namespace, Shards: opts.Shards, Checks: []script.Arg{p.checked()},
	})
	if err != nil {
		return nil, err
	}
	return (&Limiter{in: in, shards: in.CheckShards(), clock: &period.Clock{}}).With(p), nil
}

// Schema returns the limiter's keys, for [keys.Audit].
func (l *Limiter) Schema() *keys.Schema { return l.in.Schema }

// Allow charges key for one event, if the policy allows it. A denial is a
// result and not an error, and charges nothing.
func (l *Limiter) Allow(ctx context.Context, key string) (Result, error) {
	return l.decide(ctx, allow, key, 1)
}

// AllowN is Allow for a cost of n, all or nothing. A cost that can never fit
// is redkit.ErrInvalid.
func (l *Limiter) AllowN(ctx context.Context, key string, n int) (Result, error) {
	return l.decide(ctx, allowN, key, n)
}

// Peek reports how key stands, and whether Allow would succeed. It charges
// nothing, so it reserves nothing: decide with Allow.
func (l *Limiter) Peek(ctx context.Context, key string) (Result, error) {
	return l.decide(ctx, peek, key, 1)
}

// With returns a view of the limiter with another policy, for plans and tiers.
// It is cheap, and shares the limiter's batches and counters: usage carries over
// between policies of the same algorithm and period. If p is not valid, the
// view's calls return redkit.ErrInvalid.
func (l *Limiter) With(p Policy) *Limiter {
	view := &Limiter{in: l.in, shards: l.shards, clock: l.clock, policy: p, check: p.checked(), capacity: p.capacity()}
	if !view.check.Refused() {
		view.memory = p.memory()
	}
	if !view.check.Refused() && !p.hasCalendar() {
		view.rules = p.options(time.Time{})
	}
	return view
}

func (l *Limiter) decide(ctx context.Context, op *script.Op[decision], key string, cost int) (Result, error) {
	slot, name := l.record(key)
	lasts := l.memory
	if op == peek {
		lasts = 0
	}
	d, err := underRules(ctx, l, op, lasts, slot, name, l.cost(cost))
	if err != nil {
		return Result{}, err
	}
	result := d.Result
	if d.charged != "" {
		result.Policies = []Standing{l.policy.rules[0].standing(d.charged, d.At)}
	}
	if result.sum(l.policy); result.Allowed && op != peek {
		result.Cost = cost
	}
	return result, nil
}

// cost checks the policy, and a cost under it.
func (l *Limiter) cost(n int) script.Arg {
	switch {
	case l.check.Refused():
		return l.check
	case n < 0 || n > l.capacity:
		return script.Invalid("a cost of %d can never fit; it must be from 0 to %d", n, l.capacity)
	}
	return script.Int(n)
}

// underRules makes a call that takes the policy's rules as its options. What it
// charges counts for as long as lasts.
func underRules[T any](ctx context.Context, l *Limiter, op *script.Op[T], lasts time.Duration, slot *script.Slot, args ...script.Arg) (T, error) {
	if err := l.shards.Before(ctx, op.Name(), lasts, args...); err != nil {
		return *new(T), err
	}
	if l.rules != nil {
		return op.DoWith(ctx, slot, l.rules, args...)
	}
	return period.Do(l.clock, func(now time.Time) (T, error) { return op.DoWith(ctx, slot, l.policy.options(now), args...) })
}

// record returns where the counters of key are. The name is joined here, where
// it costs Redis nothing.
func (l *Limiter) record(key string) (*script.Slot, script.Arg) {
	slot := l.in.Slot(key)
	return slot, instance.AnyKey(key).Map(func(part string) string { return slot.Prefix() + "use:" + part })
}
