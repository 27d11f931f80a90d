package throttle

import (
	"context"
	"embed"
	"strconv"

	"github.com/redis/go-redis/v9"

	"github.com/redkit/redkit/internal/instance"
	"github.com/redkit/redkit/internal/script"
	"github.com/redkit/redkit/keys"
)

//go:embed lua
var files embed.FS

var (
	lua    = script.Files(files, "algorithms", "record")
	allow  = script.Write("throttle: Allow", lua("allow"), readResult)
	allowN = allow.Named("throttle: AllowN")
	peek   = script.Read("throttle: Peek", lua("peek"), readResult)
)

var limiters = instance.Declare("throttle: New", "throttle",
	keys.Layout{Template: "use:<key>", Type: keys.String, Expires: true,
		Description: "The key's counters, each as `<id> <deadline> <numbers>;`."},
	keys.Layout{Template: "use:<key>:<counter>", Type: keys.List, Expires: true,
		Description: "The time of each use in a sliding window, oldest first."},
)

// Options adjusts [New].
type Options struct {
	// Namespace goes before every key. It may not have a hash tag.
	Namespace keys.Space

	// Shards spreads the keys over this many Cluster slots, up to 1,024. The
	// default is 1. Every process must use the same number, and a new number
	// starts most keys afresh.
	Shards int
}

// A Limiter applies one policy to any number of keys, such as users or addresses.
type Limiter struct {
	in       instance.Instance
	policy   Policy
	capacity int
	planOne  string // a cost of 1, then the rules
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
	return &Limiter{in: in, policy: p, capacity: p.capacity(), planOne: "1" + p.text()}, nil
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

func (l *Limiter) decide(ctx context.Context, op *script.Op[Result], key string, cost int) (Result, error) {
	slot, name := l.record(key)
	result, err := op.Do(ctx, slot, name, l.plan(cost))
	if err == nil {
		result.sum(l.policy)
	}
	return result, err
}

func (l *Limiter) plan(cost int) script.Arg {
	switch {
	case cost == 1:
		return script.Raw(l.planOne)
	case cost < 0 || cost > l.capacity:
		return script.Invalid("a cost of %d can never fit; it must be from 0 to %d", cost, l.capacity)
	}
	return script.Raw(strconv.Itoa(cost) + l.planOne[1:])
}

// record returns where the counters of key are. The name is joined here, where
// it costs Redis nothing.
func (l *Limiter) record(key string) (*script.Slot, script.Arg) {
	slot := l.in.Slot(key)
	return slot, instance.AnyKey(key).Map(func(part string) string { return slot.Prefix() + "use:" + part })
}
