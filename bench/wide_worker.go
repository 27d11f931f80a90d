package main

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync/atomic"
	"time"

	"github.com/redkit/redkit/queue"
)

// worker returns a worker that runs so many jobs at once.
func (b *queuePair) worker(handlers int, traced bool, handle func() error) *queue.Worker {
	o := &queue.WorkerOptions{Concurrency: handlers, Logger: slog.New(slog.DiscardHandler)}
	if traced {
		o = b.telemetry.Worker(b.q, o)
	}
	w := must(queue.NewWorker(b.q, o))
	jobKind.Handle(w, func(context.Context, *queue.Job[[]byte]) error { return handle() })
	return w
}

// backlog is 1,000 more ready jobs, for one call.
func (b *queuePair) backlog() supply {
	own := func(ctx context.Context) error { return errOf(b.enqueueAll(ctx, wideItems, b.groupOf)) }
	return supply{1, own, b.stock(plainAddJob, func(x *turn) { x.key = b.freshKey() }).of(0, wideItems)}
}

// plainWork runs the next job of the turn's tenant.
func (b *queuePair) plainWork() op {
	keepID := func(x *turn) error {
		x.key = x.reply[0]
		return nil
	}
	return steps(b.plain("LMOVE {p}:ready:$tenant {p}:running RIGHT LEFT"), keepID,
		b.plain(plainGetJob, "MULTI LREM {p}:running 1 $key; HDEL {p}:jobs $key; ZINCRBY {p}:sizes -1 $tenant; HINCRBY {p}:counts done 1"))
}

// times runs do for each of the first n items.
func (d *wideData) times(n, callers int, do op) op {
	return func(x *turn) error { return d.forItems(x, n, callers, do) }
}

// runs start a worker on a queue that has jobs, and stop it after 1,000.
func (b *queuePair) runs() []wideCall {
	run := func(traced bool) op {
		return func(x *turn) error {
			ctx, stop := context.WithTimeout(x, time.Minute)
			defer stop()
			var done atomic.Int64
			err := b.worker(b.callers, traced, func() error {
				if done.Add(1) == wideItems {
					stop()
				}
				return nil
			}).Run(ctx)
			return cmp.Or(err, expect("finished jobs", min(int(done.Load()), wideItems), wideItems))
		}
	}
	return b.usingUp(b.backlog(), []wideCall{
		{"Run,1000", bySize | byTenant | byBody, run(false), b.times(wideItems, b.callers, b.plainWork())},
		{"Run,1000,otel", 0, run(true), b.times(wideItems, b.callers, inSpan(b.plainWork()))},
	})
}

// wideDead has a queue whose jobs are all dead. Each action gets new dead jobs of
// further tenants, the victims.
func wideDead(d *wideData) (task, []wideCall) {
	const victims, victimJobs = 64, 64 * widePage
	b := newQueuePair(d, "bench")
	q := b.q
	d.vars["job"] = b.job
	victim := func(i int) string { return "victim-" + names[i%victims] }
	toVictim := func(x *turn) { x.group = victim(x.i) }
	// ofVictims makes the turn's tenant a victim, on both sides.
	ofVictims := func(calls []wideCall) []wideCall {
		choose := func(x *turn) error {
			toVictim(x)
			return nil
		}
		for i, call := range calls {
			calls[i].own, calls[i].plain = steps(choose, call.own), steps(choose, call.plain)
		}
		return calls
	}

	kill := func(ctx context.Context, n int, tenant func(int) string) error {
		err := b.add(ctx, n, tenant)
		report, errDrain := b.worker(wideFillers, false, func() error { return queue.Permanent(errors.New("refused")) }).Drain(ctx)
		return cmp.Or(err, errDrain, expect("dead jobs", report.Dead, n))
	}
	load := func(ctx context.Context, _, n int) error { return kill(ctx, n, d.groupOf) }
	drain := func(x *turn) error {
		report, err := b.worker(d.callers, false, func() error { return nil }).Drain(x)
		return exactly(wideItems)(report.Done, err)
	}
	newVictims := inOrder(
		d.oneByOne(func(x *turn) error { return errOf(q.Tenant(victim(x.i)).DeleteJobs(x)) }).of(0, victims),
		func(ctx context.Context) error { return kill(ctx, victimJobs, victim) })
	// Before an action on the whole queue, the victims' are its only dead jobs.
	onlyVictims := inOrder(func(ctx context.Context) error { return errOf(q.DeleteDead(ctx)) }, newVictims)

	const bury = plainStoreJob + "; LPUSH {p}:dead:$tenant $key"
	plainVictims := inOrder(d.stock("DEL {p}:ready:$tenant {p}:dead:$tenant", toVictim).of(0, victims), d.stock(bury, toVictim).of(0, victimJobs))
	retry := d.plain(plainGetJob, "MULTI LREM {p}:dead:$tenant -1 $key; "+plainMakeReady)
	remove := d.plain(plainGetJob, "MULTI LREM {p}:dead:$tenant -1 $key; HDEL {p}:jobs $key")
	retryAll := d.plain("LRANGE {p}:dead:$tenant 0 -1", "MULTI DEL {p}:dead:$tenant; LPUSH {p}:ready:$tenant $reply; ZINCRBY {p}:sizes 10 $tenant")
	removeAll := b.plainDeleteAll("{p}:dead:$tenant")
	everyVictim := func(do op) op {
		return d.times(victims, victims, func(x *turn) error {
			toVictim(x)
			return do(x)
		})
	}

	return fillBoth(d.items, load, d.stock(bury, func(x *turn) { x.key = "old-" + x.key })), slices.Concat([]wideCall{
		{"List,dead", bySize, func(x *turn) error { return nonEmptyPage(q.List(x, queue.Dead, "", widePage)) },
			d.plain("LRANGE {p}:dead:user-0 -10 -1", plainGetJobs)},
	}, d.usingUp(b.backlog(), []wideCall{
		{"Drain,1000", bySize | byTenant, drain, d.times(wideItems, d.callers, b.plainWork())},
	}), d.usingUp(supply{victimJobs, newVictims, plainVictims}, ofVictims([]wideCall{
		{"Retry", bySize | byTenant, func(x *turn) error { return q.Retry(x, b.job(x)) }, retry},
		{"Delete", bySize | byTenant, func(x *turn) error { return q.Delete(x, b.job(x)) }, remove},
		{"Dashboard,retry", 0, b.press("retry&job=$job"), redirected(retry)},
		{"Dashboard,delete", 0, b.press("delete&job=$job"), redirected(remove)},
	})), d.usingUp(supply{victims, newVictims, plainVictims}, ofVictims([]wideCall{
		{"Tenant.RetryDead", bySize | byTenant, func(x *turn) error { return exactly(widePage)(b.of(x).RetryDead(x)) }, retryAll},
		{"Tenant.DeleteDead", bySize | byTenant, func(x *turn) error { return exactly(widePage)(b.of(x).DeleteDead(x)) }, removeAll},
		{"Dashboard,retry-dead", 0, b.press("retry-dead&tenant=$tenant"), redirected(retryAll)},
		{"Dashboard,delete-dead", 0, b.press("delete-dead&tenant=$tenant"), redirected(removeAll)},
	})), d.usingUp(supply{1, onlyVictims, plainVictims}, []wideCall{
		{"RetryDead,640", singly, func(x *turn) error { return exactly(victimJobs)(q.RetryDead(x)) }, everyVictim(retryAll)},
		{"DeleteDead,640", singly, func(x *turn) error { return exactly(victimJobs)(q.DeleteDead(x)) }, everyVictim(removeAll)},
	}))
}

