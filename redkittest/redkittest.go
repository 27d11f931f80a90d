// Package redkittest runs redkit in unit tests, on an in-process miniredis
// whose clock moves only when the test says so.
//
//	env := redkittest.New(t)
//	limiter, _ := throttle.New(env.Client, "login", throttle.FixedWindow(3, time.Minute), nil)
//	// ... use up the limit ...
//	env.Advance(time.Minute)
//
// The clock is Redis's. Waits inside the process, such as context deadlines and
// Options.MaxStale, go by real time.
package redkittest

import (
	"sync"
	"testing"
	"time"

	"github.com/alicebob/miniredis/v2"
	"github.com/redis/go-redis/v9"

	"github.com/redkit/redkit/internal/lostreply"
)

// An Env is a server, and a client of it. Its methods are safe for concurrent use.
type Env struct {
	Client *redis.Client
	Server *miniredis.Miniredis

	t    testing.TB
	lose lostreply.Hook
	mu   sync.Mutex
	now  time.Time
}

// An Option adjusts [New].
type Option func(*Env)

// StartAt sets the time at which the clock stands at first, in the years 1970
// to 2254. The default is noon UTC on Monday, 5 January 2026, so that no test
// depends on the day it runs.
func StartAt(t time.Time) Option {
	return func(e *Env) { e.now = t }
}

// New starts an empty server, which is closed when the test ends.
func New(t testing.TB, opts ...Option) *Env {
	t.Helper()
	e := &Env{Server: miniredis.RunT(t), t: t, now: time.Date(2026, time.January, 5, 12, 0, 0, 0, time.UTC)}
	for _, opt := range opts {
		opt(e)
	}
	// miniredis takes the zero Time for "let the clock run", and Lua holds
	// microseconds exactly only until 2255.
	if year := e.now.UTC().Year(); year < 1970 || year > 2254 {
		t.Fatalf("redkittest: StartAt: the year is %d; it must be from 1970 to 2254", year)
	}
	e.Server.SetTime(e.now)
	e.Client = redis.NewClient(&redis.Options{Addr: e.Server.Addr()})
	e.Client.AddHook(&e.lose)
	t.Cleanup(func() { _ = e.Client.Close() })
	return e
}

// Now returns the server's time as redkit reports times: in UTC, to the microsecond.
func (e *Env) Now() time.Time {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.now.UTC().Truncate(time.Microsecond)
}

// Advance moves the clock forward by d, and expires the keys whose time is up.
func (e *Env) Advance(d time.Duration) {
	if d < 0 {
		e.t.Helper()
		e.t.Errorf("redkittest: Advance: d is %v; the clock only moves forward", d)
		return
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	e.now = e.now.Add(d)
	// miniredis keeps TIME and TTLs apart.
	e.Server.FastForward(d)
	e.Server.SetTime(e.now)
}

// LoseNextReply makes the next write that redkit sends through Client take
// effect and then return redkit.ErrOutcomeUnknown, as when a connection breaks
// at the worst moment.
func (e *Env) LoseNextReply() { e.lose.Arm() }
