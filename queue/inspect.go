package queue

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/redkit/redkit"
	"github.com/redkit/redkit/internal/script"
)

var (
	getJob   = script.Read("queue: Get", lua("get"), readLocated)
	listJobs = script.Read("queue: List", lua("list"), readListed)
)

// A State is where a job is. Jobs that are done or cancelled are gone.
type State string

// The states.
const (
	Ready     State = "ready"
	Scheduled State = "scheduled"
	Running   State = "running"
	Dead      State = "dead"
)

// JobInfo is a stored job. Its Attempt is the one that is running or comes next,
// or for a dead job the last one.
type JobInfo struct {
	Job[[]byte]
	State State

	// At is when a scheduled job is due and when a dead one died. In a list, it is
	// also when a ready one became so. Otherwise it is zero.
	At time.Time

	LostLeases int

	// Corrupt says that the record cannot be read. Args then holds all of it.
	Corrupt bool
}

func readJobInfo(r *script.Reply) JobInfo {
	id, tenant, at, stored := r.Text(), r.Text(), r.Time(), r.Text()
	j, err := readRecord(id, stored)
	info := JobInfo{Job: j.Job, LostLeases: j.lost}
	if err != nil {
		info = JobInfo{Job: Job[[]byte]{ID: id, LastError: err.Error(), Args: []byte(stored)}, Corrupt: true}
		info.Tenant, _ = tenantName(tenant)
	}
	if at.UnixMicro() != 0 {
		info.At = at
	}
	return info
}

func (j JobInfo) in(state State) JobInfo {
	if j.State = state; state == Dead {
		j.Attempt = max(j.Attempt-1, 0)
	}
	return j
}

func readLocated(r *script.Reply) JobInfo {
	state := State(r.Text())
	return readJobInfo(r).in(state)
}

// onJob makes a call on the shard of a job, whose id is the last argument.
func onJob[T any](ctx context.Context, q *Queue, op *script.Op[T], id string, args ...script.Arg) (T, error) {
	id = strings.TrimSpace(id) // as pasted from a log
	if err := script.Check(op.Name(), script.ID("id", id)); err != nil {
		return *new(T), err
	}
	shard := shardIn(id)
	if shard >= len(q.shards) {
		// The first shard says whether the job or this process's count is wrong.
		shard = 0
	}
	if shard < 0 {
		return *new(T), fmt.Errorf("%s: %w: %q is not the id of a job in this queue", op.Name(), redkit.ErrNotFound, id)
	}
	return on(ctx, q, shard, op, append(args, script.Raw(id))...)
}

// Get returns a job, or redkit.ErrNotFound once it is done or cancelled.
func (q *Queue) Get(ctx context.Context, id string) (JobInfo, error) {
	return onJob(ctx, q, getJob, id)
}

// A Cursor is a place in a list of jobs. The empty one is the start, and is
// returned at the end.
type Cursor string

type listed struct {
	source, offset int
	jobs           []JobInfo
}

func readListed(r *script.Reply) listed { return listed{r.Int(), r.Int(), script.All(readJobInfo)(r)} }

// List returns a page of up to n jobs in a state, and the cursor of the next, which
// may be empty. Dead jobs come newest first, and others a tenant or a worker at a
// time, shard by shard. While jobs change state, pages can skip or repeat some.
func (q *Queue) List(ctx context.Context, state State, at Cursor, n int) ([]JobInfo, Cursor, error) {
	return scope{q: q}.list(ctx, state, at, n)
}

// List is [Queue.List] for the tenant's jobs. Waiting ones come in the order in
// which they will start.
func (t Tenant) List(ctx context.Context, state State, at Cursor, n int) ([]JobInfo, Cursor, error) {
	return t.scope.list(ctx, state, at, n)
}

func (s scope) list(ctx context.Context, state State, at Cursor, n int) ([]JobInfo, Cursor, error) {
	first, last := 0, len(s.q.shards)-1
	if s.route != "" {
		first = s.q.shardOf(s.route)
		last = first
	}
	var page listed
	shard, valid := first, true
	if at != "" {
		_, err := fmt.Sscanf(string(at), "%d.%d.%d", &shard, &page.source, &page.offset)
		valid = err == nil && shard >= first && shard <= last && min(page.source, page.offset) >= 0 && max(page.source, page.offset) < 1<<31-1
	}
	err := script.Check(listJobs.Name(), script.Page("n", n), script.Require(valid, "the cursor is not one that List returned"),
		script.Require(slices.Contains([]State{Ready, Scheduled, Running, Dead}, state), fmt.Sprintf("%q is not a state", state)))
	var jobs []JobInfo
	for err == nil && len(jobs) < n && shard <= last {
		page, err = on(ctx, s.q, shard, listJobs, script.Raw(string(state)), s.tenant,
			script.Int(page.source), script.Int(page.offset), script.Int(n-len(jobs)))
		for _, j := range page.jobs {
			jobs = append(jobs, j.in(state))
		}
		if page.source < 0 {
			shard, page = shard+1, listed{}
		}
	}
	if err != nil {
		return nil, "", err
	}
	if shard > last {
		return jobs, "", nil
	}
	return jobs, Cursor(fmt.Sprintf("%d.%d.%d", shard, page.source, page.offset)), nil
}

// Waiting returns the jobs of this kind that are ready or scheduled, in the order
// in which they were made. It is meant for tests: it reads the whole queue, and
// can miss jobs while workers are taking them.
func (k Kind[T]) Waiting(ctx context.Context, q *Queue) ([]*Job[T], error) {
	var jobs []*Job[T]
	for _, state := range []State{Scheduled, Ready} {
		for at, more := Cursor(""), true; more; more = at != "" {
			page, next, err := q.List(ctx, state, at, script.MaxPage)
			if err != nil {
				return nil, err
			}
			for _, j := range slices.DeleteFunc(page, func(j JobInfo) bool { return j.Kind != k.name }) {
				args, err := decode[T](j.Args)
				if err != nil {
					return nil, fmt.Errorf("queue: Waiting: job %s: %w", j.ID, err)
				}
				jobs = append(jobs, withArgs(&j.Job, args))
			}
			at = next
		}
	}
	slices.SortFunc(jobs, func(a, b *Job[T]) int { return strings.Compare(a.ID, b.ID) })
	return slices.CompactFunc(jobs, func(a, b *Job[T]) bool { return a.ID == b.ID }), nil
}
