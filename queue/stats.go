package queue

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/redkit/redkit/internal/script"
)

var (
	stats       = script.Read("queue: Stats", lua("stats"), readStats)
	oldest      = script.Read("queue: OldestReady", lua("oldest"), readOldest)
	tenantStats = script.Read("queue: Tenants", lua("tenants"), script.All(readTenantStats))
)

// Counts is the number of jobs in each state.
type Counts struct{ Ready, Scheduled, Running, Dead int }

func (c *Counts) add(more Counts) {
	*c = Counts{c.Ready + more.Ready, c.Scheduled + more.Scheduled, c.Running + more.Running, c.Dead + more.Dead}
}

// Stats is how a queue stands, over all its shards.
type Stats struct {
	Counts
	Now    time.Time // by Redis's clock
	Paused bool

	// Done counts jobs, and Failed attempts, since the queue began.
	Done, Failed int64

	// History is the last 60 minutes, oldest first. The last is not over yet.
	History []Minute

	// EvictionRisk is the maxmemory-policy of a server that can evict jobs. It is
	// empty if none can, as far as the servers say.
	EvictionRisk string
}

// A Minute is the work that ended in one minute.
type Minute struct {
	Start        time.Time
	Done, Failed int
}

func readStats(r *script.Reply) Stats {
	s := Stats{Now: r.Clock()}
	s.Ready, s.Scheduled, s.Running, s.Done, s.Failed = r.Int(), r.Int(), r.Int(), r.Int64(), r.Int64()
	s.Paused, s.Dead, s.EvictionRisk = r.Bool(), r.Int(), r.Text()
	for ago := time.Duration(59); ago >= 0; ago-- {
		s.History = append(s.History, Minute{s.Now.Truncate(time.Minute).Add(-ago * time.Minute), r.Int(), r.Int()})
	}
	return s
}

// gather makes the same call on every shard of a scope, and returns the results.
func gather[T any](ctx context.Context, s scope, op *script.Op[T], args ...script.Arg) ([]T, error) {
	if s.route != "" {
		one, err := on(ctx, s.q, s.q.shardOf(s.route), op, args...)
		return []T{one}, err
	}
	all := make([]T, len(s.q.shards))
	return all, s.shards(func(shard int) (err error) {
		all[shard], err = on(ctx, s.q, shard, op, args...)
		return err
	})
}

// Stats reads the queue's counters, in constant time.
func (q *Queue) Stats(ctx context.Context) (Stats, error) {
	all, err := gather(ctx, scope{q: q}, stats)
	if err != nil {
		return Stats{}, err
	}
	sum := all[0]
	for _, s := range all[1:] {
		sum.add(s.Counts)
		sum.Done, sum.Failed, sum.Paused = sum.Done+s.Done, sum.Failed+s.Failed, sum.Paused || s.Paused
		sum.EvictionRisk = cmp.Or(sum.EvictionRisk, s.EvictionRisk)
		for _, m := range s.History {
			if i := int(m.Start.Sub(sum.History[0].Start) / time.Minute); i >= 0 && i < len(sum.History) {
				sum.History[i].Done += m.Done
				sum.History[i].Failed += m.Failed
			}
		}
	}
	return sum, nil
}

type oldestPage struct {
	cursor string
	age    time.Duration
	rest   string // the tenants of this page that are still to be read
}

func readOldest(r *script.Reply) oldestPage {
	return oldestPage{r.Cursor(), time.Duration(r.Int64()) * time.Second, r.Text()}
}

// OldestReady returns how long the oldest ready job has been ready, in whole
// seconds, or 0 if there is none. It looks at each tenant, up to 500 to a round trip.
func (q *Queue) OldestReady(ctx context.Context) (time.Duration, error) {
	ages := make([]time.Duration, len(q.shards))
	err := errors.Join(q.everyShard(func(shard int) (err error) {
		for page, more := (oldestPage{}), true; more && err == nil; more = page.cursor != "" || page.rest != "" {
			page, err = on(ctx, q, shard, oldest, script.Cursor(page.cursor), script.Raw(page.rest))
			ages[shard] = max(ages[shard], page.age)
		}
		return err
	})...)
	return slices.Max(ages), err
}

// TenantStats is how one tenant stands.
type TenantStats struct {
	Tenant string // "" for the jobs that have none
	Counts
	Paused      bool
	Weight, Cap int
}

func readTenantStats(r *script.Reply) TenantStats {
	name, _ := tenantName(r.Text())
	return TenantStats{name, Counts{r.Int(), r.Int(), r.Int(), r.Int()}, r.Bool(), r.Int(), r.Int()}
}

// Tenants returns up to n of the tenants that have ready or running jobs or a
// setting, those with the most ready jobs first. n can be up to 1,000.
func (q *Queue) Tenants(ctx context.Context, n int) ([]TenantStats, error) {
	shards, err := gather(ctx, scope{q: q}, tenantStats, script.Raw(""), script.Page("n", n))
	if err != nil {
		return nil, err
	}
	all := slices.Concat(shards...)
	unnamed := func(t TenantStats) bool { return t.Tenant == "" }
	if len(shards) > 1 && slices.ContainsFunc(all, unnamed) {
		whole, err := q.Tenant("").Stats(ctx)
		if err != nil {
			return nil, err
		}
		all = append(slices.DeleteFunc(all, unnamed), whole)
	}
	slices.SortFunc(all, func(a, b TenantStats) int { return cmp.Or(b.Ready-a.Ready, strings.Compare(a.Tenant, b.Tenant)) })
	return all[:min(n, len(all))], nil
}

// Stats reads the tenant's counters and settings, in constant time.
func (t Tenant) Stats(ctx context.Context) (TenantStats, error) {
	shards, err := gather(ctx, t.scope, tenantStats.Named("queue: Stats"), t.scope.tenant, script.Int(1))
	var sum TenantStats
	for _, s := range slices.Concat(shards...) {
		s.add(sum.Counts)
		sum = s
	}
	return sum, err
}
