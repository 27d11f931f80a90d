package throttle

import (
	"cmp"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/redkit/redkit/internal/script"
)

// Never is the RetryAfter or ResetAfter of a key for which waiting does not help.
const Never time.Duration = math.MaxInt64

// A Result is a decision, and how the key stands after it. Under [All], Limit
// and Remaining are those of the policy that has the least left.
type Result struct {
	Allowed   bool
	Limit     int
	Remaining int

	// RetryAfter is the shortest wait after which the same call is allowed, if
	// no other comes first. It is 0 for a call that was allowed.
	RetryAfter time.Duration

	// ResetAfter is the time until all that was used has come back.
	ResetAfter time.Duration

	// Cost is what the call charged: 0 if it was denied.
	Cost int

	// Blocked says that the call was denied because of [Limiter.Block].
	Blocked bool

	// At is the time of the decision, by Redis's clock.
	At time.Time

	// Policies says how each policy stands, in the order given to [All].
	Policies []Standing
}

// A Standing is one policy's part in a [Result].
type Standing struct {
	Denied                 bool
	Limit, Remaining       int
	RetryAfter, ResetAfter time.Duration
}

func readResult(r *script.Reply) Result {
	result := Result{At: r.Clock()}
	if r.Len() == 1 {
		result.Policies = []Standing{readAllowed(r)}
	}
	for r.Len() > 1 {
		s := Standing{Remaining: r.Int(), RetryAfter: readWait(r), ResetAfter: readWait(r)}
		s.Denied = s.RetryAfter > 0
		result.Policies = append(result.Policies, s)
	}
	if r.More() {
		block := r.Duration()
		result.Blocked, result.RetryAfter, result.ResetAfter = block > 0, block, block
	}
	return result
}

// readAllowed reads the short reply of lua/allow.lua.
func readAllowed(r *script.Reply) Standing {
	left, right, _ := strings.Cut(r.Text(), " ")
	remaining, errLeft := strconv.Atoi(left)
	reset, errRight := strconv.ParseInt(right, 10, 64)
	if err := cmp.Or(errLeft, errRight); err != nil {
		r.Fail(err)
	}
	return Standing{Remaining: remaining, ResetAfter: time.Duration(reset) * time.Microsecond}
}

func readWait(r *script.Reply) time.Duration {
	if d := r.Duration(); d >= 0 {
		return d
	}
	return Never
}

// sum fills in the limits, and the fields that speak for all policies.
func (r *Result) sum(p Policy) {
	for i := range min(len(r.Policies), len(p.rules)) {
		s := &r.Policies[i]
		if s.Limit = p.rules[i].limit; p.rules[i].id == unlimited {
			s.Remaining = s.Limit
		}
		if i == 0 || s.Remaining < r.Remaining {
			r.Limit, r.Remaining = s.Limit, s.Remaining
		}
		r.RetryAfter = max(r.RetryAfter, s.RetryAfter)
		r.ResetAfter = max(r.ResetAfter, s.ResetAfter)
	}
	r.Allowed = r.RetryAfter == 0
	if r.Blocked {
		r.Remaining = 0
	}
}
