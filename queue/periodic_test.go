package queue_test

import (
	"context"
	"strconv"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/redkit/redkit"
	"github.com/redkit/redkit/internal/testenv"
	"github.com/redkit/redkit/queue"
)

// A replica is a worker with one periodic entry.
type replica struct {
	fixture
	w     *queue.Worker
	ticks *[]time.Time
}

func (f fixture) replica(s queue.Schedule, result error) replica {
	f.t.Helper()
	r := replica{fixture: f, ticks: new([]time.Time)}
	r.w = f.worker(queue.WorkerOptions{}, func(_ context.Context, j *job) error {
		*r.ticks = append(*r.ticks, j.ScheduledAt)
		return result
	})
	require.NoError(f.t, note.Repeat(r.w, "report", s, "tick"))
	return r
}

// ran drains, and returns the ticks of the jobs that ran.
func (r replica) ran(zone *time.Location) []string {
	r.t.Helper()
	*r.ticks = nil
	r.drain(r.w)
	var ticks []string
	for _, tick := range *r.ticks {
		ticks = append(ticks, tick.In(zone).Format("Jan 2 15:04 MST"))
	}
	return ticks
}

func TestEachTickMakesOneJobOnAnyNumberOfReplicas(t *testing.T) {
	each(t, func(t *testing.T, f fixture) {
		a, b := f.replica(queue.Every(time.Hour), nil), f.replica(queue.Cron(" @hourly\n", time.UTC), nil)
		assert.Empty(t, a.ran(time.UTC))
		f.Advance(time.Hour)
		assert.Equal(t, []string{"Jan 5 13:00 UTC"}, b.ran(time.UTC))
		assert.Empty(t, a.ran(time.UTC))

		f.Advance(30 * 24 * time.Hour)
		assert.Equal(t, []string{"Feb 4 13:00 UTC"}, a.ran(time.UTC), "one run catches up")
		assert.Empty(t, b.ran(time.UTC))

		f.Advance(time.Hour)
		assert.Empty(t, f.work(), "a worker without the entry fires nothing")
	})
}

func TestRunningReplicasShareTicks(t *testing.T) {
	each(t, func(t *testing.T, f fixture) {
		f.Unfreeze()
		ticks := make(chan time.Time, 1000)
		var stops []func() error
		for range 3 {
			w := f.worker(queue.WorkerOptions{}, func(_ context.Context, j *job) error {
				ticks <- j.ScheduledAt
				return nil
			})
			require.NoError(t, note.Repeat(w, "beat", queue.Every(20*time.Millisecond), ""))
			stops = append(stops, f.run(w))
		}
		seen := map[time.Time]bool{}
		for range 8 {
			tick := receive(t, ticks)
			require.False(t, seen[tick])
			require.Zero(t, tick.UnixMicro()%20_000)
			seen[tick] = true
		}
		for _, stop := range stops {
			require.NoError(t, stop())
		}
	})
}

func TestAFailedRunKeepsItsTickAndBlocksNoOther(t *testing.T) {
	each(t, func(t *testing.T, f fixture) {
		r := f.replica(queue.Every(time.Hour), errBusy)
		r.ran(time.UTC)
		f.Advance(time.Hour)
		r.ran(time.UTC)
		f.Advance(time.Hour)
		assert.ElementsMatch(t, []string{"Jan 5 13:00 UTC", "Jan 5 14:00 UTC"}, r.ran(time.UTC))
	})
}

func TestChangingAScheduleFiresNoTickFromBeforeTheChange(t *testing.T) {
	each(t, func(t *testing.T, f fixture) {
		old := f.replica(queue.Cron("0 9 * * *", time.UTC), nil)
		old.ran(time.UTC)
		f.Advance(24 * time.Hour)
		assert.Equal(t, []string{"Jan 6 09:00 UTC"}, old.ran(time.UTC))
		changed := f.replica(queue.Cron("0 10 * * *", time.UTC), nil)
		assert.Empty(t, changed.ran(time.UTC))
		f.Advance(24 * time.Hour)
		assert.Equal(t, []string{"Jan 7 10:00 UTC"}, changed.ran(time.UTC))
		assert.Empty(t, old.ran(time.UTC))
	})
}

