package throttle

import (
	"context"
	"net/http"
	"strconv"
	"time"
)

// A shownLimit is the result that a response's rate headers show. It travels in
// the request's context, as custom headers cannot be read back.
type shownLimit struct {
	Result
	custom bool // a Headers function wrote them
}

type shownLimitKey struct{}

// show writes the rate headers for result. It returns nil if an outer middleware
// is tighter, and then leaves the headers of that one as they are.
func (g *gate) show(h http.Header, r *http.Request, result Result) *shownLimit {
	write, custom := g.Headers, g.Headers != nil
	if !custom {
		write = rateHeaders
	}
	outer, nested := r.Context().Value(shownLimitKey{}).(*shownLimit)
	if !nested || tighter(result, outer.Result) {
		write(h, result)
		return &shownLimit{result, custom}
	}
	if custom || outer.custom {
		// The two may use different names, and then both are sent.
		own := http.Header{}
		write(own, result)
		for name, values := range own {
			if _, taken := h[name]; !taken {
				h[name] = values
			}
		}
	}
	return nil
}

// tighter reports whether inner is tighter than outer, which allowed the request.
func tighter(inner, outer Result) bool {
	if inner.Remaining != outer.Remaining {
		return inner.Remaining < outer.Remaining
	}
	return !inner.Allowed || inner.ResetAfter > outer.ResetAfter
}

func rateHeaders(h http.Header, r Result) {
	h.Set("X-RateLimit-Limit", strconv.Itoa(r.Limit))
	h.Set("X-RateLimit-Remaining", strconv.Itoa(r.Remaining))
	if r.ResetAfter == Never {
		// An outer middleware may have set it.
		h.Del("X-RateLimit-Reset")
		return
	}
	h.Set("X-RateLimit-Reset", strconv.FormatInt(r.At.Add(r.ResetAfter).Add(time.Second-1).Unix(), 10))
}

// serve calls next, and tells any middleware inside it what is shown.
func serve(next http.Handler, w http.ResponseWriter, r *http.Request, shown *shownLimit) {
	if shown == nil {
		next.ServeHTTP(w, r)
		return
	}
	inner := r.WithContext(context.WithValue(r.Context(), shownLimitKey{}, shown))
	// Handlers set two fields on this copy that are read from the original: the
	// pattern by logs and traces, and the form by net/http, to delete its files.
	defer func() {
		if inner.Pattern != r.Pattern {
			r.Pattern = inner.Pattern
		}
		if inner.MultipartForm != r.MultipartForm {
			r.MultipartForm = inner.MultipartForm
		}
	}()
	next.ServeHTTP(w, inner)
}
