package dashboard

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/redkit/redkit"
	"github.com/redkit/redkit/queue"
)

// readTimeout is how long a page waits for Redis.
const readTimeout = 2 * time.Second

// Options adjusts [New].
type Options struct {
	// ReadOnly hides every action and refuses every POST.
	ReadOnly bool
}

type dashboard struct {
	authorize func(*http.Request) bool
	readOnly  bool
	queues    []*queue.Queue
}

// New returns the dashboard of one or more queues, which must have different names.
// authorize is asked before anything is shown or done, and a refusal is a 403. It may
// look at the method: GET and HEAD only read. o may be nil.
func New(authorize func(*http.Request) bool, o *Options, queues ...*queue.Queue) (http.Handler, error) {
	if authorize == nil {
		return nil, fmt.Errorf("dashboard: New: %w: authorize is nil", redkit.ErrInvalid)
	}
	if len(queues) == 0 || slices.Contains(queues, nil) {
		return nil, fmt.Errorf("dashboard: New: %w: it needs at least one queue, and none may be nil", redkit.ErrInvalid)
	}
	d := &dashboard{authorize: authorize, readOnly: o != nil && o.ReadOnly}
	for _, q := range queues {
		if _, err := d.queue(q.Name()); err == nil {
			return nil, fmt.Errorf("dashboard: New: %w: two queues are named %q; give each its own dashboard", redkit.ErrInvalid, q.Name())
		}
		d.queues = append(d.queues, q)
	}
	return http.NewCrossOriginProtection().Handler(d), nil
}

func (d *dashboard) queue(name string) (*queue.Queue, error) {
	for _, q := range d.queues {
		if q.Name() == name {
			return q, nil
		}
	}
	return nil, fmt.Errorf("%w: this dashboard has no queue named %q", redkit.ErrNotFound, name)
}

func (d *dashboard) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	h := w.Header()
	h.Set("Content-Security-Policy", policy)
	h.Set("X-Content-Type-Options", "nosniff")
	h.Set("Referrer-Policy", "same-origin")
	h.Set("Cache-Control", "no-store")

	query, err := url.ParseQuery(r.URL.RawQuery)
	at := place{query}
	switch {
	case !d.authorize(r):
		http.Error(w, "You are not allowed to do this.", http.StatusForbidden)
	case err != nil: // without its tenant, an action would reach the whole queue
		err = fmt.Errorf("%w: %w", redkit.ErrInvalid, err)
	case r.Method == http.MethodGet || r.Method == http.MethodHead:
		ctx, cancel := context.WithTimeout(r.Context(), readTimeout)
		defer cancel()
		err = d.show(ctx, w, at)
	case r.Method != http.MethodPost:
		h.Set("Allow", "GET, HEAD, POST")
		http.Error(w, "The method is not allowed.", http.StatusMethodNotAllowed)
	case d.readOnly:
		http.Error(w, "This dashboard is read-only.", http.StatusForbidden)
	default:
		err = d.act(r.Context(), w, at)
	}
	if err != nil {
		d.fail(w, r, at, err)
	}
}

func (d *dashboard) fail(w http.ResponseWriter, r *http.Request, at place, err error) {
	status, title := http.StatusServiceUnavailable, "The queue cannot be reached"
	switch {
	case errors.Is(err, redkit.ErrOutcomeUnknown):
		title = "Redis did not answer: check whether the action took effect"
	case errors.Is(err, redkit.ErrNotFound) && at.Get("job") != "":
		status, title = http.StatusNotFound, "No such job: it may be done, cancelled or deleted"
	case errors.Is(err, redkit.ErrNotFound):
		status, title = http.StatusNotFound, "Not found"
	case errors.Is(err, redkit.ErrInvalid):
		status, title = http.StatusBadRequest, "The request is not valid"
	case errors.Is(err, redkit.ErrConflict):
		status, title = http.StatusConflict, "That conflicts with what is stored"
	}
	p := d.page(at, title)
	p.Problem, p.Live = err.Error(), r.Method != http.MethodPost && status == http.StatusServiceUnavailable
	p.render(w, status, "problem")
}
