package script

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"time"

	"github.com/redkit/redkit"
)

// The limits that all packages share.
const (
	MaxName = 200
	MaxID   = 1 << 10
	MaxBody = 64 << 10
	MaxPage = 1000

	// MaxExact is the largest integer below which Lua and sorted sets hold all.
	MaxExact = 1 << 53

	// MaxGivenID bounds imported and reserved ids, and leaves the counter room.
	MaxGivenID = MaxExact / 2
)

// An Arg is a checked argument: its value, or the reason that it is refused.
// A call with a refused argument fails before any I/O.
type Arg struct {
	value string
	err   error
}

// Check returns the first refusal among args, as an error of the named operation.
func Check(op string, args ...Arg) error {
	for _, arg := range args {
		if arg.err != nil {
			return fmt.Errorf("%s: %w", op, arg.err)
		}
	}
	return nil
}

// Invalid is a refused argument.
func Invalid(format string, a ...any) Arg {
	return Arg{err: fmt.Errorf("%w: %s", redkit.ErrInvalid, fmt.Sprintf(format, a...))}
}

// Require is an empty argument, which is refused with message unless ok.
func Require(ok bool, message string) Arg {
	if !ok {
		return Invalid("%s", message)
	}
	return Arg{}
}

// Map changes the value of an argument that was accepted.
func (a Arg) Map(change func(string) string) Arg {
	if a.err == nil {
		a.value = change(a.value)
	}
	return a
}

// Refused reports whether the argument was refused.
func (a Arg) Refused() bool { return a.err != nil }

// Value returns what is sent for an argument that was accepted.
func (a Arg) Value() string { return a.value }

// Raw is a string that needs no check.
func Raw(s string) Arg { return Arg{value: s} }

// Text is a string of up to limit bytes.
func Text(field, s string, limit int) Arg {
	if len(s) > limit {
		return Invalid("%s is %d bytes; the limit is %d", field, len(s), limit)
	}
	return Raw(s)
}

// Filled is a string of 1 to limit bytes.
func Filled(field, s string, limit int) Arg {
	if s == "" {
		return Invalid("%s is empty", field)
	}
	return Text(field, s, limit)
}

// ID is an id or a member. To make it part of a key, Map it with keys.Escape.
func ID(field, s string) Arg { return Filled(field, s, MaxID) }

// Int is an integer that needs no check.
func Int[N ~int | ~int64](n N) Arg { return Raw(strconv.FormatInt(int64(n), 10)) }

// Range is an integer from least to most.
func Range[N ~int | ~int64](field string, n, least, most N) Arg {
	if n < least || n > most {
		return Invalid("%s is %v; it must be from %v to %v", field, n, least, most)
	}
	return Int(n)
}

// Page is the size of a page.
func Page(field string, n int) Arg { return Range(field, n, 1, MaxPage) }

// Cursor is the cursor of a SCAN command, where "" is the start.
func Cursor(at string) Arg { return Raw(cmp.Or(at, "0")) }

// Bool is "1" or "".
func Bool(b bool) Arg {
	if b {
		return Raw("1")
	}
	return Arg{}
}

// Float is a finite number, written so that it reads back exactly.
func Float(field string, f float64) Arg {
	if math.IsNaN(f) || math.IsInf(f, 0) {
		return Invalid("%s is %v; it must be finite", field, f)
	}
	if f == math.Trunc(f) && math.Abs(f) <= MaxExact {
		return Int(int64(f))
	}
	return Raw(strconv.FormatFloat(f, 'g', -1, 64))
}

// MaxDuration keeps the clock plus any duration exact in Lua.
const MaxDuration = 100 * 365 * 24 * time.Hour

// Duration is a duration of at least least, in microseconds, rounded up.
func Duration(field string, d, least time.Duration) Arg {
	if arg := Range(field, d, least, MaxDuration); arg.err != nil {
		return arg
	}
	return Int((d + time.Microsecond - 1).Microseconds())
}

// Time is an instant in Unix microseconds, which Lua holds exactly from the
// year 1685 to 2254. The zero Time is "".
func Time(field string, t time.Time) Arg {
	if t.IsZero() {
		return Arg{}
	}
	if year := t.UTC().Year(); year < 1685 || year > 2254 {
		return Invalid("%s is in the year %d; it must be from 1685 to 2254", field, year)
	}
	return Int(t.UnixMicro())
}
