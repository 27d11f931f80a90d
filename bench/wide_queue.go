package main

import (
	"context"
	"errors"
	"maps"
	"net/http"
	"slices"
	"time"

	"github.com/redis/go-redis/v9"
	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/propagation"

	"github.com/redkit/redkit/queue"
	"github.com/redkit/redkit/queue/dashboard"
	"github.com/redkit/redkit/queue/queueotel"
)

// A queuePair is a queue beside a plain one. Its jobs are spread over 50 tenants.
type queuePair struct {
	*wideData
	q, traced *queue.Queue // the same jobs, without and with OpenTelemetry's default providers
	telemetry *queueotel.Telemetry
	dashboard http.Handler
	plain     plainQueue
	args      []byte
	tenants   int
}

func newQueuePair(d *wideData) *queuePair {
	b := &queuePair{wideData: d, plain: plainQueue{d}, args: []byte(d.body), tenants: 50}
	if d.solitary {
		b.tenants = d.items
	}
	var errs [4]error
	b.telemetry, errs[0] = queueotel.New(nil)
	b.q, errs[1] = queue.New(d.rdb, "bench", nil)
	b.traced, errs[2] = queue.New(d.rdb, "bench", &queue.Options{OnEnqueue: b.telemetry.OnEnqueue})
	b.dashboard, errs[3] = dashboard.New(func(*http.Request) bool { return true }, nil, b.q)
	d.err = errors.Join(errs[:]...)
	return b
}

func (b *queuePair) tenant(i int) string { return names[i%b.tenants] }

// add enqueues n jobs, and returns their ids.
func (b *queuePair) add(ctx context.Context, n int, tenant func(i int) string) ([]queue.Enqueued, error) {
	drafts := make([]queue.Draft[[]byte], n)
	for i := range drafts {
		drafts[i] = queue.Draft[[]byte]{Args: b.args, Options: []queue.EnqueueOption{queue.ForTenant(tenant(i))}}
	}
	return jobKind.EnqueueAll(ctx, b.q, drafts)
}

// post presses a button of the dashboard.
func (b *queuePair) post(x *turn, action string) error {
	return wideServe(x, b.dashboard, http.MethodPost, "/?queue=bench&confirmed=yes&do="+action, http.StatusSeeOther)
}

// inSpan is the plain code's tracing.
func inSpan(ctx context.Context, do func(context.Context) error) error {
	ctx, span := otel.Tracer("plain").Start(ctx, "job")
	defer span.End()
	propagation.TraceContext{}.Inject(ctx, propagation.MapCarrier{})
	return do(ctx)
}

func wideQueue(d *wideData) (func(context.Context) error, []wideCall) {
	b := newQueuePair(d)
	q, plain := b.q, b.plain
	var added []queue.Enqueued
	load := func(ctx context.Context, _, n int) (err error) {
		added, err = b.add(ctx, n, b.tenant)
		return err
	}
	put := func(ctx context.Context, p redis.Pipeliner, i int) { plain.put(ctx, p, b.tenant(i), itemKey(i)) }
	id := func(x *turn) string { return added[x.i].ID }
	return d.fillBoth(d.items, load, put), slices.Concat(b.pages(id), []wideCall{
		{"Get", bySize | byTenant | byKey | byBody,
			func(x *turn) error { return errOf(q.Get(x, id(x))) },
			func(x *turn) error { return errOf(plain.get(x, x.key)) }},
		{"List", bySize | byTenant | byBody,
			func(x *turn) error { return nonEmptyPage(q.List(x, queue.Ready, "", widePage)) },
			func(x *turn) error { return nonEmpty(b.plainPage(x, widePage)) }},
		{"Tenant.List", bySize | byTenant | byKey | byBody,
			func(x *turn) error { return nonEmptyPage(b.of(x).List(x, queue.Ready, "", widePage)) },
			func(x *turn) error { return nonEmpty(plain.list(x, queue.Ready, b.tenant(x.i), widePage)) }},
		{"Stats", bySize | byTenant,
			func(x *turn) error { return errOf(q.Stats(x)) },
			func(x *turn) error { return plain.stats(x) }},
		{"Tenant.Stats", bySize | byTenant | byKey,
			func(x *turn) error { return errOf(b.of(x).Stats(x)) },
			func(x *turn) error { return plain.stats(x, b.tenant(x.i)) }},
		{"Tenants", bySize | byTenant,
			func(x *turn) error { return nonEmpty(q.Tenants(x, widePage)) },
			func(x *turn) error { return errOf(plain.largest(x, widePage)) }},
		{"OldestReady", bySize | byTenant,
			func(x *turn) error { return errOf(q.OldestReady(x)) },
			func(x *turn) error { return errOf(plain.heads(x, 0)) }},
		{"Waiting,1000", 0,
			func(x *turn) error { return nonEmpty(jobKind.Waiting(x, q)) },
			func(x *turn) error {
				all, err := d.rdb.HGetAll(x, plainJobs).Result()
				return nonEmpty(slices.Sorted(maps.Keys(all)), err)
			}},
		{"WaitIdle", bySize | byTenant,
			func(x *turn) error { return q.WaitIdle(x) },
			func(x *turn) error { return d.rdb.LLen(x, plainRunning).Err() }},
		{"Tenant.WaitIdle", bySize | byTenant,
			func(x *turn) error { return b.of(x).WaitIdle(x) },
			func(x *turn) error { return d.rdb.LLen(x, plainList(queue.Running, b.tenant(x.i))).Err() }},
	}, b.writes(), b.runs())
}

