package shorturl

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/redkit/redkit"
	"github.com/redkit/redkit/internal/period"
	"github.com/redkit/redkit/internal/script"
)

// ErrEnded means that a link has expired or reached its cap. It wraps
// redkit.ErrNotFound.
var ErrEnded = fmt.Errorf("%w: the link has ended", redkit.ErrNotFound)

var (
	visit = script.Write("shorturl: Visit", lua("visit"), (*script.Reply).Text)
	daily = script.Read("shorturl: Daily", lua("daily"), script.All(readCount))
)

// A Day is a link's visits on one calendar day.
type Day struct {
	Start  time.Time // in Options.Zone
	Visits int64
}

// Visit counts a visit and returns the link's target. The error is [ErrEnded] or
// redkit.ErrNotFound if the code leads nowhere, and then nothing is counted.
func (s *Store) Visit(ctx context.Context, code string) (string, error) {
	checked := codeArg(code)
	url, err := period.Do(&s.clock, func(now time.Time) (string, error) {
		start, end := period.Of(now, period.Day, s.zone)
		return visit.Do(ctx, s.slot, s.linkKey(checked), s.daysKey(checked),
			date(start), script.Int(start.UnixMicro()), script.Int(end.UnixMicro()))
	})
	if err == nil && url == "" {
		return "", fmt.Errorf("%s: %w", visit.Name(), ErrEnded)
	}
	return url, err
}

// Daily returns a link's visits on each of the last n days, up to 1,000, or
// redkit.ErrNotFound. Today comes last, and days without visits are included.
func (s *Store) Daily(ctx context.Context, code string, n int) ([]Day, error) {
	if err := script.Check(daily.Name(), script.Page("n", n)); err != nil {
		return nil, err
	}
	checked := codeArg(code)
	return period.Do(&s.clock, func(now time.Time) ([]Day, error) {
		today, end := period.Of(now, period.Day, s.zone)
		days, dates, start := make([]Day, n), make([]script.Arg, n), today
		for i := range slices.Backward(days) {
			days[i].Start, dates[i] = start, date(start)
			start, _ = period.Of(start.Add(-time.Second), period.Day, s.zone)
		}
		counts, err := daily.Do(ctx, s.slot, s.linkKey(checked), s.daysKey(checked), script.Pack(dates...),
			script.Int(today.UnixMicro()), script.Int(end.UnixMicro()))
		if err != nil {
			return nil, err
		}
		for i, count := range counts {
			days[i].Visits = count
		}
		return days, nil
	})
}

func date(start time.Time) script.Arg { return script.Raw(start.Format(time.DateOnly)) }

func readCount(r *script.Reply) int64 {
	if r.Nil() {
		return 0
	}
	return r.Int64()
}
