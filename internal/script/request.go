package script

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime/debug"
	"strconv"
	"time"

	"github.com/redis/go-redis/v9"
)

const (
	retryFor   = 3 * time.Second
	firstPause = 4 * time.Millisecond
	lastPause  = 200 * time.Millisecond
)

var (
	errAbandoned = errors.New("every caller has left")
	errPanicked  = errors.New("the Redis client or one of its hooks panicked")
)

// A request is one script call, for the calls of a batch that still need one.
type request struct {
	q     *batcher
	b     *batch
	calls []int
}

// MarshalBinary makes the request one of its own arguments: the number of
// calls. go-redis asks for it as it writes the command, so a request that was
// never asked provably did not run, whatever the error.
func (r *request) MarshalBinary() ([]byte, error) {
	r.q.mu.Lock()
	defer r.q.mu.Unlock()
	if r.b.waiters == 0 {
		return nil, errAbandoned
	}
	r.b.written = true
	return []byte(r.String()), nil
}

// String is what a hook that logs commands shows.
func (r *request) String() string { return strconv.Itoa(len(r.calls)) }

// once is a command that go-redis does not send again after a lost reply, as
// by default it does.
type once struct{ *redis.Cmd }

func (once) NoRetry() bool { return true }

// run settles every call of b that has a caller, and reports whether the last
// request got a reply.
func (q *batcher) run(b *batch) (answered bool) {
	pause := firstPause
	for {
		r := q.prepare(b)
		if len(r.calls) == 0 {
			return false
		}
		reply, err := r.send("evalsha", q.program.sha)
		if redis.HasErrorPrefix(err, "NOSCRIPT") {
			if r = q.prepare(b); len(r.calls) == 0 {
				return false
			}
			reply, err = r.send("eval", q.program.source)
		}
		if err == nil {
			if r.settle(reply) {
				return true
			}
			continue
		}
		if !r.failed(err) {
			return false
		}
		time.Sleep(pause/2 + rand.N(pause/2))
		pause = min(2*pause, lastPause)
	}
}

func (q *batcher) prepare(b *batch) *request {
	q.mu.Lock()
	defer q.mu.Unlock()
	r := &request{q: q, b: b, calls: make([]int, 0, len(b.calls))}
	b.written = false
	for i := range b.calls {
		switch c := &b.calls[i]; {
		case c.settled:
		case c.waiters == 0:
			c.settled, c.err = true, errAbandoned
		default:
			c.out = true
			r.calls = append(r.calls, i)
		}
	}
	return r
}

func (r *request) send(command, script string) (_ []any, err error) {
	defer recoverHook(&err)
	slot, b := r.q.slot, r.b
	args := make([]any, 0, 8+len(slot.settings)+len(r.calls)*b.width)
	args = append(args, command, script)
	args = append(args, slot.keys...)
	args = append(args, "", r, b.width)
	args = append(args, slot.settings...)
	for _, i := range r.calls {
		for j := range b.width {
			// Unlike a string, a pointer goes into an interface with no allocation.
			args = append(args, &b.argsOf(i)[j])
		}
	}
	ctx := context.WithoutCancel(b.ctx)
	cmd := redis.NewCmd(ctx, args...)
	cmd.SetFirstKeyPos(3)
	var sent redis.Cmder = cmd
	if r.q.program.writes {
		sent = once{cmd}
	}
	process := slot.rdb.Process
	if slot.replicas > 0 {
		process = slot.processAndWait
	}
	if err := process(ctx, sent); err != nil {
		// When a node does not answer a command that is sent once, go-redis keeps
		// its map of the slots, and would miss a failover for up to a minute.
		_, answered := errors.AsType[redis.Error](err)
		if cluster, ok := slot.rdb.(interface{ ReloadState(context.Context) }); ok && !answered {
			cluster.ReloadState(ctx)
		}
		return nil, err
	}
	return cmd.Slice()
}

// recoverHook turns a panic into an error, where no caller's recover would cover it.
func recoverHook(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("%w: %v\n%s", errPanicked, cause, debug.Stack())
	}
}

// settle hands out a reply, and reports whether it served every call.
func (r *request) settle(values []any) bool {
	r.q.mu.Lock()
	defer r.q.mu.Unlock()
	reply := Reply{values: values}
	served := reply.Int()
	if len(values) < 2 || served < 1 || served > len(r.calls) {
		r.fail(r.q.program.afterSending(fmt.Errorf("unexpected reply from Redis: %d values for %d calls", len(values), len(r.calls))))
		return true
	}
	notes := reply.List()
	clock, wrote, each := notes.Int64(), notes.Bool(), (len(values)-2)/served
	for n, i := range r.calls {
		c := &r.b.calls[i]
		if n >= served {
			c.out = false
			continue
		}
		c.settled, c.clock, c.values = true, clock, values[2+n*each:2+(n+1)*each]
		if each == 1 {
			if list, ok := c.values[0].([]any); ok {
				c.values = list
			}
		}
	}
	for notes.More() {
		if n, message := notes.Int(), notes.Text(); n >= 1 && n <= served {
			r.b.calls[r.calls[n-1]].err = failure(message, clock, wrote && r.q.program.writes)
		}
	}
	return served == len(r.calls)
}

// failed handles a request that got no reply from the script, and reports
// whether to try again.
func (r *request) failed(err error) (retry bool) {
	r.q.mu.Lock()
	defer r.q.mu.Unlock()
	mayHaveRun := r.b.written && !refused(err)
	if mayHaveRun && r.q.program.writes {
		r.fail(unknown(err))
		return false
	}
	for _, i := range r.calls {
		r.b.calls[i].out = false
	}
	if Lasting(err) || time.Since(r.b.born) > retryFor {
		r.fail(err)
		return false
	}
	return true
}

func (r *request) fail(err error) {
	for _, i := range r.calls {
		r.b.calls[i].settled, r.b.calls[i].err = true, err
	}
}
