package queue

import (
	"context"
	"errors"
	"fmt"

	"github.com/redkit/redkit/internal/script"
)

var enqueueAll = enqueue.Named("queue: EnqueueAll")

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
	calls, places := make([][][]script.Arg, len(q.shards)), make([][]int, len(q.shards))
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
		replicas = max(replicas, d.replicas)
		if d.body.Refused() {
			return results, script.Check(fmt.Sprintf("%s: draft %d", enqueueAll.Name(), i), d.body)
		}
		shard := q.shardOf(d.route)
		calls[shard] = append(calls[shard], []script.Arg{d.id(shard), d.lane, d.terms, d.body})
		places[shard] = append(places[shard], i)
	}
	return results, errors.Join(q.everyShard(func(shard int) error {
		if len(calls[shard]) == 0 {
			return nil
		}
		var outcomes []script.Outcome[Enqueued]
		err := q.checkPlace(ctx, shard, enqueueAll.Name())
		if err == nil {
			outcomes, err = enqueueAll.DoAll(ctx, q.writeTo(shard, replicas), calls[shard])
		}
		for i, o := range outcomes {
			if o.Err == nil {
				results[places[shard][i]] = o.Value.or(calls[shard][i][0])
			}
		}
		if err != nil {
			q.avoid(shard, err)
		}
		return err
	})...)
}
