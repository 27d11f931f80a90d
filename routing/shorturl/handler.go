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
)

// HandlerOptions adjusts [Store.Handler].
type HandlerOptions struct {
	// NotFound serves unknown codes. The default is [http.NotFound].
	NotFound http.Handler

	// Ended serves the links that have ended. The default is a plain 410.
	Ended http.Handler

	// OnError is told the cause of each 503, which the visitor never sees.
	OnError func(*http.Request, error)

	// Timeout is how long a request waits for Redis before it gets a 503. Zero
	// or less means two seconds.
	Timeout time.Duration
}

// Handler redirects each visitor and counts the visit, in one round trip. Mount
// it at a pattern with a {code} wildcard, such as "/s/{code}". Without one, the
// whole path is the code.
//
// HEAD does not count. For a link with a cap it answers 204 with no Location,
// as the target would otherwise be had without using a visit. Other methods get
// a 405. Every answer has Cache-Control: no-store, so that edits show and
// repeat visits count.
func (s *Store) Handler(o *HandlerOptions) http.Handler {
	opts := instance.Options(o)
	if opts.NotFound == nil {
		opts.NotFound = http.NotFoundHandler()
	}
	if opts.Ended == nil {
		opts.Ended = http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { refuse(w, http.StatusGone) })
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
	case target == "":
		w.WriteHeader(http.StatusNoContent)
	default:
		http.Redirect(w, r, target, h.store.status)
	}
}

// target returns where r leads, or "" if that is withheld.
func (h *redirector) target(r *http.Request) (string, error) {
	ctx, cancel := context.WithTimeout(r.Context(), h.Timeout)
	defer cancel()
	code := strings.Trim(cmp.Or(r.PathValue("code"), r.URL.Path), "/")
	if r.Method == http.MethodGet {
		return h.store.Visit(ctx, code)
	}
	switch link, err := h.store.Get(ctx, code); {
	case link.Ended:
		return "", ErrEnded
	case link.MaxVisits > 0:
		return "", nil
	default:
		return link.URL, err
	}
}

func refuse(w http.ResponseWriter, status int) { http.Error(w, http.StatusText(status), status) }
