package queue

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/redkit/redkit/internal/script"
	"github.com/redkit/redkit/keys"
)

var (
	configure = script.Write("", lua("configure"), (*script.Reply).None)
	running   = script.Write("queue: WaitIdle", lua("running"), (*script.Reply).Int)
	clearJobs = script.Write("queue: DeleteJobs", lua("clear"), readCleared)
	interrupt = script.Write("queue: DeleteJobs", lua("interrupt"), readInterrupted)
	sweep     = script.Write("queue: DeleteJobs", lua("sweep"), (*script.Reply).Bool)
)

// A scope is what a setting applies to: a tenant, or the whole queue.
type scope struct {
	q      *Queue
	tenant script.Arg // escaped, or empty for the whole queue
	route  string     // "" for all shards
}

func (s scope) shards(do func(shard int) error) error {
	if s.route != "" {
		return do(s.q.shardOf(s.route))
	}
	return errors.Join(s.q.everyShard(do)...)
}

func (s scope) set(ctx context.Context, op, word string, value script.Arg) error {
	return s.shards(func(shard int) error {
		_, err := on(ctx, s.q, shard, configure.Named("queue: "+op), s.tenant, script.Raw(word), value)
		return err
	})
}

func (s scope) waitIdle(ctx context.Context) error {
	return s.shards(func(shard int) error {
		for pause := 5 * time.Millisecond; ; pause = min(2*pause, 250*time.Millisecond) {
			if n, err := on(ctx, s.q, shard, running, s.tenant); err != nil || n <= 0 {
				return err
			}
			if !sleep(pause, ctx.Done()) {
				return fmt.Errorf("queue: WaitIdle: %w", ctx.Err())
			}
		}
	})
}

// Pause stops all jobs from starting, until Resume. Running jobs go on, and new
// ones are still accepted.
func (q *Queue) Pause(ctx context.Context) error {
	return scope{q: q}.set(ctx, "Pause", "paused", script.Int(1))
}

// Resume ends the pause of the queue. Tenants that are paused stay so.
func (q *Queue) Resume(ctx context.Context) error {
	return scope{q: q}.set(ctx, "Resume", "paused", script.Int(0))
}

// WaitIdle returns once no job is running. Call Pause first to keep it so.
func (q *Queue) WaitIdle(ctx context.Context) error { return scope{q: q}.waitIdle(ctx) }

// A Tenant controls the jobs of one tenant. Tenants need no registration: one
// appears with its first job or setting, and disappears with its last.
type Tenant struct{ scope scope }

// Tenant returns the controls of a tenant, or for "" of the jobs that have none.
func (q *Queue) Tenant(id string) Tenant {
	return Tenant{scope{q, script.Text("tenant", id, script.MaxID).Map(keys.Escape), id}}
}

// Pause stops the tenant's jobs from starting until Resume, even if it has none
// now. Running jobs go on, and new ones are still accepted.
func (t Tenant) Pause(ctx context.Context) error {
	return t.scope.set(ctx, "Pause", "paused", script.Int(1))
}

// Resume ends the tenant's pause.
func (t Tenant) Resume(ctx context.Context) error {
	return t.scope.set(ctx, "Resume", "paused", script.Int(0))
}

// WaitIdle returns once none of the tenant's jobs is running. Call Pause first to
// keep it so.
func (t Tenant) WaitIdle(ctx context.Context) error { return t.scope.waitIdle(ctx) }

// SetWeight lets the tenant start n jobs in each turn, up to 1,000. The default is 1.
func (t Tenant) SetWeight(ctx context.Context, n int) error {
	value := script.Range("the weight", n, 1, 1000)
	if n == 1 {
		value = script.Int(0)
	}
	return t.scope.set(ctx, "SetWeight", "weight", value)
}

// SetCap limits the tenant to n running jobs over all workers. The default, 0, is
// no limit. On a queue with shards, the jobs that have no tenant cannot be capped.
func (t Tenant) SetCap(ctx context.Context, n int) error {
	value := script.Range("the cap", n, 0, 1_000_000)
	if n > 0 && t.scope.route == "" && len(t.scope.q.shards) > 1 {
		value = script.Invalid("jobs with no tenant are spread over the shards, so no cap can hold for them")
	}
	return t.scope.set(ctx, "SetCap", "cap", value)
}

type cleared struct {
	jobs    int
	workers []string
}

func readCleared(r *script.Reply) cleared {
	jobs, workers := r.Int(), r.List()
	return cleared{jobs, script.All((*script.Reply).Text)(&workers)}
}

// DeleteJobs deletes the tenant's waiting and dead jobs, cancels its running ones,
// and returns how many there were. Its settings stay.
//
// The jobs are hidden in one step and deleted in small ones. If the call fails
// between the two, workers finish the deleting.
func (t Tenant) DeleteJobs(ctx context.Context) (int, error) {
	var total atomic.Int64
	err := t.scope.shards(func(shard int) error {
		// A job that stops running before it is cancelled may be waiting again, so
		// the steps repeat while any are running.
		for range 3 {
			n, busy, err := t.deleteOnce(ctx, shard)
			if total.Add(int64(n)); err != nil {
				return err
			}
			if !busy {
				break
			}
		}
		for {
			if more, err := on(ctx, t.scope.q, shard, sweep); err != nil || !more {
				return err
			}
		}
	})
	return int(total.Load()), err
}

func (t Tenant) deleteOnce(ctx context.Context, shard int) (jobs int, busy bool, err error) {
	q, tenant := t.scope.q, t.scope.tenant
	got, err := on(ctx, q, shard, clearJobs, tenant, script.Raw(rand.Text()))
	if err != nil {
		return 0, false, err
	}
	for _, worker := range got.workers {
		for step := (interrupted{more: true}); step.more; got.jobs += step.jobs {
			if step, err = on(ctx, q, shard, interrupt, script.Raw(worker), tenant); err != nil {
				return got.jobs, true, err
			}
		}
	}
	return got.jobs, len(got.workers) > 0, nil
}

type interrupted struct {
	jobs int
	more bool
}

func readInterrupted(r *script.Reply) interrupted { return interrupted{r.Int(), r.Bool()} }
