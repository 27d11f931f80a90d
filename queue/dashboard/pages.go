package dashboard

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/redkit/redkit"
	"github.com/redkit/redkit/queue"
)

const (
	jobsPerPage  = 25
	tenantsShown = 50
)

// A page is what the templates see. Each fills in the fields that it needs.
type page struct {
	At                     place
	Title, Notice, Problem string
	ReadOnly, Live         bool

	Queues   []summary
	Queue    summary
	Tenants  []queue.TenantStats
	Periodic []queue.PeriodicInfo

	Scope queue.TenantStats // the tenant's counts, or else the queue's
	Jobs  []queue.JobInfo
	Next  string
	Job   queue.JobInfo
}

// A summary is the health of a queue, or the reason that it is unknown.
type summary struct {
	queue.Stats
	Name    string
	Oldest  time.Duration
	Workers []queue.WorkerInfo
	Err     error
}

func (d *dashboard) page(at place, title string) *page {
	return &page{At: at.View(), Title: title, Notice: notice(at), ReadOnly: d.readOnly, Live: true}
}

// show answers a GET. It writes nothing if it returns an error.
func (d *dashboard) show(ctx context.Context, w http.ResponseWriter, at place) error {
	if at.Has("find") {
		return d.find(ctx, w, at)
	}
	if !at.Has("queue") {
		d.overview(ctx, w, at)
		return nil
	}
	q, err := d.queue(at.Get("queue"))
	if err != nil {
		return err
	}
	p, template := d.page(at, label(q.Name())), "queue"
	switch ask := at.Get("ask"); {
	case at.Has("job"):
		p.Title, template = "Job "+at.Get("job"), "job"
		if p.Job, err = q.Get(ctx, at.Get("job")); err == nil && at.Has("download") {
			download(w, p.Job)
			return nil
		}
		err = cmp.Or(err, p.readScope(ctx, q))
	case actions[ask].bulk != nil && !d.readOnly:
		p.At, p.Live, template = p.At.With("do", ask), false, "confirm"
		err = p.readScope(ctx, q)
	case at.Has("state") || at.Has("tenant"):
		template, err = "jobs", p.readJobs(ctx, q)
	default:
		err = p.readQueue(ctx, q)
	}
	if err == nil {
		p.render(w, http.StatusOK, template)
	}
	return err
}

func (d *dashboard) overview(ctx context.Context, w http.ResponseWriter, at place) {
	p := d.page(at, "Overview")
	p.Queues = make([]summary, len(d.queues))
	var wg sync.WaitGroup
	for i, q := range d.queues {
		wg.Go(func() { p.Queues[i] = summarize(ctx, q) })
	}
	wg.Wait()
	p.render(w, http.StatusOK, "overview")
}

func summarize(ctx context.Context, q *queue.Queue) summary {
	s := summary{Name: q.Name()}
	if s.Stats, s.Err = q.Stats(ctx); s.Err == nil {
		s.Workers, s.Err = q.Workers(ctx)
	}
	if s.Err == nil && s.Ready > 0 {
		s.Oldest, s.Err = q.OldestReady(ctx)
	}
	return s
}

func (p *page) readQueue(ctx context.Context, q *queue.Queue) (err error) {
	if p.Queue = summarize(ctx, q); p.Queue.Err != nil {
		return p.Queue.Err
	}
	if p.Tenants, err = q.Tenants(ctx, tenantsShown); err != nil {
		return err
	}
	p.Periodic, err = q.Periodic(ctx)
	return err
}

func (p *page) readScope(ctx context.Context, q *queue.Queue) (err error) {
	p.Queue.Stats, err = q.Stats(ctx)
	p.Scope = queue.TenantStats{Counts: p.Queue.Counts, Paused: p.Queue.Paused}
	if err == nil && p.At.Has("tenant") {
		p.Scope, err = q.Tenant(p.At.Get("tenant")).Stats(ctx)
	}
	return err
}

func (p *page) readJobs(ctx context.Context, q *queue.Queue) error {
	state := cmp.Or(p.At.Get("state"), string(queue.Ready))
	p.At, p.Title = p.At.With("state", state), p.Title+": "+state+" jobs"
	jobs, next, err := scopeOf(q, p.At).List(ctx, queue.State(state), queue.Cursor(p.At.Get("at")), jobsPerPage)
	if err != nil {
		return err
	}
	p.Jobs, p.Next = jobs, string(next)
	return p.readScope(ctx, q)
}

// find goes to the job or tenant that was typed. The form has the queue's name
// escaped, since a browser alters some bytes in a field.
func (d *dashboard) find(ctx context.Context, w http.ResponseWriter, at place) error {
	name, _ := url.QueryUnescape(at.Get("in")) // if it is malformed, no queue matches
	q, err := d.queue(name)
	if err != nil {
		return err
	}
	to, typed := place{}.With("queue", name), at.Get("find")
	at.Set("queue", name) // so that an error's page has the form too
	trimmed := strings.TrimSpace(typed)
	if trimmed != "" {
		job, err := q.Get(ctx, trimmed)
		if err == nil {
			to.With("job", job.ID).redirect(w)
			return nil
		}
		if !errors.Is(err, redkit.ErrNotFound) {
			return err
		}
	}
	for _, tenant := range []string{typed, trimmed} {
		s, err := q.Tenant(tenant).Stats(ctx)
		if err != nil {
			return err
		}
		if s.Counts != (queue.Counts{}) || s.Paused || s.Cap > 0 || s.Weight > 1 {
			to.With("tenant", tenant).redirect(w)
			return nil
		}
	}
	return fmt.Errorf("%w: no job has the id %q, and no tenant of that name has jobs or settings", redkit.ErrNotFound, trimmed)
}

func download(w http.ResponseWriter, job queue.JobInfo) {
	w.Header().Set("Content-Type", "application/octet-stream")
	w.Header().Set("Content-Disposition", `attachment; filename="job-`+job.ID+`.bin"`)
	_, _ = w.Write(job.Args) // it fails only if the browser has gone
}
