package throttle

import (
	"context"
	"time"

	"github.com/redkit/redkit/internal/script"
)

var (
	refund = script.Write("throttle: Refund", lua("refund"), (*script.Reply).None)
	block  = script.Write("throttle: Block", lua("block"), (*script.Reply).None)
	reset  = script.Write("throttle: Reset", lua("reset"), (*script.Reply).None)
)

// Refund gives back n of the cost that r charged to key, as when the work did
// not happen or cost less than feared. Call it once for a result.
//
// It never lets a policy exceed its bound. A window that has closed since gets
// nothing back, and a bucket gets n less what it has refilled since. A charge
// that Redis's clock has stepped back past may not be given back.
func (l *Limiter) Refund(ctx context.Context, key string, r Result, n int) error {
	slot, name := l.record(key)
	if err := script.Check("throttle: Refund", name, script.Range("n", n, 0, r.Cost)); err != nil || n == 0 {
		return err
	}
	_, err := underRules(ctx, l, refund, 0, slot, name, l.cost(n), script.Int(r.At.UnixMicro()))
	return err
}

// Block denies key every call for d, under any policy. It never shortens a
// block: Reset lifts one. A block ends at a time on Redis's clock, so a step back
// of that clock lengthens it.
func (l *Limiter) Block(ctx context.Context, key string, d time.Duration) error {
	return l.adjust(ctx, block, key, d, script.Duration("d", d, time.Microsecond))
}

// Reset forgets all that key has used, under every policy, and lifts its block.
func (l *Limiter) Reset(ctx context.Context, key string) error {
	return l.adjust(ctx, reset, key, 0)
}

// adjust changes the record of key, whatever the policy.
func (l *Limiter) adjust(ctx context.Context, op *script.Op[struct{}], key string, lasts time.Duration, args ...script.Arg) error {
	slot, name := l.record(key)
	args = append([]script.Arg{name}, args...)
	if err := l.shards.Before(ctx, op.Name(), lasts, args...); err != nil {
		return err
	}
	_, err := op.Do(ctx, slot, args...)
	return err
}
