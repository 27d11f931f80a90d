package queue

import (
	"cmp"
	"context"
	"embed"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/redkit/redkit/internal/instance"
	"github.com/redkit/redkit/internal/script"
	"github.com/redkit/redkit/keys"
)

//go:embed lua
var files embed.FS

var lua = script.Lua(files)

var queues = instance.Declare("queue: New", "queue",
	keys.Layout{Template: "jobs", Type: keys.Hash,
		Description: "For each id, a packed record: leases lost, attempts used, time due, last error, expiry, lane, " +
			"hashed keys, kind, attempts allowed, timeout, metadata, payload."},
	keys.Layout{Template: "ready:<tenant>:<priority>", Type: keys.List, Description: "Ids that can start, oldest first, each with the second in which it became ready."},
	keys.Layout{Template: "scheduled:<tenant>", Type: keys.SortedSet, Description: "Id and priority, by the time to start."},
	keys.Layout{Template: "due", Type: keys.SortedSet, Description: "Tenants, by their first scheduled job."},
	keys.Layout{Template: "turns", Type: keys.List, Description: "Tenants that have a job to start, in the order of service."},
	keys.Layout{Template: "tenants", Type: keys.Hash,
		Description: "For each tenant, its ready jobs by priority, its running jobs, whether it is in `turns`, and its settings."},
	keys.Layout{Template: "backlogs", Type: keys.SortedSet, Description: "Tenants, by their number of ready jobs."},
	keys.Layout{Template: "workers", Type: keys.SortedSet, Description: "Workers, by the end of their lease."},
	keys.Layout{Template: "worker:<id>", Type: keys.Hash,
		Description: "The claim and lane of each job that the worker holds, the number of its last call, and its description."},
	keys.Layout{Template: "dead", Type: keys.SortedSet, Description: "`<id> <tenant>` of each dead job, by the time of death."},
	keys.Layout{Template: "dead:<tenant>", Type: keys.SortedSet, Description: "The ids of a tenant's dead jobs, by the time of death."},
	keys.Layout{Template: "unique", Type: keys.Hash, Description: "The id that holds each hashed unique or idempotency key."},
	keys.Layout{Template: "once:<hash>", Type: keys.String, Expires: true,
		Description: "The deadline and id for the idempotency key of a job that has ended."},
	keys.Layout{Template: "periodic:<hash>", Type: keys.String, Expires: true,
		Description: "`<last tick> <next tick>` of a periodic entry."},
	keys.Layout{Template: "trash", Type: keys.List, Description: "`<key> <tenant>` of the keys whose jobs are still to be deleted."},
	keys.Layout{Template: "clearing", Type: keys.Hash,
		Description: "For each tenant with jobs in the trash, the mark on the unique keys taken since."},
	keys.Layout{Template: "trash:ready:<id>", Type: keys.List, Description: "A list of ready ids that is being deleted."},
	keys.Layout{Template: "trash:scheduled:<id>", Type: keys.SortedSet, Description: "Scheduled ids that are being deleted."},
	keys.Layout{Template: "trash:dead:<id>", Type: keys.SortedSet, Description: "Dead ids that are being deleted."},
	keys.Layout{Template: "minute:<number>", Type: keys.Hash, Expires: true, Description: "The jobs done and the attempts failed in one minute."},
	keys.Layout{Template: "state", Type: keys.Hash, Description: "The shard's place, its pause, and its counters."},
)

// Options adjusts [New] and [NewSharded].
type Options struct {
	// Namespace goes before every key. It may not have a hash tag.
	Namespace keys.Space

	// Shards spreads the queue over this many Cluster slots, up to 1,024. The
	// default is 1. The number is stored, and a process that has another one gets
	// redkit.ErrConflict.
	Shards int

	// MaxPayload is the most bytes that a job's encoded arguments may take. The
	// default is 1 MiB, and it can be up to 64 MiB.
	MaxPayload int

	// IdempotencyWindow is how long an [IdempotencyKey] is remembered after its job
	// ends. The default is 24 hours.
	IdempotencyWindow time.Duration

	// KeepDead makes this process's workers delete the jobs that have been dead for
	// so long. By default they stay until someone removes them.
	KeepDead time.Duration

	// OnEnqueue is called before each job is added, periodic ones too, and may
	// add to its metadata. The function that it returns, unless nil, gets the
	// result. Package queueotel uses it for traces and metrics.
	OnEnqueue func(ctx context.Context, job *Outgoing) func(Enqueued, error)
}

// A Queue holds jobs. A [Kind] adds them, and a [Worker] runs them.
type Queue struct {
	name               string
	onEnqueue          func(context.Context, *Outgoing) func(Enqueued, error)
	in                 instance.Instance
	shards             []shard
	nextShard          atomic.Uint32
	maxPayload         int
	keepOnce, keepDead script.Arg
}

// New returns the queue with this name.
func New(rdb redis.UniversalClient, name string, o *Options) (*Queue, error) {
	return open([]redis.UniversalClient{rdb}, name, instance.Options(o))
}

// NewSharded returns a queue with one shard on each of several independent
// servers. Every process must list the same servers in the same order: each
// stores its place, and refuses another with redkit.ErrConflict.
func NewSharded(servers []redis.UniversalClient, name string, o *Options) (*Queue, error) {
	opts := instance.Options(o)
	err := script.Check("queue: NewSharded", script.Range("the number of servers", len(servers), 1, instance.MaxShards),
		script.Require(opts.Shards == 0 || opts.Shards == len(servers), "Shards differs from the number of servers"))
	if err != nil {
		return nil, err
	}
	opts.Shards = 0
	return open(servers, name, opts)
}

func open(servers []redis.UniversalClient, name string, opts Options) (*Queue, error) {
	q := &Queue{
		name: name, onEnqueue: opts.OnEnqueue,
		maxPayload: cmp.Or(opts.MaxPayload, 1<<20),
		keepOnce:   script.Duration("IdempotencyWindow", cmp.Or(opts.IdempotencyWindow, 24*time.Hour), time.Millisecond),
		keepDead:   script.Duration("KeepDead", opts.KeepDead, 0),
	}
	for _, rdb := range servers {
		in, err := queues.Open(instance.Config{
			Client: rdb, Name: name, Namespace: opts.Namespace, Shards: opts.Shards,
			Checks: []script.Arg{script.Range("MaxPayload", opts.MaxPayload, 0, 64<<20), q.keepOnce, q.keepDead},
		})
		if err != nil {
			return nil, err
		}
		q.in = instance.Instance{Schema: in.Schema, Slots: append(q.in.Slots, in.Slots...)}
	}
	q.shards = make([]shard, len(q.in.Slots))
	for i, slot := range q.in.Slots {
		place := fmt.Sprintf("%d/%d", i+1, len(q.shards))
		if len(servers) > 1 {
			place += " of separate servers"
		}
		q.in.Slots[i] = script.NewSlot(slot.Client(), slot.Prefix(), script.Raw(place))
	}
	return q, nil
}

// Name returns the queue's name.
func (q *Queue) Name() string { return q.name }

// Schema returns the queue's keys, for [keys.Audit].
func (q *Queue) Schema() *keys.Schema { return q.in.Schema }
