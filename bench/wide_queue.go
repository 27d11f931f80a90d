package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"time"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/propagation"

	"github.com/redkit/redkit/queue"
	"github.com/redkit/redkit/queue/dashboard"
	"github.com/redkit/redkit/queue/queueotel"
)

// The plain queue has a hash of jobs, a list of ready ids and one of dead ids for
// each tenant, and a sorted set of the tenants by their ready jobs.
const (
	plainStoreJob    = "HSET {p}:jobs $key $tenant:$body"
	plainMakeReady   = "LPUSH {p}:ready:$tenant $key; ZINCRBY {p}:sizes 1 $tenant"
	plainAddJob      = plainStoreJob + "; " + plainMakeReady
	plainEnqueue     = "MULTI " + plainAddJob
	plainGetJob      = "HGET {p}:jobs $key"
	plainGetJobs     = "HMGET {p}:jobs $reply"
	plainStats       = "HLEN {p}:jobs; ZCARD {p}:later; LLEN {p}:running; HGETALL {p}:counts"
	plainTenantStats = "LLEN {p}:ready:$tenant; LLEN {p}:dead:$tenant; HMGET {p}:settings $tenant"
)

// A queuePair is a queue beside a plain one. An item's group is its tenant.
type queuePair struct {
	*wideData
	q, traced *queue.Queue // the same jobs, without and with OpenTelemetry's default providers
	telemetry *queueotel.Telemetry
	dashboard http.Handler
	args      []byte
	added     []queue.Enqueued // by the last call of add
}

func newQueuePair(d *wideData, name string) *queuePair {
	b := &queuePair{wideData: d, args: []byte(d.body), telemetry: must(queueotel.New(nil))}
	b.q = must(queue.New(d.rdb, name, nil))
	b.traced = must(queue.New(d.rdb, name, &queue.Options{OnEnqueue: b.telemetry.OnEnqueue}))
	b.dashboard = must(dashboard.New(func(*http.Request) bool { return true }, nil, b.q))
	return b
}

func (b *queuePair) of(x *turn) queue.Tenant { return b.q.Tenant(x.group) }

// job is the id of the turn's job, and is also $job.
func (b *queuePair) job(x *turn) string { return b.added[x.i].ID }

func (b *queuePair) enqueueAll(ctx context.Context, n int, tenant func(i int) string) ([]queue.Enqueued, error) {
	drafts := make([]queue.Draft[[]byte], n)
	for i := range drafts {
		drafts[i] = queue.Draft[[]byte]{Args: b.args, Options: []queue.EnqueueOption{queue.ForTenant(tenant(i))}}
	}
	return jobKind.EnqueueAll(ctx, b.q, drafts)
}

// add enqueues a job for each of the first n items.
func (b *queuePair) add(ctx context.Context, n int, tenant func(i int) string) (err error) {
	b.added, err = b.enqueueAll(ctx, n, tenant)
	return err
}

// enqueue makes the new job's id the turn's key, for a next step to act on.
func (b *queuePair) enqueue(q *queue.Queue, opts ...queue.EnqueueOption) op {
	return func(x *turn) error {
		job, err := jobKind.Enqueue(x, q, b.args, append([]queue.EnqueueOption{queue.ForTenant(x.group)}, opts...)...)
		x.key = job.ID
		return err
	}
}

// press presses a button of the dashboard.
func (b *queuePair) press(action string) op {
	return b.request(b.dashboard, http.MethodPost, "/?queue=bench&confirmed=yes&do="+action, http.StatusSeeOther)
}

// inSpan is the plain side's tracing.
func inSpan(do op) op {
	return func(x *turn) error {
		ctx, span := otel.Tracer("plain").Start(x.Context, "job")
		defer span.End()
		propagation.TraceContext{}.Inject(ctx, propagation.MapCarrier{})
		x.Context = ctx
		return do(x)
	}
}

// plainHeads reads the next job's id for each of n tenants, or of all for 0. Ids can carry their time.
func (b *queuePair) plainHeads(n int) op {
	return b.plain(fmt.Sprintf("ZRANGE {p}:sizes 0 %d", n-1), "EACH $reply LINDEX {p}:ready:$each -1")
}

// plainList reads n ready jobs, of as many tenants as that takes.
func (b *queuePair) plainList(n int) op {
	switch each := b.items / b.groups; {
	case each == 1:
		return steps(b.plainHeads(n), b.plain(plainGetJobs))
	case each < n:
		return b.plain(fmt.Sprintf("LRANGE {p}:ready:user-0 0 -1; LRANGE {p}:ready:user-1 %d -1", each-n), plainGetJobs)
	}
	return b.plain(fmt.Sprintf("LRANGE {p}:ready:user-0 %d -1", -n), plainGetJobs)
}

// plainLargest reads the counters of the n largest tenants.
func (b *queuePair) plainLargest(n int) op {
	return b.plain(fmt.Sprintf("ZREVRANGE {p}:sizes 0 %d", n-1),
		"EACH $reply LLEN {p}:ready:$each; EACH $reply LLEN {p}:dead:$each; HMGET {p}:settings $reply")
}

