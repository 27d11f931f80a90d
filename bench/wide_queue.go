package main

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/redkit/redkit/queue"
	"github.com/redkit/redkit/queue/dashboard"
)

// wideQueue spreads the jobs over 50 tenants. The plain code has a list for each.
func wideQueue(d *wideData) (func(context.Context) error, []wideCall) {
	q, err := queue.New(d.rdb, "bench", nil)
	if d.err = err; err != nil {
		return nil, nil
	}
	const jobs, sizes = "{p}:jobs", "{p}:sizes"
	type job struct{ Tenant, Args string }
	tenants, args := 50, []byte(d.body)
	if d.solitary {
		tenants = d.items
	}
	tenant := func(i int) string { return names[i%tenants] }
	put := func(ctx context.Context, p redis.Pipeliner, i int, id string) {
		p.HSet(ctx, jobs, id, toJSON(job{tenant(i), d.body}))
		p.LPush(ctx, "{p}:"+tenant(i), id)
		p.ZIncrBy(ctx, sizes, 1, tenant(i))
	}
	push := func(x *turn) error { return d.tx(x, func(p redis.Pipeliner) { put(x, p, x.i, d.fresh()) }) }
	pushAndDrop := func(x *turn) error {
		id := d.fresh()
		return errors.Join(d.tx(x, func(p redis.Pipeliner) { put(x, p, x.i, id) }),
			d.tx(x, func(p redis.Pipeliner) { p.HDel(x, jobs, id); p.LRem(x, "{p}:"+tenant(x.i), 1, id) }))
	}
	list := func(x *turn) error {
		return nonEmpty(wideRecords[job](x, d.rdb, jobs, d.rdb.LRange(x, "{p}:"+tenant(x.i), 0, widePage-1)))
	}
	size := func(x *turn) error { return d.rdb.HLen(x, jobs).Err() }
	largest := func(x *turn) error { return nonEmpty(d.rdb.ZRevRangeWithScores(x, sizes, 0, widePage-1).Result()) }
	set := func(x *turn) error { return d.rdb.HSet(x, "{p}:settings", tenant(x.i), 2).Err() }
	toggle := func(x *turn) error { return errors.Join(set(x), d.rdb.HDel(x, "{p}:settings", tenant(x.i)).Err()) }
	get := func(x *turn) error { return errOf(fromJSON[job](d.rdb.HGet(x, jobs, x.key))) }
	drafts := func(from, n int) []queue.Draft[[]byte] {
		all := make([]queue.Draft[[]byte], n)
		for i := range all {
			all[i] = queue.Draft[[]byte]{Args: args, Options: []queue.EnqueueOption{queue.ForTenant(tenant(from + i))}}
		}
		return all
	}
	var added []queue.Enqueued
	fill := func(ctx context.Context) (err error) {
		added, err = jobKind.EnqueueAll(ctx, q, drafts(0, d.items))
		return errors.Join(err, d.stock(ctx, func(p redis.Pipeliner, i int) { put(ctx, p, i, itemKey(i)) }))
	}
	h, err := dashboard.New(func(*http.Request) bool { return true }, nil, q)
	d.err = err
	of := func(x *turn) queue.Tenant { return q.Tenant(tenant(x.i)) }
	return fill, []wideCall{
		{"Get", bySize | byTenant | byKey | byBody,
			func(x *turn) error { return errOf(q.Get(x, added[x.i].ID)) },
			get},
		{"List", bySize | byTenant | byBody,
			func(x *turn) error { return nonEmptyPage(q.List(x, queue.Ready, "", widePage)) },
			list},
		{"Tenant.List", bySize | byTenant | byKey | byBody,
			func(x *turn) error { return nonEmptyPage(of(x).List(x, queue.Ready, "", widePage)) },
			list},
		{"Stats", bySize | byTenant,
			func(x *turn) error { return errOf(q.Stats(x)) },
			size},
		{"Tenant.Stats", bySize | byTenant | byKey,
			func(x *turn) error { return errOf(of(x).Stats(x)) },
			func(x *turn) error { return d.rdb.LLen(x, "{p}:"+tenant(x.i)).Err() }},
		{"Tenants", bySize | byTenant,
			func(x *turn) error { return nonEmpty(q.Tenants(x, widePage)) },
			largest},
		{"OldestReady", bySize | byTenant,
			func(x *turn) error { return errOf(q.OldestReady(x)) },
			func(x *turn) error { return d.rdb.LIndex(x, "{p}:"+tenant(x.i), -1).Err() }},
		{"Workers", 0,
			func(x *turn) error { return errOf(q.Workers(x)) },
			func(x *turn) error { return d.rdb.HGetAll(x, "{p}:workers").Err() }},
		{"Periodic", 0,
			func(x *turn) error { return errOf(q.Periodic(x)) },
			func(x *turn) error { return d.rdb.HGetAll(x, "{p}:periodic").Err() }},
		{"Dashboard", bySize | byTenant,
			func(x *turn) error { return wideGet(x, h, "/?queue=bench", http.StatusOK) },
			func(x *turn) error { return errors.Join(size(x), largest(x)) }},
		{"Pause+Resume", byTenant,
			func(x *turn) error { return errors.Join(q.Pause(x), q.Resume(x)) },
			toggle},
		{"Tenant.Pause+Resume", bySize | byTenant | byKey,
			func(x *turn) error { return errors.Join(of(x).Pause(x), of(x).Resume(x)) },
			toggle},
		{"Tenant.SetCap", byTenant,
			func(x *turn) error { return of(x).SetCap(x, 2) },
			set},
		{"Tenant.SetWeight", byTenant,
			func(x *turn) error { return of(x).SetWeight(x, 2) },
			set},
		{"Enqueue+Cancel", bySize | byTenant | byKey | byBody,
			func(x *turn) error {
				j, err := jobKind.Enqueue(x, q, args, queue.ForTenant(tenant(x.i)))
				return errors.Join(err, q.Cancel(x, j.ID))
			},
			pushAndDrop},
		{"Enqueue+DeleteJobs", bySize | byTenant,
			func(x *turn) error {
				id := d.fresh()
				return errors.Join(errOf(jobKind.Enqueue(x, q, args, queue.ForTenant(id))), errOf(q.Tenant(id).DeleteJobs(x)))
			},
			pushAndDrop},
		{"Enqueue+RunNow", bySize | byTenant,
			func(x *turn) error {
				j, err := jobKind.Enqueue(x, q, args, queue.ForTenant(tenant(x.i)), queue.After(time.Hour))
				return errors.Join(err, q.RunNow(x, j.ID))
			},
			pushAndDrop},
		{"Enqueue", bySize | byTenant | byKey | byBody,
			func(x *turn) error { return errOf(jobKind.Enqueue(x, q, args, queue.ForTenant(tenant(x.i)))) },
			push},
		{"EnqueueAll", bySize | byTenant | byBody,
			func(x *turn) error { return nonEmpty(jobKind.EnqueueAll(x, q, drafts(x.i, widePage))) },
			func(x *turn) error {
				return d.tx(x, func(p redis.Pipeliner) {
					for j := range widePage {
						put(x, p, x.i+j, d.fresh())
					}
				})
			}},
	}
}
