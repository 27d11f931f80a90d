package queue

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime/debug"
	"strings"
	"time"

	"github.com/redkit/redkit/internal/guard"
	"github.com/redkit/redkit/internal/script"
)

// The causes with which a handler's context is cancelled.
var (
	errLeaseLost = errors.New("queue: the lease on the job was lost")
	errCancelled = errors.New("queue: the job was cancelled")
	errStopping  = errors.New("queue: the worker is stopping")
)

const (
	suspectAfter = 2 // lost leases; claim in lua/lib/claim.lua agrees
	maxLost      = 5
	maxError     = 4 << 10
	unknownDelay = 10 * time.Second
)

// Middleware can tell with [errors.Is] what a handler has asked for.
var (
	ErrPermanent = errors.New("queue: permanent failure") // matches errors from [Permanent]
	ErrSnoozed   = errors.New("queue: snoozed")           // matches errors from [Snooze]
)

type permanent struct{ error }

func (p permanent) Unwrap() error      { return p.error }
func (permanent) Is(target error) bool { return target == ErrPermanent }

// Permanent wraps a handler's error so that the job is dead at once, with no
// retry. Permanent(nil) is nil.
func Permanent(err error) error {
	if err == nil {
		return nil
	}
	return permanent{err}
}

type snooze time.Duration

func (s snooze) Error() string { return "snoozed for " + time.Duration(s).String() }

func (snooze) Is(target error) bool { return target == ErrSnoozed }

// Snooze returns an error with which a handler asks to run again after d, with
// no attempt used.
func Snooze(d time.Duration) error { return snooze(d) }

// A fate is where a job goes next. See putBack in lua/lib/held.lua.
type fate string

const (
	done  fate = "done"
	back  fate = "back"
	later fate = "later"
	retry fate = "retry"
	dead  fate = "dead"
)

// A task is a job in a worker's hands.
type task struct {
	record
	claim   string
	size    int
	suspect bool // holds the worker's token for suspects
	cancel  context.CancelCauseFunc

	// The session's mutex guards the outcome, which is set once.
	outcome
	unsure bool // sent in a call whose reply was lost
}

type outcome struct {
	fate  fate
	delay time.Duration
	used  int
	err   error
}

// refuse returns the outcome of a job that must not start, if it is one.
func (t *task) refuse(corrupt error, h Handler, now time.Time) (outcome, bool) {
	switch {
	case corrupt != nil:
		return outcome{fate: dead, err: corrupt}, true
	case t.lost >= maxLost:
		return outcome{fate: dead, used: t.Attempt - 1, err: fmt.Errorf("its worker died or lost its lease %d times", t.lost)}, true
	case t.expiry > 0 && now.Sub(t.ScheduledAt) > t.expiry:
		return outcome{fate: dead, used: t.Attempt - 1, err: fmt.Errorf("expired: it could not start within %v of being due", t.expiry)}, true
	case h == nil:
		// Another worker may know the kind, as in a rolling deploy.
		return outcome{fate: later, delay: unknownDelay - rand.N(unknownDelay/2)}, true
	}
	return outcome{}, false
}

// run calls the handler, and then finish, however the handler ends.
func (t *task) run(ctx context.Context, w *Worker, h Handler, finish func(outcome)) {
	err := errors.New("the handler called runtime.Goexit")
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n\n%s", cause, debug.Stack())
		}
		finish(t.judge(ctx, w, guard.Error(err)))
	}()
	job := t.Job
	limited := ctx
	if t.timeout > 0 {
		var cancel context.CancelFunc
		limited, cancel = context.WithTimeout(ctx, t.timeout)
		defer cancel()
	}
	err = h(limited, &job)
}

func (t *task) judge(ctx context.Context, w *Worker, err error) outcome {
	if err == nil {
		return outcome{fate: done}
	}
	final := errors.Is(err, ErrPermanent)
	nap, snoozed := errors.AsType[snooze](err)
	switch {
	case snoozed:
		return outcome{fate: later, delay: time.Duration(nap)}
	case ctx.Err() != nil && !final:
		return outcome{fate: back}
	case final || t.Attempt >= t.MaxAttempts:
		return outcome{fate: dead, used: t.Attempt, err: err}
	}
	delay := backoff(t.Attempt)
	w.guarded("Backoff", func() { delay = w.opts.Backoff(t.Attempt) })
	return outcome{retry, delay, t.Attempt, err}
}

// args returns what finishOthers in lua/lib/held.lua reads.
func (t *task) args() []script.Arg {
	message := ""
	if t.err != nil {
		if message = t.err.Error(); len(message) > maxError {
			message = strings.ToValidUTF8(message[:maxError], "")
		}
	}
	return []script.Arg{
		script.Raw(t.ID), script.Raw(t.claim), script.Raw(string(t.fate)),
		micros(t.delay), script.Int(t.used), script.Raw(message),
	}
}
