package throttle

import (
	"cmp"
	"context"
	"errors"
	"math"
	"net/http"
	"net/netip"
	"slices"
	"strconv"
	"time"

	"github.com/redkit/redkit"
	"github.com/redkit/redkit/internal/instance"
	"github.com/redkit/redkit/internal/script"
)

const defaultHTTPTimeout = 250 * time.Millisecond

// MiddlewareOptions adjusts [Limiter.Middleware].
type MiddlewareOptions struct {
	// TrustedProxies are the networks whose X-Forwarded-For the default key
	// believes. With a Key of your own, pass them to [ClientIP] instead.
	TrustedProxies []netip.Prefix

	// Key says whom to charge. The default is [ClientIP]. A request with an
	// empty key gets 400.
	Key func(*http.Request) string

	// Cost says how much to charge. The default is 1. A request that costs 0
	// passes without a call to Redis. One that can never fit is denied.
	Cost func(*http.Request) int

	// Policy chooses a policy in place of the limiter's, as [Limiter.With] does.
	Policy func(*http.Request) Policy

	// Headers writes the rate headers, in place of X-RateLimit-Limit, -Remaining
	// and -Reset. It is not called for [Unlimited]. Inside a tighter middleware,
	// it can only add headers that are not set yet.
	Headers func(http.Header, Result)

	// Denied writes the response to a denied request, after the rate headers and
	// Retry-After are set. The default is a plain 429.
	Denied func(http.ResponseWriter, *http.Request, Result)

	// OnError hears why a request could not be decided, for logs and metrics.
	OnError func(*http.Request, error)

	// Timeout bounds the wait for Redis. The default is 250 ms.
	Timeout time.Duration

	// FailOpen lets requests pass when Redis fails, where by default they get
	// 503. It never passes one whose key, cost, policy or Shards is wrong, or
	// whose context has ended.
	FailOpen bool
}

// Middleware returns net/http middleware that charges each request, and answers
// those over the limit with 429 and Retry-After, in seconds rounded up.
// X-RateLimit-Reset is the Unix time by which all that was used has come back.
// Each of the two is left out where waiting will not help.
//
// Where middlewares are nested, the rate headers are those of the one that has
// the least left.
func (l *Limiter) Middleware(o *MiddlewareOptions) (func(http.Handler) http.Handler, error) {
	g := &gate{limiter: l, MiddlewareOptions: instance.Options(o)}
	g.Timeout = cmp.Or(g.Timeout, defaultHTTPTimeout)
	trusted := slices.Clone(g.TrustedProxies)
	if err := script.Check("throttle: Middleware",
		script.Duration("Timeout", g.Timeout, time.Millisecond),
		script.Require(!slices.ContainsFunc(trusted, func(p netip.Prefix) bool { return !p.IsValid() }),
			"TrustedProxies has an invalid prefix"),
		script.Require(g.Key == nil || len(trusted) == 0,
			"TrustedProxies has no effect beside Key; pass them to ClientIP in Key"),
	); err != nil {
		return nil, err
	}
	if g.Key == nil {
		g.Key = func(r *http.Request) string { return ClientIP(r, trusted...) }
	}
	if g.Denied == nil {
		g.Denied = func(w http.ResponseWriter, _ *http.Request, _ Result) { refuse(w, http.StatusTooManyRequests) }
	}
	return func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if shown, ok := g.admit(w, r); ok {
				serve(next, w, r, shown)
			}
		})
	}, nil
}

type gate struct {
	MiddlewareOptions
	limiter *Limiter
}

// admit reports whether r may pass, and answers it if not. If its rate headers
// are now the tightest, it returns what they show.
func (g *gate) admit(w http.ResponseWriter, r *http.Request) (shown *shownLimit, ok bool) {
	l, cost := g.limiter, 1
	if g.Cost != nil {
		cost = g.Cost(r)
	}
	if cost == 0 {
		return nil, true
	}
	if g.Policy != nil {
		l = l.With(g.Policy(r))
	}
	key := g.Key(r)
	ctx, cancel := context.WithTimeout(r.Context(), g.Timeout)
	defer cancel()
	result, err := l.AllowN(ctx, key, cost)
	invalid := errors.Is(err, redkit.ErrInvalid)
	if invalid && cost > 1 {
		// If the key and the policy are good, the cost can never fit.
		result, err = l.Peek(ctx, key)
		result.Allowed, result.RetryAfter = false, Never
	}
	if err != nil {
		if g.OnError != nil {
			g.OnError(r, err)
		}
		switch {
		case key == "":
			refuse(w, http.StatusBadRequest)
		case errors.Is(err, redkit.ErrInvalid), errors.Is(err, redkit.ErrConflict):
			refuse(w, http.StatusInternalServerError)
		case g.FailOpen && !invalid && r.Context().Err() == nil:
			// A client can end its own context, which must not get it past the limit.
			return nil, true
		default:
			refuse(w, http.StatusServiceUnavailable)
		}
		return nil, false
	}
	if result.Limit != math.MaxInt {
		shown = g.show(w.Header(), r, result)
	}
	if !result.Allowed {
		if result.RetryAfter != Never {
			w.Header().Set("Retry-After", strconv.FormatInt(int64((result.RetryAfter-1)/time.Second+1), 10))
		}
		g.Denied(w, r, result)
	}
	return shown, result.Allowed
}

func refuse(w http.ResponseWriter, status int) { http.Error(w, http.StatusText(status), status) }
