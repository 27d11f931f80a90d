package script

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"
)

const (
	// Redis has this long to answer a pipeline, and a second more for each slowestRate bytes.
	replyTimeout = 4 * time.Second
	slowestRate  = 1 << 20
)

var (
	errAbandoned = errors.New("every caller has left")
	errNoReply   = errors.New("no reply from Redis in time")
	errPanicked  = errors.New("the Redis client or one of its hooks panicked")
)

// A pipeline is the calls that go to a server in one write.
type pipeline struct {
	queue   *queue
	began   time.Time
	calls   []*call
	bytes   int
	alone   bool // it is one call, and nothing else is in flight
	overdue bool // guarded by the queue's mutex

	mu      sync.Mutex
	written bool // go-redis has begun to write it to a connection
	ended   bool // it will write nothing more
}

// board takes the calls whose callers are still there.
func (p *pipeline) board(calls []*call) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.calls = make([]*call, 0, len(calls))
	for _, c := range calls {
		if c.began.IsZero() {
			c.began = p.began
		}
		if c.pipeline.Store(p); !c.dropIfLeft() {
			p.calls = append(p.calls, c)
		}
	}
}

func (p *pipeline) timeout() time.Duration {
	return replyTimeout + time.Duration(p.bytes/slowestRate)*time.Second
}

func (p *pipeline) hasCallers() bool {
	return slices.ContainsFunc(p.calls, func(c *call) bool { return !c.left.Load() })
}

// beginWrite is called as go-redis writes a command, and can still prevent it.
func (p *pipeline) beginWrite() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.ended || !p.written && !p.hasCallers() {
		return errAbandoned
	}
	p.written = true
	return nil
}

// end goes before any call is settled. It reports whether the pipeline was written.
func (p *pipeline) end() (written bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.ended = true
	return p.written
}

// mayBeSent tells a caller who has left whether the call may run.
func (p *pipeline) mayBeSent() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.written || !p.ended && p.hasCallers()
}

// run sends the pipeline and settles its calls. It reports whether its goroutine
// is to take the next one.
func (p *pipeline) run() (isSender bool) {
	returned := false
	defer func() {
		// No caller's recover covers this goroutine, and a hook can also end it.
		if !returned {
			p.abort(fmt.Errorf("%w: %v\n%s", errPanicked, recover(), debug.Stack()))
		}
	}()
	requests, err := p.exchange()
	returned = true
	if err != nil {
		p.abort(err)
		return false
	}
	removed, isSender := p.queue.remove(p, true)
	p.end()
	for i := 0; removed && i < len(requests); i++ {
		requests[i].settle()
	}
	return isSender
}

// exchange returns the requests with their replies, or why it has sent none.
func (p *pipeline) exchange() ([]*request, error) {
	if len(p.calls) == 0 {
		return nil, errAbandoned
	}
	server, requests := p.queue.server, merge(p.calls)
	// Tracing hooks see the values of the first caller's context.
	rdb, ctx, cancel := server.client.bounded(context.WithoutCancel(p.calls[0].ctx), p.timeout())
	defer cancel()
	if err := server.checkRoutes(ctx, requests); err != nil {
		return nil, err
	}
	commands := make([]redis.Cmder, 0, 2*len(requests))
	for _, r := range requests {
		first := len(commands)
		commands = r.encode(ctx, commands)
		r.pipeline, r.commands = p, commands[first:]
	}
	if server.send(ctx, rdb, commands) {
		p.queue.observe(p)
	}
	return requests, nil
}

// abort settles the calls of a pipeline that will get no reply.
func (p *pipeline) abort(cause error) {
	if removed, _ := p.queue.remove(p, false); !removed {
		return
	}
	written := p.end()
	for _, c := range p.calls {
		c.wasAborted = true
		switch {
		case errors.Is(cause, errRerouted):
			c.enqueue()
		case written && c.target.program.writes:
			c.fail(unknown(cause))
		case errors.Is(cause, errNoReply) && !c.target.program.writes:
			// The replies may be larger than they were taken for.
			c.replyBytes = max(c.replyBytes, largeCall)
			c.retry(cause)
		default:
			c.retry(cause)
		}
	}
}
