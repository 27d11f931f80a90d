package main

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/redkit/redkit/queue"
)

// worker returns a worker that runs so many jobs at once.
func (b *queuePair) worker(handlers int, traced bool, handle func() error) (*queue.Worker, error) {
	o := &queue.WorkerOptions{Concurrency: handlers, Logger: slog.New(slog.DiscardHandler)}
	if traced {
		o = b.telemetry.Worker(b.q, o)
	}
	w, err := queue.NewWorker(b.q, o)
	if err == nil {
		jobKind.Handle(w, func(context.Context, *queue.Job[[]byte]) error { return handle() })
	}
	return w, err
}

// backlog is 1,000 more ready jobs, for one call.
func (b *queuePair) backlog() supply {
	return supply{1,
		func(ctx context.Context) error { return errOf(b.add(ctx, wideItems, b.tenant)) },
		func(ctx context.Context) error {
			return b.stock(ctx, 0, wideItems, func(ctx context.Context, p redis.Pipeliner, i int) { b.plain.put(ctx, p, b.tenant(i), b.fresh()) })
		}}
}

func (b *queuePair) plainDrain(x *turn) error {
	return forEach(x, wideItems, b.callers, func(x *turn) error { return b.plain.work(x, b.tenant(x.i)) })
}

// runs start a worker on a queue that has jobs, and stop it after 1,000.
func (b *queuePair) runs() []wideCall {
	run := func(x *turn, traced bool) error {
		ctx, stop := context.WithTimeout(x, time.Minute)
		defer stop()
		var done atomic.Int64
		w, err := b.worker(b.callers, traced, func() error {
			if done.Add(1) == wideItems {
				stop()
			}
			return nil
		})
		if err != nil {
			return err
		}
		return cmp.Or(w.Run(ctx), expect("finished jobs", min(int(done.Load()), wideItems), wideItems))
	}
	return b.usingUp(b.backlog(),
		wideCall{"Run,1000", bySize | byTenant | byBody, func(x *turn) error { return run(x, false) }, b.plainDrain},
		wideCall{"Run,1000,otel", 0,
			func(x *turn) error { return run(x, true) },
			func(x *turn) error {
				return forEach(x, wideItems, b.callers, func(x *turn) error {
					return inSpan(x, func(ctx context.Context) error { return b.plain.work(ctx, b.tenant(x.i)) })
				})
			}})
}

// wideDead has a queue whose jobs are all dead. Each action gets new dead jobs of further tenants.
func wideDead(d *wideData) (func(context.Context) error, []wideCall) {
	b := newQueuePair(d)
	q, plain := b.q, b.plain
	const doomed = 64 // tenants, each with a page of jobs
	victim := func(i int) string { return "victim-" + names[i%doomed] }
	drain := func(ctx context.Context, handlers int, result error) (queue.Report, error) {
		w, err := b.worker(handlers, false, func() error { return result })
		if err != nil {
			return queue.Report{}, err
		}
		return w.Drain(ctx)
	}
	var dead []queue.Enqueued
	kill := func(ctx context.Context, n int, tenant func(int) string) (err error) {
		dead, err = b.add(ctx, n, tenant)
		report, errDrain := drain(ctx, wideFillers, queue.Permanent(errors.New("refused")))
		return cmp.Or(err, errDrain, expect("dead jobs", report.Dead, n))
	}
	bury := func(tenant func(int) string, prefix string) putter {
		return func(ctx context.Context, p redis.Pipeliner, i int) {
			p.HSet(ctx, plainJobs, prefix+itemKey(i), tenant(i)+" "+d.body)
			p.LPush(ctx, plainList(queue.Dead, tenant(i)), prefix+itemKey(i))
		}
	}
	victims := func(calls int) supply {
		return supply{calls,
			func(ctx context.Context) error {
				return errors.Join(forEach(ctx, doomed, doomed, func(x *turn) error { return errOf(q.Tenant(victim(x.i)).DeleteJobs(x)) }), kill(ctx, doomed*widePage, victim))
			},
			func(ctx context.Context) error {
				return errors.Join(d.stock(ctx, 0, doomed, func(ctx context.Context, p redis.Pipeliner, i int) {
					p.Del(ctx, plainList(queue.Ready, victim(i)), plainList(queue.Dead, victim(i)))
				}), d.stock(ctx, 0, doomed*widePage, bury(victim, "")))
			}}
	}
	one := func(retry bool) func(*turn) error {
		return func(x *turn) error {
			return plain.change(x, x.key, func(p redis.Pipeliner, tenant string) {
				if p.LRem(x, plainList(queue.Dead, tenant), -1, x.key); retry {
					plain.ready(x, p, tenant, x.key)
				} else {
					p.HDel(x, plainJobs, x.key)
				}
			})
		}
	}
	ofTenant := func(retry bool) func(*turn) error {
		return func(x *turn) error { return plain.clear(x, queue.Dead, victim(x.i), retry) }
	}
	served := func(do func(*turn) error) func(*turn) error {
		return func(x *turn) error { return redirected(x, func() error { return do(x) }) }
	}
	// Before an action on the whole queue, the victims' are its only dead jobs.
	only := victims(1)
	refill := only.own
	only.own = func(ctx context.Context) error { return errors.Join(errOf(q.DeleteDead(ctx)), refill(ctx)) }
	load := func(ctx context.Context, _, n int) error { return kill(ctx, n, b.tenant) }
	return d.fillBoth(d.items, load, bury(b.tenant, "old-")), slices.Concat(
		[]wideCall{{"List,dead", bySize,
			func(x *turn) error { return nonEmptyPage(q.List(x, queue.Dead, "", widePage)) },
			func(x *turn) error { return nonEmpty(plain.list(x, queue.Dead, b.tenant(0), widePage)) }}},
		d.usingUp(b.backlog(), wideCall{"Drain,1000", bySize | byTenant,
			func(x *turn) error {
				report, err := drain(x, d.callers, nil)
				return exactly(wideItems)(report.Done, err)
			},
			b.plainDrain}),
		d.usingUp(victims(doomed*widePage),
			wideCall{"Retry", bySize | byTenant, func(x *turn) error { return q.Retry(x, dead[x.i].ID) }, one(true)},
			wideCall{"Delete", bySize | byTenant, func(x *turn) error { return q.Delete(x, dead[x.i].ID) }, one(false)},
			wideCall{"Dashboard,retry", 0, func(x *turn) error { return b.post(x, "retry&job="+dead[x.i].ID) }, served(one(true))},
			wideCall{"Dashboard,delete", 0, func(x *turn) error { return b.post(x, "delete&job="+dead[x.i].ID) }, served(one(false))}),
		d.usingUp(victims(doomed),
			wideCall{"Tenant.RetryDead", bySize | byTenant, func(x *turn) error { return exactly(widePage)(q.Tenant(victim(x.i)).RetryDead(x)) }, ofTenant(true)},
			wideCall{"Tenant.DeleteDead", bySize | byTenant, func(x *turn) error { return exactly(widePage)(q.Tenant(victim(x.i)).DeleteDead(x)) }, ofTenant(false)},
			wideCall{"Dashboard,retry-dead", 0, func(x *turn) error { return b.post(x, "retry-dead&tenant="+victim(x.i)) }, served(ofTenant(true))},
			wideCall{"Dashboard,delete-dead", 0, func(x *turn) error { return b.post(x, "delete-dead&tenant="+victim(x.i)) }, served(ofTenant(false))}),
		d.usingUp(only,
			wideCall{"RetryDead,640", singly,
				func(x *turn) error { return exactly(doomed * widePage)(q.RetryDead(x)) },
				func(x *turn) error { return forEach(x, doomed, doomed, ofTenant(true)) }},
			wideCall{"DeleteDead,640", singly,
				func(x *turn) error { return exactly(doomed * widePage)(q.DeleteDead(x)) },
				func(x *turn) error { return forEach(x, doomed, doomed, ofTenant(false)) }}))
}

