package main

import (
	"context"
	"errors"
	"html/template"
	"net/http"
	"strings"

	"github.com/redis/go-redis/v9"

	"github.com/redkit/redkit/queue"
)

const (
	plainJobs     = "{p}:jobs"     // "<tenant> <payload>", by id
	plainSizes    = "{p}:sizes"    // the tenants, by their ready jobs
	plainCounts   = "{p}:counts"   // jobs done, in all and by minute
	plainSettings = "{p}:settings" // by tenant
	plainRunning  = "{p}:running"
	plainWorkers  = "{p}:workers"
	plainPeriodic = "{p}:periodic"
	plainLater    = "{p}:later"
)

// A plainQueue is the usual queue, with a list of ready ids and one of dead ids for each tenant.
type plainQueue struct{ *wideData }

// A plainRow is a job or a tenant.
type plainRow struct{ ID, Tenant, Text string }

func plainList(state queue.State, tenant string) string { return "{p}:" + string(state) + ":" + tenant }

func (q plainQueue) put(ctx context.Context, p redis.Pipeliner, tenant, id string) {
	p.HSet(ctx, plainJobs, id, tenant+" "+q.body)
	q.ready(ctx, p, tenant, id)
}

func (plainQueue) ready(ctx context.Context, p redis.Pipeliner, tenant string, ids ...string) {
	p.LPush(ctx, plainList(queue.Ready, tenant), ids)
	p.ZIncrBy(ctx, plainSizes, float64(len(ids)), tenant)
}

func (q plainQueue) enqueue(ctx context.Context, tenant string) (string, error) {
	id := q.fresh()
	return id, q.tx(ctx, func(p redis.Pipeliner) { q.put(ctx, p, tenant, id) })
}

func (q plainQueue) get(ctx context.Context, id string) (plainRow, error) {
	record, err := q.rdb.HGet(ctx, plainJobs, id).Result()
	tenant, args, _ := strings.Cut(record, " ")
	return plainRow{id, tenant, args}, err
}

// change finds a job's tenant, and then changes the job.
func (q plainQueue) change(ctx context.Context, id string, do func(p redis.Pipeliner, tenant string)) error {
	job, err := q.get(ctx, id)
	return errors.Join(err, q.tx(ctx, func(p redis.Pipeliner) { do(p, job.Tenant) }))
}

func (q plainQueue) list(ctx context.Context, state queue.State, tenant string, n int64) ([]plainRow, error) {
	ids, err := q.rdb.LRange(ctx, plainList(state, tenant), -n, -1).Result()
	rows, errRows := q.rows(ctx, ids)
	return rows, errors.Join(err, errRows)
}

func (q plainQueue) rows(ctx context.Context, ids []string) ([]plainRow, error) {
	records, err := q.rdb.HMGet(ctx, plainJobs, ids...).Result()
	rows := make([]plainRow, len(records))
	for i, record := range records {
		text, _ := record.(string)
		rows[i].ID = ids[i]
		rows[i].Tenant, rows[i].Text, _ = strings.Cut(text, " ")
	}
	return rows, err
}

// clear deletes a tenant's jobs in one state, or makes them ready.
func (q plainQueue) clear(ctx context.Context, state queue.State, tenant string, retry bool) error {
	ids, err := q.rdb.LRange(ctx, plainList(state, tenant), 0, -1).Result()
	if len(ids) == 0 {
		return nonEmpty(ids, err)
	}
	return q.tx(ctx, func(p redis.Pipeliner) {
		if p.Del(ctx, plainList(state, tenant)); retry {
			q.ready(ctx, p, tenant, ids...)
		} else {
			p.HDel(ctx, plainJobs, ids...)
			p.ZRem(ctx, plainSizes, tenant)
		}
	})
}

