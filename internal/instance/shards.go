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
	first        *script.Slot
	shards, life script.Arg

	start      time.Time
	recheckAt  atomic.Int64 // since start, like trustUntil
	trustUntil atomic.Int64
}

// CheckShards returns the check for an instance whose data matters for so long
// after the call that wrote it.
func (in Instance) CheckShards(dataLasts time.Duration) *ShardCheck {
	life := dataLasts + trustFor + recheckAfter
	return &ShardCheck{first: in.Slots[0], shards: script.Int(len(in.Slots)), life: script.Int(life.Microseconds()), start: time.Now()}
}

// Before returns nil if the named operation may go ahead with args. It waits for
// Redis only in a process that is new or has been idle.
func (c *ShardCheck) Before(ctx context.Context, op string, args ...script.Arg) error {
	if now := int64(time.Since(c.start)); now < c.trustUntil.Load() {
		c.keep(now)
		return nil
	}
	if err := script.Check(op, args...); err != nil {
		return err
	}
	return c.ask(ctx, op)
}

// Keep keeps the number stored, for data that lasts longer without a call of Before.
func (c *ShardCheck) Keep() { c.keep(int64(time.Since(c.start))) }

func (c *ShardCheck) keep(now int64) {
	if at := c.recheckAt.Load(); now >= at && c.recheckAt.CompareAndSwap(at, now+int64(recheckAfter)) {
		go c.recheck()
	}
}

func (c *ShardCheck) ask(ctx context.Context, op string) error {
	asked := time.Since(c.start)
	_, err := checkShards.Named(op).Do(ctx, c.first, c.shards, c.life)
	if err == nil {
		c.recheckAt.Store(int64(asked + recheckAfter))
		c.trustUntil.Store(int64(asked + trustFor))
	}
	return err
}

func (c *ShardCheck) recheck() {
	ctx, cancel := context.WithTimeout(context.Background(), recheckAfter)
	defer cancel()
	switch err := c.ask(ctx, ""); {
	case errors.Is(err, redkit.ErrConflict):
		c.trustUntil.Store(0)
	case err != nil && c.trustUntil.Load() != 0:
		// While the first shard is down, no process can store another number.
		c.trustUntil.Store(int64(time.Since(c.start) + trustFor))
	}
}
