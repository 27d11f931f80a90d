package leaderboard

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/redkit/redkit/internal/period"
	"github.com/redkit/redkit/internal/script"
)

// A Period is a length of calendar time.
type Period string

// The periods. Weeks start on Monday.
const (
	Day   Period = "day"
	Week  Period = "week"
	Month Period = "month"
)

var units = map[Period]period.Unit{Day: period.Day, Week: period.Week, Month: period.Month}

// A calendar is the periods that a board keeps.
type calendar struct {
	kept  map[Period]time.Duration
	zone  *time.Location
	today *atomic.Pointer[day]
}

// A day is what present returns from start to end.
type day struct {
	start, end time.Time
	periods    script.Arg
}

func newCalendar(kept map[Period]time.Duration, zone *time.Location) (calendar, script.Arg) {
	var checks []script.Arg
	for p, retention := range kept {
		checks = append(checks, script.Duration("the retention of "+string(p), retention, 0),
			script.Require(units[p] != 0, fmt.Sprintf("%q is not a period", p)))
	}
	return calendar{maps.Clone(kept), zone, new(atomic.Pointer[day])}, script.Pack(checks...)
}

// names returns the set of periods as it is stored.
func (c calendar) names() script.Arg {
	return script.Raw(fmt.Sprint(slices.Sorted(maps.Keys(c.kept))))
}

// text returns the period that holds t, as parsePeriod in lua/board.lua reads it.
// With present set, the script checks that Redis's clock is in it.
func (c calendar) text(p Period, t time.Time, present bool) string {
	start, end := period.Of(t, units[p], c.zone)
	from, expiry := "", int64(0)
	if present {
		from = script.Int(start.UnixMicro()).Value()
	}
	if c.kept[p] > 0 {
		expiry = end.Add(c.kept[p]).UnixMicro()
	}
	return fmt.Sprintf("%s:%s,%s,%d,%d", p, start.Format(time.DateOnly), from, end.UnixMicro(), expiry)
}

// present returns every kept period that holds now.
func (c calendar) present(now time.Time) script.Arg {
	if d := c.today.Load(); d != nil && !now.Before(d.start) && now.Before(d.end) {
		return d.periods
	}
	var texts []string
	for p := range c.kept {
		texts = append(texts, c.text(p, now, true))
	}
	d := &day{periods: script.Raw(strings.Join(texts, " "))}
	d.start, d.end = period.Of(now, period.Day, c.zone)
	c.today.Store(d)
	return d.periods
}

// Current returns the standings of whichever day, week or month it is when they
// are read. Their calls return redkit.ErrInvalid unless Options.Periods has p.
func (b *Board) Current(p Period) Standings { return b.At(p, time.Time{}) }

// At is Current for the period that holds t. One that has expired is empty.
func (b *Board) At(p Period, t time.Time) Standings {
	s := standings{board: b, period: p, check: script.Time("t", t)}
	if _, ok := b.calendar.kept[p]; !ok {
		s.check = script.Invalid("Options.Periods does not have %q", p)
	} else if !t.IsZero() && !s.check.Refused() {
		s.fixed = b.calendar.text(p, t, false)
	}
	return Standings{s}
}

// within calls read with the period of s, as the scripts take it.
func within[T any](s standings, read func(period script.Arg) (T, error)) (T, error) {
	switch {
	case s.check.Refused():
		return read(s.check)
	case s.period == "" || s.fixed != "":
		return read(script.Raw(s.fixed))
	}
	return period.Do(&s.board.clock, func(now time.Time) (T, error) {
		return read(script.Raw(s.board.calendar.text(s.period, now, true)))
	})
}