// work runs a tenant's next job.
func (q plainQueue) work(ctx context.Context, tenant string) error {
	id, err := q.rdb.LMove(ctx, plainList(queue.Ready, tenant), plainRunning, "RIGHT", "LEFT").Result()
	return errors.Join(err, q.change(ctx, id, func(p redis.Pipeliner, tenant string) {
		p.LRem(ctx, plainRunning, 1, id)
		p.HDel(ctx, plainJobs, id)
		p.ZIncrBy(ctx, plainSizes, -1, tenant)
		p.HIncrBy(ctx, plainCounts, "done", 1)
	}))
}

// stats reads the counters of the queue, or of each tenant given.
func (q plainQueue) stats(ctx context.Context, tenants ...string) error {
	return q.pipe(ctx, func(p redis.Pipeliner) {
		if len(tenants) == 0 {
			p.HLen(ctx, plainJobs)
			p.ZCard(ctx, plainLater)
			p.LLen(ctx, plainRunning)
			p.HGetAll(ctx, plainCounts)
			return
		}
		for _, tenant := range tenants {
			p.LLen(ctx, plainList(queue.Ready, tenant))
			p.LLen(ctx, plainList(queue.Dead, tenant))
		}
		p.HMGet(ctx, plainSettings, tenants...)
	})
}

func (q plainQueue) largest(ctx context.Context, n int64) ([]plainRow, error) {
	tenants, err := q.rdb.ZRevRange(ctx, plainSizes, 0, n-1).Result()
	rows := make([]plainRow, len(tenants))
	for i, tenant := range tenants {
		rows[i].Tenant = tenant
	}
	return rows, errors.Join(nonEmpty(tenants, err), q.stats(ctx, tenants...))
}

// heads returns the next job of each of n tenants, or of all for 0. Ids can carry their time.
func (q plainQueue) heads(ctx context.Context, n int) ([]string, error) {
	all, err := q.rdb.ZRange(ctx, plainSizes, 0, int64(n-1)).Result()
	replies := make([]*redis.StringCmd, len(all))
	err = errors.Join(nonEmpty(all, err), q.pipe(ctx, func(p redis.Pipeliner) {
		for i, tenant := range all {
			replies[i] = p.LIndex(ctx, plainList(queue.Ready, tenant), -1)
		}
	}))
	for i, reply := range replies {
		all[i] = reply.Val()
	}
	return all, err
}

var plainPage = template.Must(template.New("").Parse(`<!doctype html><title>{{.Queue}}</title>
<h1><a href="?queue={{.Queue}}">{{.Queue}}</a></h1>
{{range .States}}<a href="?queue={{$.Queue}}&state={{.}}">{{.}} {{len $.Rows}}</a>{{end}}
<table>{{range .Rows}}<tr><td><a href="?queue={{$.Queue}}&job={{.ID}}">{{.ID}}</a>
<td><a href="?queue={{$.Queue}}&tenant={{.Tenant}}">{{.Tenant}}</a><td>{{.Text}}
<td><form method="post" action="?queue={{$.Queue}}&do=retry&job={{.ID}}"><button>Retry</button></form>{{end}}</table>`))

// show reads the queue's counters, and renders them with some rows.
func (q plainQueue) show(x *turn, read func() ([]plainRow, error)) error {
	return wideGet(x, plainHandler(func(w http.ResponseWriter, r *http.Request) error {
		rows, err := read()
		return errors.Join(err, q.stats(x), plainPage.Execute(w, struct {
			Queue  string
			States []queue.State
			Rows   []plainRow
		}{r.URL.Query().Get("queue"), []queue.State{queue.Ready, queue.Running, queue.Scheduled, queue.Dead}, rows}))
	}), "/?queue=bench", http.StatusOK)
}

// redirected serves a request that calls do, and sends the browser to another page.
func redirected(x *turn, do func() error) error {
	return wideServe(x, plainHandler(func(w http.ResponseWriter, r *http.Request) error {
		err := do()
		if err == nil {
			http.Redirect(w, r, "?"+r.URL.Query().Encode(), http.StatusSeeOther)
		}
		return err
	}), http.MethodPost, "/?queue=bench&job="+x.key, http.StatusSeeOther)
}
