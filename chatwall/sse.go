package chatwall

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net/http"
	"time"

	"github.com/redkit/redkit"
	"github.com/redkit/redkit/internal/instance"
	"github.com/redkit/redkit/internal/script"
)

const handlerOp = "chatwall: Handler"

// ErrForbidden is how the function given to [Store.Handler] refuses a request.
var ErrForbidden = errors.New("forbidden")

// Access is what a request may watch, and as whom. The zero value allows nothing.
type Access struct {
	Wall string

	// Viewer, if set, is on the wall for as long as the stream is open. All who
	// watch the wall see its User and its Profile.
	Viewer *Viewer
}

// HandlerOptions adjusts [Store.Handler].
type HandlerOptions struct {
	// Posts is how many posts a reset carries, up to 1,000. The default is 50.
	Posts int

	// Viewers is the most viewers in a list, up to 1,000. The default is 100.
	Viewers int

	// Recheck is how often an open stream is authorised again. The default is
	// 30 seconds.
	Recheck time.Duration

	// KeepAlive is how often a comment is sent, so that proxies keep the stream
	// open. The default is 15 seconds.
	KeepAlive time.Duration

	// WriteTimeout is how long a client may go without reading before its stream
	// ends. It takes the place of the server's. The default is 10 seconds.
	WriteTimeout time.Duration
}

type sseHandler struct {
	store     *Store
	authorize func(*http.Request) (Access, error)
	opts      HandlerOptions
}

// Handler returns a handler that streams a wall as Server-Sent Events, in the
// format of docs/chatwall-http.md. A stream resumes from its Last-Event-ID. If
// it cannot, it starts with a reset, which carries the recent posts.
//
// authorize is called for each request, and again at intervals with the same
// request. [ErrForbidden] or an empty Access gives status 403, after which a
// browser stops trying. Any other error is logged and gives an empty stream, so
// that a browser tries again. An open stream ends as soon as the answer changes.
//
// Streams end with their request's context, which [http.Server.Shutdown] does
// not cancel: set the server's BaseContext. Middleware that wraps the
// ResponseWriter needs an Unwrap method, as [http.ResponseController] describes.
func (s *Store) Handler(authorize func(*http.Request) (Access, error), o *HandlerOptions) (http.Handler, error) {
	opts := instance.Options(o)
	opts.Posts, opts.Viewers = cmp.Or(opts.Posts, 50), cmp.Or(opts.Viewers, 100)
	opts.Recheck, opts.KeepAlive = cmp.Or(opts.Recheck, 30*time.Second), cmp.Or(opts.KeepAlive, 15*time.Second)
	opts.WriteTimeout = cmp.Or(opts.WriteTimeout, 10*time.Second)
	err := script.Check(handlerOp,
		script.Require(authorize != nil, "authorize is nil; it must say which wall a request may watch"),
		script.Page("Posts", opts.Posts), script.Page("Viewers", opts.Viewers),
		script.Duration("Recheck", opts.Recheck, time.Millisecond),
		script.Duration("KeepAlive", opts.KeepAlive, time.Millisecond),
		script.Duration("WriteTimeout", opts.WriteTimeout, time.Millisecond))
	if err != nil {
		return nil, err
	}
	return &sseHandler{s, authorize, opts}, nil
}

func (h *sseHandler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Cache-Control", "no-store, no-transform")
	if r.Method != http.MethodGet && r.Method != http.MethodHead {
		w.Header().Set("Allow", "GET, HEAD")
		refuseStream(w, http.StatusMethodNotAllowed)
		return
	}
	out := sseWriter{w, http.NewResponseController(w), h.opts.WriteTimeout}
	out.deadline(time.Time{})
	defer out.allowTime() // for what the server writes last

	access, err := h.ask(r)
	if errors.Is(err, ErrForbidden) {
		refuseStream(w, http.StatusForbidden)
		return
	}
	stream := sseStream{sseHandler: h, request: r, access: access, out: out}
	if err == nil && r.Method == http.MethodGet {
		defer stream.leave()
		err = cmp.Or(script.Check(handlerOp, script.ID("Wall", access.Wall)), stream.attend())
		if errors.Is(err, redkit.ErrInvalid) {
			h.report(r, err)
			refuseStream(w, http.StatusInternalServerError)
			return
		}
	}
	// A browser gives up for good on any status but 200, so a fault that may pass
	// only ends the stream.
	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set("X-Accel-Buffering", "no") // for nginx
	if err == nil && r.Method == http.MethodGet {
		err = stream.run()
	}
	h.report(r, err)
}

func refuseStream(w http.ResponseWriter, status int) { http.Error(w, http.StatusText(status), status) }

func (h *sseHandler) ask(r *http.Request) (Access, error) {
	ctx, cancel := context.WithTimeout(r.Context(), readTimeout)
	defer cancel()
	access, err := h.authorize(r.WithContext(ctx))
	if err == nil && access.Wall == "" {
		err = ErrForbidden
	}
	return access, err
}

// report logs err, unless it is one of the usual ways for a stream to end.
func (h *sseHandler) report(r *http.Request, err error) {
	if err != nil && r.Context().Err() == nil && !errors.Is(err, errStreamOver) && !errors.Is(err, ErrForbidden) {
		cmp.Or(h.store.logger, slog.Default()).Error("chatwall: an event stream failed", "path", r.URL.Path, "error", err)
	}
}
