// Package period finds calendar periods in a time zone. Lua knows no zones, so
// Go proposes a period and the script checks it against Redis's clock.
package period

import (
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/redkit/redkit/internal/script"
)

// A Unit is a length of period. Weeks start on Monday.
type Unit int

// The units.
const (
	Day Unit = iota + 1
	Week
	Month
)

// Wall returns what a clock in zone shows at t, as a time in UTC, where every
// day has 24 hours.
func Wall(t time.Time, zone *time.Location) time.Time {
	_, offset := t.In(zone).Zone()
	return t.UTC().Add(time.Duration(offset) * time.Second)
}

// Instant returns the first instant at which a clock in zone shows wall or
// later. So a time that daylight saving skips is the end of the gap, and one that
// it repeats is the first of the two. time.Date promises neither.
func Instant(wall time.Time, zone *time.Location) time.Time {
	for t := wall.Add(-24 * time.Hour); ; {
		_, end := t.In(zone).ZoneBounds()
		at := t.Add(max(wall.Sub(Wall(t, zone)), 0))
		if end.IsZero() || !end.After(t) || at.Before(end) {
			return at.In(zone)
		}
		t = end
	}
}

// Of returns the period that holds t: from start, up to but not including end.
func Of(t time.Time, unit Unit, zone *time.Location) (start, end time.Time) {
	first, months, days := Wall(t, zone).Truncate(24*time.Hour), 0, 1
	switch unit {
	case Week:
		first, days = first.AddDate(0, 0, -(int(first.Weekday())+6)%7), 7
	case Month:
		first, months, days = first.AddDate(0, 0, 1-first.Day()), 1, 0
	}
	start, end = Instant(first, zone), Instant(first.AddDate(0, months, days), zone)
	if !t.Before(end) {
		// The clock went back across midnight, and the new period has begun.
		return end, Instant(first.AddDate(0, 2*months, 2*days), zone)
	}
	return start, end
}

// A Clock guesses Redis's time. Its zero value guesses the local time.
type Clock struct{ ahead atomic.Int64 }

// Do calls try with a guess at Redis's time. If the script answers with
// fail('PERIOD'), having changed nothing, Do tries again with the time that it saw.
func Do[T any](c *Clock, try func(now time.Time) (T, error)) (T, error) {
	now := time.Now().Add(time.Duration(c.ahead.Load()))
	for tries := 1; ; tries++ {
		result, err := try(now)
		wrong, ok := errors.AsType[script.PeriodError](err)
		if !ok || tries == 5 {
			return result, err
		}
		now = wrong.Now
		c.ahead.Store(int64(time.Until(now)))
	}
}

// Describe returns a zone as it is stored: its name, and then in parentheses what
// processes must agree on. Names do not tell, as every machine has its own "Local".
func Describe(zone *time.Location) string {
	offset := func(month time.Month) string { return time.Date(2026, month, 15, 12, 0, 0, 0, zone).Format("-07:00") }
	return fmt.Sprintf("%s (%s in January, %s in July)", zone, offset(time.January), offset(time.July))
}