func wideQueue(d *wideData) (task, []wideCall) {
	b := newQueuePair(d, "bench")
	q := b.q
	d.vars["job"] = b.job
	load := func(ctx context.Context, _, n int) error { return b.add(ctx, n, d.groupOf) }
	waiting := func(x *turn) error {
		all, err := d.rdb.HGetAll(x, "{p}:jobs").Result()
		return nonEmpty(slices.Sorted(maps.Keys(all)), err)
	}
	return fillBoth(d.items, load, d.stock(plainAddJob)), slices.Concat(b.pages(), []wideCall{
		{"Get", bySize | byTenant | byKey | byBody, func(x *turn) error { return errOf(q.Get(x, b.job(x))) }, d.plain(plainGetJob)},
		{"List", bySize | byTenant | byBody, func(x *turn) error { return nonEmptyPage(q.List(x, queue.Ready, "", widePage)) }, b.plainList(widePage)},
		{"Tenant.List", bySize | byTenant | byKey | byBody, func(x *turn) error { return nonEmptyPage(b.of(x).List(x, queue.Ready, "", widePage)) },
			d.plain("LRANGE {p}:ready:$tenant -10 -1", plainGetJobs)},
		{"Stats", bySize | byTenant, noArgs(q.Stats), d.plain(plainStats)},
		{"Tenant.Stats", bySize | byTenant | byKey, func(x *turn) error { return errOf(b.of(x).Stats(x)) }, d.plain(plainTenantStats)},
		{"Tenants", bySize | byTenant, onePage(q.Tenants), b.plainLargest(widePage)},
		{"OldestReady", bySize | byTenant, noArgs(q.OldestReady), b.plainHeads(0)},
		{"Waiting,1000", 0, func(x *turn) error { return nonEmpty(jobKind.Waiting(x, q)) }, waiting},
		{"WaitIdle", bySize | byTenant, func(x *turn) error { return q.WaitIdle(x) }, d.plain("LLEN {p}:running")},
		{"Tenant.WaitIdle", bySize | byTenant, func(x *turn) error { return b.of(x).WaitIdle(x) }, d.plain("LLEN {p}:running:$tenant")},
	}, b.writes(), b.runs())
}

// writes change settings, and add jobs.
func (b *queuePair) writes() []wideCall {
	q := b.q
	enqueue, schedule := b.enqueue(q), b.enqueue(q, queue.After(time.Hour))
	enqueuePage := func(x *turn) error {
		return nonEmpty(b.enqueueAll(x, widePage, func(i int) string { return b.groupOf(x.i + i) }))
	}

	set, unset := b.plain("HSET {p}:settings $tenant 2"), b.plain("HDEL {p}:settings $tenant")
	add, addLater := b.plain(plainEnqueue), b.plain("MULTI "+plainStoreJob+"; ZADD {p}:later $now $key")
	addPage := b.plain("MULTI EACH $groups HSET {p}:jobs $key:$each $each:$body; " +
		"EACH $groups LPUSH {p}:ready:$each $key:$each; EACH $groups ZINCRBY {p}:sizes 1 $each")
	cancel := b.plain(plainGetJob, "MULTI HDEL {p}:jobs $key; LREM {p}:ready:$tenant 1 $key; ZINCRBY {p}:sizes -1 $tenant")
	runNow := b.plain(plainGetJob, "MULTI ZREM {p}:later $key; "+plainMakeReady)

	return []wideCall{
		{"Pause+Resume", byTenant, func(x *turn) error { return errors.Join(q.Pause(x), q.Resume(x)) }, steps(set, unset)},
		{"Dashboard,pause+resume", 0, steps(b.press("pause"), b.press("resume")), steps(redirected(set), redirected(unset))},
		{"Tenant.Pause+Resume", bySize | byTenant | byKey, func(x *turn) error { return errors.Join(b.of(x).Pause(x), b.of(x).Resume(x)) }, steps(set, unset)},
		{"Tenant.SetCap", byTenant, func(x *turn) error { return b.of(x).SetCap(x, 100) }, set},
		{"Tenant.SetWeight", byTenant, func(x *turn) error { return b.of(x).SetWeight(x, 2) }, set},
		{"Enqueue+Cancel", bySize | byTenant | byKey | byBody | newKey, steps(enqueue, func(x *turn) error { return q.Cancel(x, x.key) }), steps(add, cancel)},
		{"Enqueue+Dashboard,cancel", newKey, steps(enqueue, b.press("cancel&job=$key")), steps(add, redirected(cancel))},
		{"Enqueue+DeleteJobs", bySize | byTenant | newKey | newGroup, steps(enqueue, func(x *turn) error { return exactly(1)(b.of(x).DeleteJobs(x)) }),
			steps(add, b.plainDeleteAll("{p}:ready:$tenant"))},
		{"Enqueue+RunNow", bySize | byTenant | newKey, steps(schedule, func(x *turn) error { return q.RunNow(x, x.key) }), steps(addLater, runNow)},
		{"Enqueue+Dashboard,run", newKey, steps(schedule, b.press("run&job=$key")), steps(addLater, redirected(runNow))},
		{"Enqueue", bySize | byTenant | byKey | byBody | newKey, enqueue, add},
		{"Enqueue,otel", newKey, b.enqueue(b.traced), inSpan(add)},
		{"EnqueueAll", bySize | byTenant | byBody | newKey, enqueuePage, addPage},
	}
}

// plainDeleteAll deletes the jobs in one of a tenant's lists.
func (b *queuePair) plainDeleteAll(list string) op {
	return b.plain("LRANGE "+list+" 0 -1", "MULTI DEL "+list+"; HDEL {p}:jobs $reply; ZREM {p}:sizes $tenant")
}
