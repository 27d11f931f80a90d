package routing

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/redkit/redkit"
	"github.com/redkit/redkit/internal/instance"
	"github.com/redkit/redkit/internal/urlpath"
)

// HandlerOptions adjusts [Table.Handler].
type HandlerOptions struct {
	// NotFound serves the paths that have no route. The default is
	// [http.NotFound].
	NotFound http.Handler

	// OnError is told the cause of each 500 and 503, which the visitor never sees.
	OnError func(*http.Request, error)

	// RedirectCacheControl is the Cache-Control header of redirects. The default
	// is "no-cache": a browser that remembers a redirect loops when the page
	// moves back.
	RedirectCacheControl string

	// Timeout is how long a request waits for Redis before it gets a 503. Zero
	// or less means two seconds. It does not limit the named handlers.
	Timeout time.Duration
}

// Handler serves each request with the handler that its route names, which
// reads the route's Params with Request.PathValue. Mount it at "/", so that the
// mux's own patterns win and never wait for Redis. Under [http.StripPrefix],
// the table's paths are relative to the prefix, and redirects stay below it.
//
// An old path redirects with its query: 301 for GET and HEAD, and otherwise
// 308, which keeps the method and body. An explicit redirect has its own
// status. If Redis fails the answer is 503, so that crawlers do not drop the
// page. A route whose handler is not in handlers gets a 500.
func (t *Table) Handler(handlers map[string]http.Handler, o *HandlerOptions) http.Handler {
	opts := instance.Options(o)
	if opts.NotFound == nil {
		opts.NotFound = http.NotFoundHandler()
	}
	opts.RedirectCacheControl = cmp.Or(opts.RedirectCacheControl, "no-cache")
	opts.Timeout = cmp.Or(max(opts.Timeout, 0), 2*time.Second)
	return &dispatcher{opts, t, maps.Clone(handlers)}
}

type dispatcher struct {
	HandlerOptions
	table    *Table
	handlers map[string]http.Handler
}

func (d *dispatcher) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithTimeout(r.Context(), d.Timeout)
	path := urlpath.Requested(r.URL)
	if !strings.HasPrefix(path, "/") && mountPoint(r) != "" {
		path = "/" + path // the prefix that was stripped took the slash with it
	}
	match, err := d.table.Lookup(ctx, path)
	cancel()
	switch {
	case errors.Is(err, redkit.ErrNotFound), errors.Is(err, redkit.ErrInvalid):
		d.NotFound.ServeHTTP(w, r)
	case err != nil:
		d.fail(w, r, http.StatusServiceUnavailable, err)
	case match.RedirectTo != "":
		d.redirect(w, r, match.RedirectTo, match.Status)
	default:
		d.serve(w, r, match)
	}
}

func (d *dispatcher) serve(w http.ResponseWriter, r *http.Request, match Match) {
	handler := d.handlers[match.Route.Handler]
	if handler == nil {
		d.fail(w, r, http.StatusInternalServerError,
			fmt.Errorf("routing: Handler: %s leads to %q, which is not among the handlers", match.Path, match.Route.Handler))
		return
	}
	if len(match.Route.Params) > 0 || match.Route.Prefix {
		r = r.Clone(r.Context())
		for name, value := range match.Route.Params {
			r.SetPathValue(name, value)
		}
		if match.Route.Prefix {
			r.SetPathValue(RestParam, match.Rest)
		}
	}
	handler.ServeHTTP(w, r)
}

func (d *dispatcher) redirect(w http.ResponseWriter, r *http.Request, to string, status int) {
	to = mountPoint(r) + to
	if r.URL.RawQuery != "" {
		to += "?" + r.URL.RawQuery
	}
	moved := http.StatusPermanentRedirect
	if r.Method == http.MethodGet || r.Method == http.MethodHead {
		moved = http.StatusMovedPermanently
	}
	w.Header().Set("Cache-Control", d.RedirectCacheControl)
	http.Redirect(w, r, to, cmp.Or(status, moved))
}

// mountPoint returns what has been stripped from the front of r's path, or "".
func mountPoint(r *http.Request) string {
	original, err := url.ParseRequestURI(r.RequestURI)
	if err != nil {
		return ""
	}
	stripped, ok := strings.CutSuffix(urlpath.Requested(original), urlpath.Requested(r.URL))
	if !ok {
		return ""
	}
	// The client wrote this, so it may look like another site, as //host does.
	return strings.TrimSuffix(urlpath.Spelling(stripped), "/")
}

func (d *dispatcher) fail(w http.ResponseWriter, r *http.Request, status int, cause error) {
	if d.OnError != nil {
		d.OnError(r, cause)
	}
	w.Header().Set("Cache-Control", "no-store")
	http.Error(w, http.StatusText(status), status)
}
