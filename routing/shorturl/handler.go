package shorturl

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"strings"
	"time"

	"github.com/redkit/redkit"
	"github.com/redkit/redkit/internal/instance"
	"github.com/redkit/redkit/internal/urlpath"
)

// HandlerOptions adjusts [Store.Handler].
type HandlerOptions struct {
	// NotFound serves unknown codes. The default is [http.NotFound].
	NotFound http.Handler

	// Ended serves the links that have ended. The default is a plain 410.
	Ended http.Handler

	// IsPreview says which requests are previews or prefetches, and not visits.
	// The default is [IsPreview], which a function of your own can call.
	IsPreview func(*http.Request) bool

	// OnError is told the cause of each 503, which the visitor never sees.
	OnError func(*http.Request, error)

	// Timeout is how long a request waits for Redis before it gets a 503. Zero
	// or less means two seconds.
	Timeout time.Duration
}

// Handler redirects each visitor and counts the visit, in one round trip. Mount
// it at a pattern such as "/s/{code...}", where the dots let a trailing slash
// through. Without a code wildcard, the whole path is the code.
//
// HEAD requests and previews do not count, so they are not told the target of a
// link with a cap: HEAD gets a 204, and a preview a 403. A browser's prefetch
// gets a 403 for any link, which makes the browser ask again on the click.
//
// Methods other than GET and HEAD get a 405. Every answer has Cache-Control:
// no-store, so that edits show and repeat visits count.
func (s *Store) Handler(o *HandlerOptions) http.Handler {
	opts := instance.Options(o)
	if opts.NotFound == nil {
		opts.NotFound = http.NotFoundHandler()
	}
	if opts.Ended == nil {
		opts.Ended = http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { refuse(w, http.StatusGone) })
	}
	if opts.IsPreview == nil {
		opts.IsPreview = IsPreview
	}
	opts.Timeout = cmp.Or(max(opts.Timeout, 0), 2*time.Second)
	return &redirector{opts, s}
}

type redirector struct {
	HandlerOptions
	store *Store
}

func (h *redirector) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Cache-Control", "no-store")
	if r.Method != http.MethodGet && r.Method != http.MethodHead {
		w.Header().Set("Allow", "GET, HEAD")
		refuse(w, http.StatusMethodNotAllowed)
		return
	}
	switch target, err := h.target(r); {
	case errors.Is(err, ErrEnded):
		h.Ended.ServeHTTP(w, r)
	case errors.Is(err, redkit.ErrNotFound), errors.Is(err, redkit.ErrInvalid):
		h.NotFound.ServeHTTP(w, r)
	case err != nil:
		if h.OnError != nil {
			h.OnError(r, err)
		}
		refuse(w, http.StatusServiceUnavailable)
	case target == "" && r.Method == http.MethodHead:
		w.WriteHeader(http.StatusNoContent)
	case target == "":
		// A browser discards a prefetch that fails, and reuses a 2xx for the click.
		refuse(w, http.StatusForbidden)
	default:
		http.Redirect(w, r, urlpath.Location(target), h.store.status)
	}
}

// target returns where r leads, or "" if that is withheld.
func (h *redirector) target(r *http.Request) (string, error) {
	ctx, cancel := context.WithTimeout(r.Context(), h.Timeout)
	defer cancel()
	code := codeOf(r)
	if r.Method == http.MethodGet && !h.IsPreview(r) {
		return h.store.Visit(ctx, code)
	}
	switch link, err := h.store.Get(ctx, code); {
	case link.Ended:
		return "", ErrEnded
	case link.MaxVisits > 0:
		return "", nil
	case isPrefetch(r):
		// The click would reuse a redirect, and never be counted.
		return "", err
	default:
		return link.URL, err
	}
}

func codeOf(r *http.Request) string {
	code := r.PathValue("code")
	// {code...} also matches nothing, and then the path is only the mount point.
	if code == "" && !strings.HasSuffix(r.Pattern, "{code...}") {
		code = r.URL.Path
	}
	return strings.Trim(urlpath.Trim(code), "/")
}

func refuse(w http.ResponseWriter, status int) { http.Error(w, http.StatusText(status), status) }
