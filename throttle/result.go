package throttle

import (
	"time"

	"github.com/redkit/redkit/internal/script"
)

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
	if r.IsList() {
		list := r.List()
		result.Policies = script.All(readStanding)(&list)
	} else {
		result.Policies = []Standing{{Remaining: r.Int(), ResetAfter: r.Duration()}}
	}
	return result
}

func readStanding(r *script.Reply) Standing {
	s := Standing{Remaining: r.Int(), RetryAfter: r.Duration(), ResetAfter: r.Duration()}
	s.Denied = s.RetryAfter > 0
	return s
}

// sum fills in the limits, and the fields that speak for all policies.
func (r *Result) sum(p Policy) {
	for i := range min(len(r.Policies), len(p.rules)) {
		s := &r.Policies[i]
		s.Limit = p.rules[i].limit
		if i == 0 || s.Remaining < r.Remaining {
			r.Limit, r.Remaining = s.Limit, s.Remaining
		}
		r.RetryAfter = max(r.RetryAfter, s.RetryAfter)
		r.ResetAfter = max(r.ResetAfter, s.ResetAfter)
	}
	r.Allowed = r.RetryAfter == 0
}