func (b *queuePair) of(x *turn) queue.Tenant { return b.q.Tenant(b.tenant(x.i)) }

// plainPage lists n jobs, of as many tenants as that takes.
func (b *queuePair) plainPage(x *turn, n int) (rows []plainRow, err error) {
	if !b.solitary {
		for i := 0; len(rows) < n && err == nil; i++ {
			var more []plainRow
			more, err = b.plain.list(x, queue.Ready, b.tenant(i), int64(n-len(rows)))
			rows = append(rows, more...)
		}
		return rows, err
	}
	ids, err := b.plain.heads(x, n)
	rows, errRows := b.plain.rows(x, ids)
	return rows, errors.Join(err, errRows)
}

// pages are the dashboard's.
func (b *queuePair) pages(id func(*turn) string) []wideCall {
	get := func(x *turn, query string) error { return wideGet(x, b.dashboard, "/?"+query, http.StatusOK) }
	page := func(name string, traits trait, query func(*turn) string, read func(*turn) ([]plainRow, error)) wideCall {
		return wideCall{"Dashboard," + name, bySize | byTenant | traits,
			func(x *turn) error { return get(x, query(x)) },
			func(x *turn) error { return b.plain.show(x, func() ([]plainRow, error) { return read(x) }) }}
	}
	fixed := func(query string) func(*turn) string { return func(*turn) string { return query } }
	health := func(x *turn) error {
		return errors.Join(errOf(b.plain.heads(x, 0)), b.rdb.HGetAll(x, plainWorkers).Err())
	}
	brief := func(rows []plainRow, err error) ([]plainRow, error) { // a list shows no payloads
		for i := range rows {
			rows[i].Text = ""
		}
		return rows, err
	}
	return []wideCall{
		page("overview", 0, fixed(""), func(x *turn) ([]plainRow, error) { return nil, health(x) }),
		page("queue", 0, fixed("queue=bench"), func(x *turn) ([]plainRow, error) {
			rows, err := b.plain.largest(x, 50)
			return rows, errors.Join(err, health(x), b.rdb.HGetAll(x, plainPeriodic).Err())
		}),
		page("jobs", byBody, fixed("queue=bench&state=ready"), func(x *turn) ([]plainRow, error) { return brief(b.plainPage(x, 25)) }),
		page("tenant", 0, func(x *turn) string { return "queue=bench&tenant=" + b.tenant(x.i) }, func(x *turn) ([]plainRow, error) {
			rows, err := brief(b.plain.list(x, queue.Ready, b.tenant(x.i), 25))
			return rows, errors.Join(err, b.plain.stats(x, b.tenant(x.i)))
		}),
		page("job", byBody, func(x *turn) string { return "queue=bench&job=" + id(x) }, func(x *turn) ([]plainRow, error) {
			job, err := b.plain.get(x, x.key)
			return []plainRow{job}, err
		}),
		page("confirm", 0, fixed("queue=bench&ask=delete-dead"), func(*turn) ([]plainRow, error) { return nil, nil }),
		{"Dashboard,download", byBody,
			func(x *turn) error { return get(x, "queue=bench&download&job="+id(x)) },
			func(x *turn) error {
				return wideGet(x, plainHandler(func(w http.ResponseWriter, r *http.Request) error {
					job, err := b.plain.get(x, r.URL.Query().Get("job"))
					w.Header().Set("Content-Disposition", "attachment")
					return errors.Join(err, errOf(w.Write([]byte(job.Text))))
				}), "/?job="+x.key, http.StatusOK)
			}},
		{"Dashboard,find", 0,
			func(x *turn) error { return wideGet(x, b.dashboard, "/?in=bench&find="+id(x), http.StatusSeeOther) },
			func(x *turn) error {
				return redirected(x, func() error { return b.rdb.HExists(x, plainJobs, x.key).Err() })
			}},
	}
}

// directly is [redirected] without the request.
func directly(_ *turn, do func() error) error { return do() }

