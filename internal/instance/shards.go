package instance

import (
	"context"
	_ "embed"
	"errors"
	"sync/atomic"
	"time"

	"github.com/redkit/redkit"
	"github.com/redkit/redkit/internal/script"
	"github.com/redkit/redkit/keys"
)

const (
	// A process trusts the stored number of shards for trustFor after it has
	// checked it. While it makes calls, it checks again every recheckAfter.
	recheckAfter = 10 * time.Second
	trustFor     = time.Minute
)

// ShardsLayout is the key of a pattern that uses a ShardCheck.
var ShardsLayout = keys.Layout{Template: "settings:shards", Type: keys.String, Expires: true,
	Description: "In the first shard, `<deadline> <number of shards>`, while the instance is in use."}

//go:embed lua/shards.lua
var shardsLua string

var checkShards = script.Repeatable("", script.Link(shardsLua), (*script.Reply).None)

// A ShardCheck refuses a process that has another number of shards than the
// others. The number is stored in the first shard, which every process has, and
// checking it now and then keeps calls to the other shards independent of that one.
type ShardCheck struct {
	first  *script.Slot
	shards script.Arg

	start      time.Time
	recheckAt  atomic.Int64 // since start, like trustUntil
	trustUntil atomic.Int64
	covers     atomic.Int64 // the lasts of the latest check
}

// CheckShards returns the instance's check.
func (in Instance) CheckShards() *ShardCheck {
	return &ShardCheck{first: in.Slots[0], shards: script.Int(len(in.Slots)), start: time.Now()}
}

// Before returns nil if the named operation may go ahead with args. lasts is how long
// the data that it stores will matter. One that stores none passes 0, and then leaves
// the number open. Before waits for Redis only in a process that is new or has been
// idle, or for data that lasts longer than the latest check allowed for.
func (c *ShardCheck) Before(ctx context.Context, op string, lasts time.Duration, args ...script.Arg) error {
	if now := int64(time.Since(c.start)); now < c.trustUntil.Load() && int64(lasts) <= c.covers.Load() {
		c.keep(now)
		return nil
	}
	if err := script.Check(op, args...); err != nil {
		return err
	}
	return c.ask(ctx, op, lasts)
}

// Keep keeps the number stored, for data that lasts longer without a call of Before.
func (c *ShardCheck) Keep() { c.keep(int64(time.Since(c.start))) }

func (c *ShardCheck) keep(now int64) {
	if at := c.recheckAt.Load(); now >= at && c.recheckAt.CompareAndSwap(at, now+int64(recheckAfter)) {
		go c.recheck()
	}
}

func (c *ShardCheck) ask(ctx context.Context, op string, lasts time.Duration) error {
	asked, life := time.Since(c.start), time.Duration(0)
	if lasts > 0 {
		life = lasts + trustFor + recheckAfter
	}
	if _, err := checkShards.Named(op).Do(ctx, c.first, c.shards, script.Int(life.Microseconds())); err != nil {
		return err
	}
	c.covers.Store(int64(lasts))
	c.recheckAt.Store(int64(asked + recheckAfter))
	c.trustUntil.Store(int64(asked + trustFor))
	return nil
}

func (c *ShardCheck) recheck() {
	ctx, cancel := context.WithTimeout(context.Background(), recheckAfter)
	defer cancel()
	switch err := c.ask(ctx, "", time.Duration(c.covers.Load())); {
	case errors.Is(err, redkit.ErrConflict):
		c.trustUntil.Store(0)
	case err != nil && c.trustUntil.Load() != 0:
		// While the first shard is down, no process can store another number.
		c.trustUntil.Store(int64(time.Since(c.start) + trustFor))
	}
}
