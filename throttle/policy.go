package throttle

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/redkit/redkit/internal/script"
)

const (
	maxLimit   = 1_000_000_000_000_000
	maxSliding = 10_000
	maxRules   = 16
)

// A Policy says how much is allowed. A policy with a bad argument is refused
// where it is used. Periods run from a millisecond to 100 years, and are
// rounded up to a microsecond.
type Policy struct {
	rules []rule
	check script.Arg
}

type rule struct {
	id    string // of the counter: the algorithm's letter and the period
	limit int
	rate  int
}

func newPolicy(letter string, per time.Duration, limit, rate int, checks ...script.Arg) Policy {
	period := script.Duration("per", per, time.Millisecond)
	return Policy{[]rule{{letter + period.Value(), limit, rate}}, script.Pack(append(checks, period)...)}
}

func amount(field string, n int) script.Arg { return script.Range(field, int64(n), 1, maxLimit) }

// FixedWindow allows n in each window of length per. A window opens at the
// first event after the last one closed. It is the cheapest policy, but a span
// of per that straddles two windows can hold up to 2n-1 events.
func FixedWindow(n int, per time.Duration) Policy {
	return newPolicy("f", per, n, 0, amount("n", n))
}

// SlidingWindow never allows more than n in any span of per, and denies nothing
// else. It stores the time of each event, so n can be at most 10,000.
func SlidingWindow(n int, per time.Duration) Policy {
	return newPolicy("s", per, n, 0, script.Range("n", n, 1, maxSliding))
}

// TokenBucket allows events from a bucket that holds burst tokens, starts full,
// and refills evenly at n each per. A span of length d holds at most
// burst + d×n/per events. The arithmetic is exact for every rate.
func TokenBucket(n int, per time.Duration, burst int) Policy {
	fills := float64(burst) * float64(per) / float64(n)
	return newPolicy("b", per, burst, n, amount("n", n), amount("burst", burst),
		script.Require(fills <= float64(script.MaxDuration), "the bucket takes over 100 years to fill"))
}

// All allows what every one of up to 16 policies allows. It charges all of them
// or none.
func All(policies ...Policy) Policy {
	var all Policy
	checks := []script.Arg{script.Require(len(policies) > 0, "All has no policies")}
	for _, p := range policies {
		all.rules = append(all.rules, p.rules...)
		checks = append(checks, p.checked())
	}
	all.check = script.Pack(append(checks, script.Range("the number of policies", len(all.rules), 0, maxRules))...)
	return all
}

func (p Policy) checked() script.Arg {
	return script.Pack(p.check, script.Require(len(p.rules) > 0, "the Policy is the zero value"))
}

// text returns the rules as parse in lua/record.lua reads them.
func (p Policy) text() string {
	var text strings.Builder
	seen := map[string]int{}
	for _, r := range p.rules {
		id := r.id
		if seen[r.id]++; seen[r.id] > 1 {
			id += "r" + strconv.Itoa(seen[r.id])
		}
		fmt.Fprintf(&text, " %s,%d,%d", id, r.limit, r.rate)
	}
	return text.String()
}

// capacity returns the largest cost that can ever be allowed.
func (p Policy) capacity() int {
	most := 0
	for _, r := range p.rules {
		most = min(cmp.Or(most, r.limit), r.limit)
	}
	return most
}
