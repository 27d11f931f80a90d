package leaderboard

import (
	"fmt"
	"math"
	"math/big"
	"strconv"

	"github.com/redkit/redkit/internal/script"
)

const maxSteps = 1_000_000

// A scale turns ratings into whole steps above its minimum, whose sums Redis
// keeps exactly. Sums of floats drift as ratings change.
type scale struct{ least, most, step float64 }

// setting checks the scale, and returns it as it is stored.
func (s scale) setting() script.Arg {
	for _, f := range []float64{s.least, s.most, s.step} {
		if math.IsNaN(f) || math.IsInf(f, 0) {
			return script.Invalid("Min, Max and Step must be finite")
		}
	}
	steps, whole := s.steps(s.most)
	switch {
	case s.step <= 0:
		return script.Invalid("Step is %v; it must be above 0", s.step)
	case s.least >= s.most:
		return script.Invalid("Min is %v; it must be below Max, which is %v", s.least, s.most)
	case !whole || steps < 1 || steps > maxSteps:
		return script.Invalid("Max must be a whole number of Steps above Min, and at most %d", maxSteps)
	}
	return script.Raw(fmt.Sprint(s.least, s.most, s.step))
}

// steps returns the nearest step to value, and whether value is on it, but for
// the rounding of decimals such as 0.1.
func (s scale) steps(value float64) (steps float64, whole bool) {
	exact := (value - s.least) / s.step
	steps = math.Round(exact)
	rounding := 1e-15 * max(math.Abs(s.least), math.Abs(s.most)) / s.step
	return steps, math.Abs(exact-steps) <= min(1e-6+rounding, 0.25)
}

func (s scale) rating(value float64) script.Arg {
	steps, whole := s.steps(value)
	if last, _ := s.steps(s.most); !whole || steps < 0 || steps > last {
		return script.Invalid("value is %v; it must be from %v to %v in steps of %v", value, s.least, s.most, s.step)
	}
	return script.Int(int64(steps))
}

// sums is what lua/lib/ratings.lua keeps for an item.
type sums struct{ count, steps, high, low int64 }

func readSums(r *script.Reply) sums {
	var n [4]int64
	if !r.Nil() {
		readIntegers(r, n[:], len(n))
	}
	return sums{n[0], n[1], n[2], n[3]}
}

func (s scale) summary(item string, of sums) Summary {
	if of.count == 0 {
		return Summary{Item: item}
	}
	count, steps := big.NewInt(of.count), big.NewInt(of.steps)

	// count² × variance = count × Σx² − (Σx)², in integers, so nothing cancels.
	spread := big.NewInt(of.high)
	spread.Mul(spread, big.NewInt(1e12)).Add(spread, big.NewInt(of.low)).Mul(spread, count)
	spreadFloat, _ := spread.Sub(spread, new(big.Int).Mul(steps, steps)).Float64()
	return Summary{item, int(of.count), s.value(of.steps, of.count), math.Sqrt(spreadFloat) / float64(of.count) * s.step}
}

// value returns the mean of count ratings that add up to steps, rounded once.
func (s scale) value(steps, count int64) float64 {
	// With whole and half stars every term is exact as a float, which is far faster.
	least, step, n := 2*s.least, 2*s.step, float64(count)
	if least == math.Trunc(least) && step == math.Trunc(step) && math.Abs(least)*n+step*float64(steps) < script.MaxExact {
		return (least*n + step*float64(steps)) / (2 * n)
	}
	mean := big.NewRat(steps, count)
	value, _ := mean.Mul(mean, decimal(s.step)).Add(mean, decimal(s.least)).Float64()
	return value
}

// decimal returns f as it was written, so that three steps of 0.1 make 0.3.
func decimal(f float64) *big.Rat {
	r, _ := new(big.Rat).SetString(strconv.FormatFloat(f, 'g', -1, 64))
	return r
}
