package queue

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/redkit/redkit/internal/script"
)

var tick = script.Write("periodic job", lua("tick"), readTicked)

type ticked struct {
	stored time.Time
	added  bool
}

func readTicked(r *script.Reply) ticked { return ticked{r.Time(), r.Bool()} }

func (t ticked) result(id script.Arg, err error) Enqueued {
	if err != nil {
		return Enqueued{}
	}
	// The job of a tick that another replica fired first has no id here.
	return Enqueued{Duplicate: !t.added}.or(id)
}

// An entry is a periodic job that a worker has registered.
type entry struct {
	key, name    string
	kind, tenant string
	shard        int
	schedule     Schedule
	draft        func(ctx context.Context, tick time.Time) (draft, func(Enqueued, error))
}

// Repeat makes w add a job of this kind at each tick of s while it runs, and for
// a tick that is due when it starts to drain. The kind, the tenant and name
// identify the entry.
//
// Any number of processes may register an entry, and each tick makes one job,
// whose ScheduledAt is the tick. Ticks count from when a worker first ran with the
// entry. After an outage, the latest missed tick makes a job and the others do
// not. Only a process that has the entry fires it, so removing the call is all it
// takes to end it.
func (k Kind[T]) Repeat(w *Worker, name string, s Schedule, args T, opts ...EnqueueOption) error {
	t, payload := k.defaults.with(opts), encode(args, w.q.maxPayload)
	e := &entry{key: k.hash('p', t.tenant, name), name: name, kind: k.name, tenant: t.tenant, schedule: s, shard: w.q.shardOf(cmp.Or(t.tenant, t.unique, name))}
	e.draft = func(ctx context.Context, tick time.Time) (draft, func(Enqueued, error)) {
		announced, report := t, (func(Enqueued, error))(nil)
		if w.q.onEnqueue != nil {
			w.guarded("OnEnqueue", func() { announced, report = k.announce(ctx, w.q, t) })
		}
		announced.at = script.Time("", tick).Value()
		return k.draft(w.q, payload, announced), report
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	err := script.Check("queue: Repeat", script.Filled("name", name, script.MaxName), s.check, k.draft(w.q, payload, t).body,
		script.Require(s.next != nil, "the Schedule is the zero value"),
		script.Require(t.replicas == 0, "a tick has no caller to wait for replicas; pass WaitForReplicas(0) if the kind has that option"),
		script.Require(t.once == "", "an IdempotencyKey would make later ticks duplicates"),
		script.Require(!slices.ContainsFunc(w.entries, func(other *entry) bool { return other.key == e.key }),
			"the worker already has an entry of this kind, tenant and name"))
	if err == nil {
		w.entries = append(slices.Clone(w.entries), e)
	}
	return err
}

// tick fires the shard's entries that are due at now. It returns the shorter of
// wait, which is negative for none, and the time until it is needed again.
func (s *session) tick(ctx context.Context, now time.Time, wait time.Duration) time.Duration {
	s.Worker.mu.RLock()
	entries := s.entries
	s.Worker.mu.RUnlock()
	for _, e := range entries {
		// A drain fires each entry once, or jobs that outlast their period would keep it going.
		next, fired := s.ticks[e]
		if e.shard != s.shard || fired && s.draining {
			continue
		}
		until := next.Sub(now)
		if until <= 0 {
			// A job may be ready now. After a failure, the next poll tries again.
			until = 0
			if err := s.fire(ctx, e, now); err != nil {
				s.opts.Logger.Warn("queue: a periodic job is late", "name", e.name, "error", err)
				continue
			}
		}
		if wait < 0 || until < wait {
			wait = until
		}
	}
	return wait
}

// fire makes the job of the latest tick that is due, and notes the next tick.
func (s *session) fire(ctx context.Context, e *entry, now time.Time) error {
	none := script.Arg{}
	pending, known := s.ticks[e]
	if !known {
		// The stored tick is past if it was missed. It may be another schedule's.
		got, err := s.callTick(ctx, e, none, none, draft{}.admitArgs(none))
		if err != nil {
			return err
		}
		if pending = e.schedule.next(now); got.stored.UnixMicro() > 0 && !got.stored.After(now) {
			pending = e.schedule.next(got.stored.Add(-time.Microsecond))
		}
	}
	at, id, d := none, none, draft{}
	var report func(Enqueued, error)
	if !pending.After(now) {
		latest := e.schedule.latest(pending, now)
		d, report = e.draft(ctx, latest)
		at, id, pending = script.Time("", latest), d.id(s.shard), e.schedule.next(latest)
	}
	got, err := s.callTick(ctx, e, script.Time("", pending), at, d.admitArgs(id))
	if report != nil {
		s.guarded("OnEnqueue", func() { report(got.result(id, err), err) })
	}
	if err == nil {
		s.ticks[e] = pending
		s.recheck.Store(true) // so that the next call describes the entry
	}
	return err
}

func (s *session) callTick(ctx context.Context, e *entry, next, at script.Arg, job []script.Arg) (ticked, error) {
	return on(ctx, s.q, s.shard, tick, append([]script.Arg{script.Raw(e.key), next, at}, job...)...)
}