// repeating returns a worker with a page of periodic jobs.
func (b *queuePair) repeating(every time.Duration) *queue.Worker {
	w := b.worker(widePage, false, func() error { return nil })
	for _, name := range names[:widePage] {
		w = must(w, jobKind.Repeat(w, name, queue.Every(every), b.args))
	}
	return w
}

// wideWorkers has a live worker, with a page of periodic jobs.
func wideWorkers(d *wideData) (task, []wideCall) {
	const tick = 20 * time.Millisecond
	b := newQueuePair(d, "bench")
	live := b.repeating(1000 * time.Hour)
	start := func(ctx context.Context) (err error) {
		d.background.Go(func() { _ = live.Run(ctx) })
		for entries := []queue.PeriodicInfo(nil); err == nil && len(entries) < widePage; {
			entries, err = b.q.Periodic(ctx)
		}
		return err
	}
	// The ticks have a queue to themselves, so that the live worker does not take their jobs.
	ticking := newQueuePair(d, "ticks").repeating(tick)
	catchUp := func(ctx context.Context) error { return errOf(ticking.Drain(ctx)) }
	nextTick := func(ctx context.Context) error { return pause(ctx, tick) }
	drain := func(x *turn) error {
		report, err := ticking.Drain(x)
		return exactly(widePage)(min(report.Done, widePage), err)
	}

	d.vars["worker"] = func(x *turn) string { return toJSON(queue.WorkerInfo{ID: x.user, Host: "host", Concurrency: widePage}) }
	d.vars["entry"] = func(x *turn) string {
		return toJSON(queue.PeriodicInfo{Kind: "bench", Name: x.user, Schedule: "every 1000h", Next: time.Now()})
	}
	put := d.stock("HSET {p}:periodic $i $entry; HSET {p}:workers 0 $worker")
	plainTick := d.prepared(newKey, steps(d.plain("SET {p}:tick:$key 1 NX EX 60", plainEnqueue), b.plainWork()))

	return inOrder(put.of(0, widePage), start), append([]wideCall{
		{"Workers", 0, func(x *turn) error { return nonEmpty(b.q.Workers(x)) }, decoded[queue.WorkerInfo](d.plain("HVALS {p}:workers"))},
		{"Periodic", 0, func(x *turn) error { return nonEmpty(b.q.Periodic(x)) }, decoded[queue.PeriodicInfo](d.plain("HVALS {p}:periodic"))},
	}, d.usingUp(supply{1, inOrder(catchUp, nextTick), nextTick}, []wideCall{
		{"Repeat+Drain,10", singly, drain, d.times(widePage, widePage, plainTick)},
	})...)
}
