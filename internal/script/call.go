package script

import (
	"context"
	"math/rand/v2"
	"slices"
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
	began  time.Time // when it first boarded a pipeline

	options  *Options
	args     []Arg // as many for each row
	rows     int   // 1, or more for DoAll
	commands []Command

	argBytes, replyBytes int // the second is a guess

	tries      int
	sendSource bool // the next time, as Redis did not know the script
	wasAborted bool

	left     atomic.Bool              // the caller's context has ended
	pipeline atomic.Pointer[pipeline] // that may run it

	done   chan struct{} // gets one token
	timer  *time.Timer   // for Within
	reply  Reply         // that the caller is decoding
	values []any         // for each row that was served, or each command
	errs   []error       // for each row that was served, if any failed
	clock  int64
	err    error // of the whole call
}

func newCall(ctx context.Context, t *target) *call {
	c, _ := t.slot.client.spareCalls.Get().(*call)
	if c == nil {
		c = &call{done: make(chan struct{}, 1)}
	}
	c.ctx, c.target, c.options, c.rows = ctx, t, t.slot.options, 1
	return c
}

func (c *call) bytes() int { return c.argBytes + c.replyBytes }

func (c *call) isPlain() bool { return len(c.commands) > 0 }

func (c *call) isGet() bool { return len(c.commands) == 1 && c.commands[0].words[0] == "GET" }

// equal reports whether two calls to one target ask the same.
func (c *call) equal(other *call) bool {
	return slices.EqualFunc(c.args, other.args, func(a, b Arg) bool { return a.value == b.value }) &&
		slices.EqualFunc(c.commands, other.commands, func(a, b Command) bool { return a.key == b.key && slices.Equal(a.words, b.words) })
}

// recycle keeps a call that is done for use again, unless a pipeline that was
// given up on may still look at it.
func (c *call) recycle() {
	if c.err == nil && !c.wasAborted {
		spare := &c.target.slot.client.spareCalls
		clear(c.args)
		clear(c.commands)
		*c = call{done: c.done, timer: c.timer, args: c.args[:0], commands: c.commands[:0]}
		spare.Put(c)
	}
}

// Within returns a context under which a call waits for at most d, and then fails with
// context.DeadlineExceeded. It costs much less than context.WithTimeout, but nothing
// but the runner heeds it.
func Within(ctx context.Context, d time.Duration) context.Context { return &within{ctx, d} }

type within struct {
	context.Context
	patience time.Duration
}

// run queues the call and waits for it. If ctx ends first, it returns its error,
// and whether the call may run all the same.
func (c *call) run() (sent bool, err error) {
	var timeout <-chan time.Time
	if w, ok := c.ctx.(*within); ok {
		if c.timer == nil {
			c.timer = time.NewTimer(w.patience)
		}
		c.timer.Reset(w.patience)
		defer c.timer.Stop()
		timeout = c.timer.C
	}
	c.enqueue()
	select {
	case <-c.done:
		return true, nil
	case <-c.ctx.Done():
		err = c.ctx.Err()
	case <-timeout:
		err = context.DeadlineExceeded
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
	return p != nil && p.mayBeSent(), err
}

func (c *call) enqueue() {
	c.replyBytes = max(c.replyBytes, c.rows*int(c.target.replyBytes.Load()))
	c.pipeline.Store(nil)
	c.target.slot.server.Load().queueFor(c).add(c)
}

// finish hands the call back to its caller. Nothing else may touch it afterwards.
func (c *call) finish() { c.done <- struct{}{} }

func (c *call) fail(err error) {
	c.err = err
	c.finish()
}

// dropIfLeft ends a call whose caller has left, and reports whether it did.
func (c *call) dropIfLeft() bool {
	left := c.left.Load()
	if left {
		c.fail(errAbandoned)
	}
	return left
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
