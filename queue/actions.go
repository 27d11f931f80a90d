package queue

import (
	"context"
	"sync/atomic"

	"github.com/redkit/redkit/internal/script"
)

var (
	act    = script.Write("", lua("act"), (*script.Reply).None)
	actAll = script.Write("", lua("act_all"), readActed)
)

func (q *Queue) act(ctx context.Context, op, action, id string) error {
	_, err := onJob(ctx, q, act.Named("queue: "+op), id, script.Raw(action))
	return err
}

// Cancel ends a job that is waiting or running. A running one has its context
// cancelled, and is not retried. For a dead job it returns redkit.ErrConflict.
func (q *Queue) Cancel(ctx context.Context, id string) error {
	return q.act(ctx, "Cancel", "cancel", id)
}

// RunNow makes a scheduled job ready. For one that is ready or running it does
// nothing, and for a dead one it returns redkit.ErrConflict.
func (q *Queue) RunNow(ctx context.Context, id string) error { return q.act(ctx, "RunNow", "run", id) }

// Retry makes a dead job ready, with all its attempts and no expiry. It returns
// redkit.ErrConflict if the job is not dead, or another has its unique key now.
func (q *Queue) Retry(ctx context.Context, id string) error { return q.act(ctx, "Retry", "retry", id) }

// Delete removes a dead job. For any other it returns redkit.ErrConflict.
func (q *Queue) Delete(ctx context.Context, id string) error {
	return q.act(ctx, "Delete", "delete", id)
}

// RetryDead retries the jobs that are dead now, in short steps, and returns how
// many, also with an error. Those that Retry would refuse stay dead.
func (q *Queue) RetryDead(ctx context.Context) (int, error) {
	return scope{q: q}.actAll(ctx, "RetryDead", "retry")
}

// DeleteDead is RetryDead, but deletes them.
func (q *Queue) DeleteDead(ctx context.Context) (int, error) {
	return scope{q: q}.actAll(ctx, "DeleteDead", "delete")
}

// RetryDead is [Queue.RetryDead] for the tenant's jobs.
func (t Tenant) RetryDead(ctx context.Context) (int, error) {
	return t.scope.actAll(ctx, "RetryDead", "retry")
}

// DeleteDead is [Queue.DeleteDead] for the tenant's jobs.
func (t Tenant) DeleteDead(ctx context.Context) (int, error) {
	return t.scope.actAll(ctx, "DeleteDead", "delete")
}

type acted struct{ changed, left, dead int }

func readActed(r *script.Reply) acted { return acted{r.Int(), r.Int(), r.Int()} }

func (s scope) actAll(ctx context.Context, op, action string) (int, error) {
	var total atomic.Int64
	err := s.shards(func(shard int) error {
		// It takes only as many as were dead at first, since some may die again.
		for todo, left, first := 1, 0, true; todo > 0; first = false {
			got, err := on(ctx, s.q, shard, actAll.Named("queue: "+op), script.Raw(action), s.tenant, script.Int(left), script.Int(todo))
			if err != nil || got.changed+got.left == 0 {
				return err
			}
			if total.Add(int64(got.changed)); first {
				todo = got.dead
			}
			todo, left = todo-got.changed-got.left, left+got.left
		}
		return nil
	})
	return int(total.Load()), err
}
