package period_test

import (
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/redkit/redkit/internal/period"
)

func TestPeriodsFollowTheZone(t *testing.T) {
	for _, c := range []struct {
		zone, at   string
		unit       period.Unit
		start, end string
	}{
		{"UTC", "2026-01-04T23:59:59Z", period.Week, "2025-12-29T00:00:00Z", "2026-01-05T00:00:00Z"},
		{"Asia/Kolkata", "2028-01-31T18:30:00Z", period.Month, "2028-02-01T00:00:00+05:30", "2028-03-01T00:00:00+05:30"},
		{"Europe/Berlin", "2026-03-29T12:00:00Z", period.Day, "2026-03-29T00:00:00+01:00", "2026-03-30T00:00:00+02:00"},
		// Midnight is skipped, midnight comes twice, and a whole day is skipped.
		{"America/Sao_Paulo", "2018-11-04T12:00:00Z", period.Day, "2018-11-04T01:00:00-02:00", "2018-11-05T00:00:00-02:00"},
		{"America/Havana", "2025-11-02T05:30:00Z", period.Day, "2025-11-02T00:00:00-04:00", "2025-11-03T00:00:00-05:00"},
		{"Pacific/Apia", "2011-12-29T20:00:00Z", period.Day, "2011-12-29T00:00:00-10:00", "2011-12-31T00:00:00+14:00"},
	} {
		zone, err := time.LoadLocation(c.zone)
		require.NoError(t, err)
		at, err := time.Parse(time.RFC3339, c.at)
		require.NoError(t, err)
		start, end := period.Of(at, c.unit, zone)
		assert.Equal(t, []string{c.start, c.end}, []string{start.Format(time.RFC3339), end.Format(time.RFC3339)}, c.zone)
	}
}

func TestDaysLeaveNoGaps(t *testing.T) {
	for _, name := range []string{"America/Goose_Bay", "America/Santiago", "Australia/Lord_Howe", "Africa/Cairo"} {
		zone, err := time.LoadLocation(name)
		require.NoError(t, err)
		for _, year := range []int{2005, 2026, 2040} {
			var last time.Time
			for at := time.Date(year, 1, 1, 0, 0, 0, 0, time.UTC); at.Before(time.Date(year+1, 1, 3, 0, 0, 0, 0, time.UTC)); at = at.Add(50 * time.Minute) {
				start, end := period.Of(at, period.Day, zone)
				if at.Before(start) || !at.Before(end) || !last.IsZero() && !last.Equal(end) && !last.Equal(start) {
					require.Failf(t, "wrong day", "%s at %v: %v to %v", name, at, start, end)
				}
				last = end
			}
		}
	}
}
