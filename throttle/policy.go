package throttle

import (
	"cmp"
	"fmt"
	"math"
	"math/bits"
	"slices"
	"strconv"
	"time"

	"github.com/redkit/redkit/internal/period"
	"github.com/redkit/redkit/internal/script"
)

const (
	maxLimit   = 1_000_000_000_000_000
	maxSliding = 10_000
	maxRules   = 16
	unlimited  = "u0"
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
	per   int64       // microseconds, or 0 for a quota
	unit  period.Unit // and zone, for a calendar quota
	zone  *time.Location
}

func newPolicy(letter string, per time.Duration, limit, rate int, checks ...script.Arg) Policy {
	micros := script.Duration("per", per, time.Millisecond)
	return Policy{[]rule{{id: letter + micros.Value(), limit: limit, rate: rate, per: (per + time.Microsecond - 1).Microseconds()}}, script.Pack(append(checks, micros)...)}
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

// Daily allows n from each midnight in zone to the next, however long daylight
// saving makes the day.
func Daily(n int, zone *time.Location) Policy { return calendar(n, period.Day, zone) }

// Monthly allows n in each calendar month in zone.
func Monthly(n int, zone *time.Location) Policy { return calendar(n, period.Month, zone) }

// The zone is not in the counter's id, so that changing it grants no new quota.
func calendar(n int, unit period.Unit, zone *time.Location) Policy {
	return Policy{
		[]rule{{id: "c" + strconv.Itoa(int(unit)), limit: n, unit: unit, zone: zone}},
		script.Pack(amount("n", n), script.Require(zone != nil, "zone is nil")),
	}
}

// Ever allows n in all. A key's count stays in Redis until [Limiter.Reset].
func Ever(n int) Policy { return Policy{[]rule{{id: "e0", limit: n}}, amount("n", n)} }

// Unlimited allows everything, except on a key that is blocked, and stores
// nothing. Its Limit and Remaining are math.MaxInt.
func Unlimited() Policy { return Policy{rules: []rule{{id: unlimited, limit: math.MaxInt}}} }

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

func (p Policy) hasCalendar() bool {
	return slices.ContainsFunc(p.rules, func(r rule) bool { return r.zone != nil })
}

// options returns the rules at now, for the scripts.
func (p Policy) options(now time.Time) *script.Options {
	texts, seen := make([]script.Arg, len(p.rules)), map[string]int{}
	for i, r := range p.rules {
		if seen[r.id]++; seen[r.id] > 1 {
			r.id += "r" + strconv.Itoa(seen[r.id])
		}
		texts[i] = script.Raw(r.text(now))
	}
	return script.NewOptions(texts...)
}

// text returns the rule as parseRule in lua/lib/rules.lua reads it.
func (r rule) text(now time.Time) string {
	text := fmt.Sprint(r.id, " ", r.limit, r.per, r.rate, r.recovery())
	if r.zone != nil {
		start, end := period.Of(now, r.unit, r.zone)
		text += fmt.Sprint(" ", max(start.UnixMicro(), 0), end.UnixMicro())
	}
	return text
}

// recovery returns the microseconds that a window or a bucket needs to recover from empty.
func (r rule) recovery() int64 {
	if r.rate == 0 {
		return r.per
	}
	high, low := bits.Mul64(uint64(r.limit), uint64(r.per))
	micros, rest := bits.Div64(high, low, uint64(r.rate))
	return int64(micros + min(rest, 1))
}

// memory returns how long a charge matters, taking a month for Ever.
func (p Policy) memory() (longest time.Duration) {
	for _, r := range p.rules {
		lasts := time.Duration(r.recovery()) * time.Microsecond
		switch {
		case r.unit == period.Day:
			lasts = 25 * time.Hour
		case r.per == 0 && r.id != unlimited:
			lasts = 31 * 24 * time.Hour
		}
		longest = max(longest, lasts)
	}
	return longest
}

// capacity returns the largest cost that can ever be allowed.
func (p Policy) capacity() int {
	most := 0
	for _, r := range p.rules {
		most = min(cmp.Or(most, r.limit), r.limit)
	}
	return most
}