// wideWorkers has a live worker, with a page of periodic jobs.
func wideWorkers(d *wideData) (func(context.Context) error, []wideCall) {
	b := newQueuePair(d)
	repeating := func(b *queuePair, every time.Duration) *queue.Worker {
		w, err := b.worker(widePage, false, func() error { return nil })
		for i := 0; i < widePage && err == nil; i++ {
			err = jobKind.Repeat(w, names[i], queue.Every(every), b.args)
		}
		d.err = errors.Join(d.err, err)
		return w
	}
	// The ticks have a queue to themselves, so that the live worker does not take their jobs.
	const tick = 20 * time.Millisecond
	other := *b
	if other.q, d.err = queue.New(d.rdb, "ticks", nil); d.err != nil {
		return nil, nil
	}
	live, ticking := repeating(b, 1000*time.Hour), repeating(&other, tick)
	fill := func(ctx context.Context) error {
		d.background.Go(func() { _ = live.Run(ctx) })
		err := d.stock(ctx, 0, widePage, func(ctx context.Context, p redis.Pipeliner, i int) {
			p.HSet(ctx, plainPeriodic, i, toJSON(queue.PeriodicInfo{Kind: "bench", Name: names[i], Schedule: "every 1000h", Next: time.Now()}))
			p.HSet(ctx, plainWorkers, 0, toJSON(queue.WorkerInfo{ID: names[0], Host: "host", Concurrency: widePage}))
		})
		for entries := []queue.PeriodicInfo(nil); err == nil && len(entries) < widePage; {
			entries, err = b.q.Periodic(ctx)
		}
		return err
	}
	due := supply{1,
		func(ctx context.Context) error { return errors.Join(errOf(ticking.Drain(ctx)), pause(ctx, tick)) },
		func(ctx context.Context) error { return pause(ctx, tick) }}
	return fill, append([]wideCall{
		{"Workers", 0,
			func(x *turn) error { return nonEmpty(b.q.Workers(x)) },
			func(x *turn) error { return nonEmpty(fromHash[queue.WorkerInfo](x, d.rdb, plainWorkers)) }},
		{"Periodic", 0,
			func(x *turn) error { return nonEmpty(b.q.Periodic(x)) },
			func(x *turn) error { return nonEmpty(fromHash[queue.PeriodicInfo](x, d.rdb, plainPeriodic)) }},
	}, d.usingUp(due, wideCall{"Repeat+Drain,10", singly,
		func(x *turn) error {
			report, err := ticking.Drain(x)
			return exactly(widePage)(min(report.Done, widePage), err)
		},
		func(x *turn) error {
			return forEach(x, widePage, widePage, func(x *turn) error {
				return errors.Join(d.rdb.SetNX(x, "{p}:tick:"+d.fresh(), 1, time.Minute).Err(), errOf(b.plain.enqueue(x, x.user)), b.plain.work(x, x.user))
			})
		}})...)
}
