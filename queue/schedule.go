package queue

import (
	"strings"
	"time"

	"github.com/netresearch/go-cron"

	"github.com/redkit/redkit/internal/period"
	"github.com/redkit/redkit/internal/script"
)

// A Schedule is the ticks of a periodic job. A bad one is refused by [Kind.Repeat].
type Schedule struct {
	text  string
	next  func(after time.Time) time.Time // the zero Time if there is none
	check script.Arg
}

// Every ticks at each multiple of d since 1970, so every process agrees on the
// ticks. d is at least 10 ms.
func Every(d time.Duration) Schedule {
	step := d.Microseconds()
	return Schedule{"every " + d.String(), func(after time.Time) time.Time {
		return time.UnixMicro((after.UnixMicro()/step + 1) * step)
	}, script.Duration("the interval", d, 10*time.Millisecond)}
}

// As in crontab, a day matches if its date or its weekday does.
var cronParser = cron.MustNewParser(cron.Minute | cron.Hour | cron.Dom | cron.Month | cron.Dow | cron.Descriptor |
	cron.DowOrDom | cron.StepWildcard | cron.LenientSteps | cron.DomL).WithMaxSearchYears(9)

// Cron ticks as a crontab line does in zone. expr has five fields (minute, hour,
// day, month, weekday), or is a word such as "@daily".
//
// A time that daylight saving skips ticks at the end of the gap, and one that it
// repeats ticks the first time. A schedule for all hours follows the real ones.
func Cron(expr string, zone *time.Location) Schedule {
	expr = strings.TrimSpace(expr)
	parsed, err := cronParser.Parse(expr)
	spec, ok := parsed.(*cron.SpecSchedule)
	switch {
	case zone == nil:
		return Schedule{check: script.Invalid("zone is nil")}
	case strings.Contains(expr, "TZ="):
		return Schedule{check: script.Invalid("cron expression %q names a zone; pass that as the second argument", expr)}
	case err != nil:
		return Schedule{check: script.Invalid("cron expression %q: %v", expr, err)}
	case !ok:
		return Schedule{check: script.Invalid("%q is not a cron expression; for an interval use Every", expr)}
	}
	s := Schedule{text: expr + " " + zone.String()}
	const allHours = 1<<24 - 1
	if spec.Hour&allHours == allHours {
		spec.Location, s.next = zone, spec.Next
	} else {
		spec.Location, s.next = time.UTC, func(after time.Time) time.Time {
			for wall := spec.Next(period.Wall(after, zone)); !wall.IsZero(); wall = spec.Next(wall) {
				if tick := period.Instant(wall, zone); tick.After(after) {
					return tick
				}
			}
			return time.Time{}
		}
	}
	if s.next(time.Unix(0, 0)).IsZero() {
		s.check = script.Invalid("cron expression %q never ticks", expr)
	}
	return s
}

// latest returns the last tick up to now, given one that is no later.
func (s Schedule) latest(tick, now time.Time) time.Time {
	// After a long outage, most of the ticks need not be counted through.
	for back := time.Second; now.Add(-back).After(tick); back *= 2 {
		if recent := s.next(now.Add(-back)); !recent.After(now) {
			tick = recent
			break
		}
	}
	for next := s.next(tick); !next.IsZero() && !next.After(now); next = s.next(tick) {
		tick = next
	}
	return tick
}