func TestDaylightSavingNeitherSkipsNorDoubles(t *testing.T) {
	berlin, err := time.LoadLocation("Europe/Berlin")
	require.NoError(t, err)
	for _, c := range []struct {
		expr  string
		from  time.Time
		hours int
		want  []string
	}{
		{"30 2 * * *", time.Date(2026, 3, 29, 0, 0, 0, 0, berlin), 28, []string{"Mar 29 03:00 CEST", "Mar 30 02:30 CEST"}},
		{"30 2 * * *", time.Date(2026, 10, 25, 0, 0, 0, 0, berlin), 28, []string{"Oct 25 02:30 CEST", "Oct 26 02:30 CET"}},
		{"30 * * * *", time.Date(2026, 10, 25, 1, 0, 0, 0, berlin), 3, []string{"Oct 25 01:30 CEST", "Oct 25 02:30 CEST", "Oct 25 02:30 CET"}},
		{"30 * * * *", time.Date(2026, 3, 29, 1, 0, 0, 0, berlin), 2, []string{"Mar 29 01:30 CET", "Mar 29 03:30 CEST"}},
		{"0 1 2 * 7", time.Date(2026, 2, 1, 0, 0, 0, 0, berlin), 26, []string{"Feb 1 01:00 CET", "Feb 2 01:00 CET"}},
	} {
		t.Run(c.expr, func(t *testing.T) {
			each(t, func(t *testing.T, f fixture) {
				f.Advance(c.from.Sub(f.Now()))
				r := f.replica(queue.Cron(c.expr, berlin), nil)
				got := r.ran(berlin)
				for range c.hours {
					f.Advance(time.Hour)
					got = append(got, r.ran(berlin)...)
				}
				assert.Equal(t, c.want, got)
			})
		})
	}
}

func TestBadEntriesAreRefused(t *testing.T) {
	each(t, func(t *testing.T, f fixture) {
		w := f.replica(queue.Every(time.Hour), nil).w
		for want, s := range map[string]queue.Schedule{
			"interval": queue.Every(0), "zero value": {}, "zone is nil": queue.Cron("@daily", nil),
			"never": queue.Cron("0 0 30 2 *", time.UTC), "61": queue.Cron("61 * * * *", time.UTC),
			"fields": queue.Cron("0 0 0 * * *", time.UTC), "use Every": queue.Cron("@every 1h", time.UTC),
			"names a zone": queue.Cron("CRON_TZ=Asia/Tokyo 0 0 * * *", time.UTC),
		} {
			err := note.Repeat(w, "other", s, "")
			require.ErrorIs(t, err, redkit.ErrInvalid)
			require.ErrorContains(t, err, want)
		}
		require.ErrorContains(t, note.Repeat(w, "report", queue.Every(time.Minute), ""), "already")
		require.ErrorContains(t, note.Repeat(w, "other", queue.Every(time.Minute), "", queue.IdempotencyKey("k")), "IdempotencyKey")
	})
}

func TestDrainEndsThoughEachJobOutlastsItsPeriod(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		for _, shards := range []int{1, 3} {
			q, err := queue.New(env.Client, strconv.Itoa(shards), &queue.Options{Namespace: env.Namespace, Shards: shards})
			require.NoError(t, err)
			env.Audit(q.Schema())
			f, runs := fixture{env, t, q, &notes{}}, 0
			w := f.worker(queue.WorkerOptions{}, func(context.Context, *job) error {
				if runs++; runs < 5 {
					f.Advance(2 * time.Second)
				}
				return nil
			})
			require.NoError(t, note.Repeat(w, "slow", queue.Every(time.Second), ""))
			f.drain(w)
			f.Advance(time.Second)
			assert.Equal(t, 1, f.drain(w).Done, "%d shards", shards)
			assert.Equal(t, 1, f.drain(w).Done, "the next drain catches up")
		}
	})
}