// writes change settings, and add jobs. The plain side of an action is made through via.
func (b *queuePair) writes() []wideCall {
	type route = func(*turn, func() error) error
	q, plain := b.q, b.plain
	set := func(x *turn) error { return b.rdb.HSet(x, plainSettings, b.tenant(x.i), 2).Err() }
	toggle := func(via route) func(*turn) error {
		return func(x *turn) error {
			return errors.Join(via(x, func() error { return set(x) }), via(x, func() error { return b.rdb.HDel(x, plainSettings, b.tenant(x.i)).Err() }))
		}
	}
	enqueue := func(x *turn, delay time.Duration, then func(id string) error) error {
		job, err := jobKind.Enqueue(x, q, b.args, queue.ForTenant(b.tenant(x.i)), queue.After(delay))
		return errors.Join(err, then(job.ID))
	}
	cancel := func(via route) func(*turn) error {
		return func(x *turn) error {
			id, err := plain.enqueue(x, b.tenant(x.i))
			return errors.Join(err, via(x, func() error {
				return plain.change(x, id, func(p redis.Pipeliner, tenant string) {
					p.HDel(x, plainJobs, id)
					p.LRem(x, plainList(queue.Ready, tenant), 1, id)
					p.ZIncrBy(x, plainSizes, -1, tenant)
				})
			}))
		}
	}
	runNow := func(via route) func(*turn) error {
		return func(x *turn) error {
			id := b.fresh()
			err := b.tx(x, func(p redis.Pipeliner) {
				p.HSet(x, plainJobs, id, b.tenant(x.i)+" "+b.body)
				p.ZAdd(x, plainLater, redis.Z{Score: float64(time.Now().Unix()), Member: id})
			})
			return errors.Join(err, via(x, func() error {
				return plain.change(x, id, func(p redis.Pipeliner, tenant string) { p.ZRem(x, plainLater, id); plain.ready(x, p, tenant, id) })
			}))
		}
	}
	return []wideCall{
		{"Pause+Resume", byTenant, func(x *turn) error { return errors.Join(q.Pause(x), q.Resume(x)) }, toggle(directly)},
		{"Dashboard,pause+resume", 0, func(x *turn) error { return errors.Join(b.post(x, "pause"), b.post(x, "resume")) }, toggle(redirected)},
		{"Tenant.Pause+Resume", bySize | byTenant | byKey, func(x *turn) error { return errors.Join(b.of(x).Pause(x), b.of(x).Resume(x)) }, toggle(directly)},
		{"Tenant.SetCap", byTenant, func(x *turn) error { return b.of(x).SetCap(x, 100) }, set},
		{"Tenant.SetWeight", byTenant, func(x *turn) error { return b.of(x).SetWeight(x, 2) }, set},
		{"Enqueue+Cancel", bySize | byTenant | byKey | byBody,
			func(x *turn) error { return enqueue(x, 0, func(id string) error { return q.Cancel(x, id) }) },
			cancel(directly)},
		{"Enqueue+Dashboard,cancel", 0,
			func(x *turn) error {
				return enqueue(x, 0, func(id string) error { return b.post(x, "cancel&job="+id) })
			},
			cancel(redirected)},
		{"Enqueue+DeleteJobs", bySize | byTenant,
			func(x *turn) error {
				tenant := b.fresh()
				return errors.Join(errOf(jobKind.Enqueue(x, q, b.args, queue.ForTenant(tenant))), exactly(1)(q.Tenant(tenant).DeleteJobs(x)))
			},
			func(x *turn) error {
				tenant := b.fresh()
				return errors.Join(errOf(plain.enqueue(x, tenant)), plain.clear(x, queue.Ready, tenant, false))
			}},
		{"Enqueue+RunNow", bySize | byTenant,
			func(x *turn) error { return enqueue(x, time.Hour, func(id string) error { return q.RunNow(x, id) }) },
			runNow(directly)},
		{"Enqueue+Dashboard,run", 0,
			func(x *turn) error {
				return enqueue(x, time.Hour, func(id string) error { return b.post(x, "run&job="+id) })
			},
			runNow(redirected)},
		{"Enqueue", bySize | byTenant | byKey | byBody,
			func(x *turn) error { return errOf(jobKind.Enqueue(x, q, b.args, queue.ForTenant(b.tenant(x.i)))) },
			func(x *turn) error { return errOf(plain.enqueue(x, b.tenant(x.i))) }},
		{"Enqueue,otel", 0,
			func(x *turn) error {
				return errOf(jobKind.Enqueue(x, b.traced, b.args, queue.ForTenant(b.tenant(x.i))))
			},
			func(x *turn) error {
				return inSpan(x, func(ctx context.Context) error { return errOf(plain.enqueue(ctx, b.tenant(x.i))) })
			}},
		{"EnqueueAll", bySize | byTenant | byBody,
			func(x *turn) error {
				return nonEmpty(b.add(x, widePage, func(i int) string { return b.tenant(x.i + i) }))
			},
			func(x *turn) error {
				return b.tx(x, func(p redis.Pipeliner) {
					for i := range widePage {
						plain.put(x, p, b.tenant(x.i+i), b.fresh())
					}
				})
			}},
	}
}
