package leaderboard

import (
	"context"
	"fmt"
	"maps"
	"slices"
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
	rules []script.Arg // the board's, with which every script's options start
	today *atomic.Pointer[day]
}

// A day is the scripts' options from start to end.
type day struct {
	start, end time.Time
	all        *script.Options            // for a write
	each       map[Period]*script.Options // for a read
}

func newCalendar(kept map[Period]time.Duration, zone *time.Location) (calendar, script.Arg) {
	var checks []script.Arg
	for p, retention := range kept {
		checks = append(checks, script.Duration("the retention of "+string(p), retention, 0),
			script.Require(units[p] != 0, fmt.Sprintf("%q is not a period", p)))
	}
	return calendar{kept: maps.Clone(kept), zone: zone, today: new(atomic.Pointer[day])}, script.Pack(checks...)
}

// names returns the set of periods as it is stored.
func (c calendar) names() script.Arg {
	return script.Raw(fmt.Sprint(slices.Sorted(maps.Keys(c.kept))))
}

// zoneName returns the zone as it is stored. Without periods it is not.
func (c calendar) zoneName() script.Arg {
	if len(c.kept) == 0 {
		return script.Raw("")
	}
	return script.Raw(period.Describe(c.zone))
}

// options returns the board's rules and then the periods that hold t, as
// lua/lib/periods.lua reads them. With present set, the script checks that Redis's
// clock is in them.
func (c calendar) options(t time.Time, present bool, periods ...Period) *script.Options {
	options := slices.Clone(c.rules)
	for _, p := range periods {
		start, end := period.Of(t, units[p], c.zone)
		from, expiry := script.Raw(""), script.Int(0)
		if present {
			from = script.Int(start.UnixMicro())
		}
		if c.kept[p] > 0 {
			expiry = script.Int(end.Add(c.kept[p]).UnixMicro())
		}
		options = append(options, script.Raw(string(p)+":"+start.Format(time.DateOnly)), from, script.Int(end.UnixMicro()), expiry)
	}
	return script.NewOptions(options...)
}

// dayOf returns the day that holds now.
func (c calendar) dayOf(now time.Time) *day {
	if d := c.today.Load(); d != nil && !now.Before(d.start) && now.Before(d.end) {
		return d
	}
	d := &day{all: c.options(now, true, slices.Sorted(maps.Keys(c.kept))...), each: map[Period]*script.Options{}}
	for p := range c.kept {
		d.each[p] = c.options(now, true, p)
	}
	d.start, d.end = period.Of(now, period.Day, c.zone)
	c.today.Store(d)
	return d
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
		s = s.fixedAt(t)
	}
	return Standings{s}
}

// fixedAt returns s for the period that holds t, whatever the time is when it is read.
func (s standings) fixedAt(t time.Time) standings {
	start, _ := period.Of(t, units[s.period], s.board.calendar.zone)
	s.start, s.fixed = start.Unix(), s.board.calendar.options(t, false, s.period)
	return s
}

// within makes a call that reads the standings s.
func within[T any](ctx context.Context, s standings, op *script.Op[T], args ...script.Arg) (T, error) {
	b := s.board
	switch {
	case s.check.Refused():
		return *new(T), script.Check(op.Name(), s.check)
	case s.period == "":
		return op.Do(ctx, b.slot, args...)
	case s.fixed != nil:
		return op.DoWith(ctx, b.slot, s.fixed, args...)
	}
	return period.Do(&b.clock, func(now time.Time) (T, error) {
		return op.DoWith(ctx, b.slot, b.calendar.dayOf(now).each[s.period], args...)
	})
}

// inPresentPeriods makes a call that writes for all time and in each present period.
func inPresentPeriods[T any](ctx context.Context, b *Board, op *script.Op[T], args ...script.Arg) (T, error) {
	if len(b.calendar.kept) == 0 {
		return op.Do(ctx, b.slot, args...)
	}
	return period.Do(&b.clock, func(now time.Time) (T, error) {
		return op.DoWith(ctx, b.slot, b.calendar.dayOf(now).all, args...)
	})
}
