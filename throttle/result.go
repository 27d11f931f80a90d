package throttle

import (
	"math"
	"math/bits"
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

// A decision is the reply of lua/allow.lua or lua/peek.lua.
type decision struct {
	Result
	charged string // the counter, if that is the whole reply
}

func readDecision(r *script.Reply) decision {
	result := Result{At: r.Clock()}
	if r.Len() == 1 {
		return decision{result, r.Text()}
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
	return decision{Result: result}
}

// standing works out how a bucket or a window stands from a counter that was charged at
// a time. lua/lib/algorithms.lua describes the counters.
func (r rule) standing(counter string, at time.Time) Standing {
	// The script has just written it, so it parses.
	next := func() uint64 {
		_, counter, _ = strings.Cut(counter, " ")
		n, _ := strconv.ParseUint(counter[:strings.IndexAny(counter, " ;")], 10, 64)
		return n
	}
	left, used := next()-uint64(at.UnixMicro()), next()
	if isBucket := r.rate > 0; isBucket {
		rounding := used
		high, low := bits.Mul64(left, uint64(r.rate))
		low, borrow := bits.Sub64(low, rounding, 0)
		whole, part := bits.Div64(high-borrow, low, uint64(r.per))
		used = whole + min(part, 1)
	}
	return Standing{Remaining: r.limit - int(used), ResetAfter: time.Duration(left) * time.Microsecond}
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
