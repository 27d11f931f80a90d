package queue

import (
	"context"
	"errors"
	"fmt"

	"github.com/redkit/redkit/internal/script"
)

const enqueueAll = "queue: EnqueueAll"

// A Draft is one job for [Kind.EnqueueAll].
type Draft[T any] struct {
	Args    T
	Options []EnqueueOption
}

// EnqueueAll adds any number of jobs, in order, a few hundred to a round trip.
// If any is invalid, none is added.
//
// There is a result for each draft, also after an error. One with no ID was not
// added, or, if the error wraps redkit.ErrOutcomeUnknown, may have been.
func (k Kind[T]) EnqueueAll(ctx context.Context, q *Queue, drafts []Draft[T]) (results []Enqueued, err error) {
	results, replicas := make([]Enqueued, len(drafts)), 0
	jobs, places, plain := make([]draft, len(drafts)), make([][]int, len(q.shards)), true
	for i, job := range drafts {
		t, report := k.announce(ctx, q, k.defaults.with(job.Options))
		if report != nil {
			defer func() {
				if results[i].ID != "" {
					report(results[i], nil)
				} else {
					report(Enqueued{}, err)
				}
			}()
		}
		d := k.draft(q, encode(job.Args, q.maxPayload), t)
		jobs[i], replicas, plain = d, max(replicas, d.replicas), plain && d.isPlain()
		if d.body.Refused() {
			return results, script.Check(fmt.Sprintf("%s: draft %d", enqueueAll, i), d.body)
		}
		shard := q.shardOf(d.route)
		places[shard] = append(places[shard], i)
	}
	return results, errors.Join(q.everyShard(func(shard int) error {
		if len(places[shard]) == 0 {
			return nil
		}
		ids, rows := make([]script.Arg, len(places[shard])), make([][]script.Arg, len(places[shard]))
		for n, i := range places[shard] {
			jobs[i].replicas, ids[n] = replicas, jobs[i].id(shard)
			rows[n] = jobs[i].args(ids[n], plain)
		}
		var outcomes []script.Outcome[Enqueued]
		err := q.checkPlace(ctx, shard, enqueueAll)
		if err == nil {
			outcomes, err = scriptFor(plain).Named(enqueueAll).DoAll(ctx, q.writeTo(shard, replicas), rows)
		}
		for i, o := range outcomes {
			if o.Err == nil {
				results[places[shard][i]] = o.Value.or(ids[i])
			}
		}
		if err != nil {
			q.avoid(shard, err)
		}
		return err
	})...)
}
