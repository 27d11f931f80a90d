package script

import (
	"context"
	"math/rand/v2"
	"sync/atomic"
	"time"
)

const (
	retryFor   = 3 * time.Second
	firstPause = 4 * time.Millisecond
	lastPause  = 200 * time.Millisecond
)

// A call is what one caller waits for: a script's arguments, or plain commands.
// Only the goroutine that holds it changes it, and the caller reads it once it is done.
type call struct {
	ctx    context.Context
	target *target
	began  time.Time

	options  *Options
	args     []Arg // as many for each row
	rows     int   // 1, or more for DoAll
	commands []Command
	bytes    int // that it sends, and is likely to get back

	tries      int
	sendSource bool // the next time, as Redis did not know the script

	left     atomic.Bool              // the caller's context has ended
	pipeline atomic.Pointer[pipeline] // that may run it

	done   chan struct{}
	values []any   // for each row that was served, or each command
	errs   []error // for each row that was served, if any failed
	clock  int64
	err    error // of the whole call
}

func newCall(ctx context.Context, t *target) *call {
	return &call{ctx: ctx, target: t, options: t.slot.options, began: time.Now(), rows: 1, done: make(chan struct{})}
}

// run queues the call and waits for it. If ctx ends first, it returns its error,
// and whether the call may run all the same.
func (c *call) run() (sent bool, err error) {
	c.bytes += c.rows * int(c.target.replyBytes.Load())
	c.enqueue()
	select {
	case <-c.done:
		return true, nil
	case <-c.ctx.Done():
	}
	select {
	case <-c.done:
		return true, nil
	default:
	}
	// A pipeline notes itself on a call and then checks left, so one of the two
	// sides sees the other.
	c.left.Store(true)
	p := c.pipeline.Load()
	return p != nil && p.mayBeSent(), c.ctx.Err()
}

func (c *call) enqueue() {
	c.pipeline.Store(nil)
	c.target.slot.server.Load().queueFor(c).add(c)
}

func (c *call) fail(err error) {
	c.err = err
	close(c.done)
}

// retry sends a call that did not run again after a pause, or fails it with cause.
// Each gets a second try, however long the first one took.
func (c *call) retry(cause error) {
	c.pipeline.Store(nil)
	if Lasting(cause) || c.left.Load() || c.tries > 0 && time.Since(c.began) > retryFor {
		c.fail(cause)
		return
	}
	pause := min(firstPause<<min(c.tries, 8), lastPause)
	c.tries++
	time.AfterFunc(pause/2+rand.N(pause/2), c.enqueue)
}
