package queue

import (
	"cmp"
	"embed"

	"github.com/redis/go-redis/v9"

	"github.com/redkit/redkit/internal/instance"
	"github.com/redkit/redkit/internal/script"
	"github.com/redkit/redkit/keys"
)

//go:embed lua
var files embed.FS

func lua(names ...string) string { return script.Idempotency + script.Files(files, "queue")(names...) }

var queues = instance.Declare("queue: New", "queue",
	keys.Layout{Template: "jobs", Type: keys.Hash,
		Description: "For each id, a packed record: leases lost, attempts used, time due, last error, expiry, lane, " +
			"hashed keys, kind, attempts allowed, timeout, metadata, payload."},
	keys.Layout{Template: "ready:<tenant>:<priority>", Type: keys.List, Description: "Ids that can start, oldest first."},
	keys.Layout{Template: "scheduled:<tenant>", Type: keys.SortedSet, Description: "Id and priority, by the time to start."},
	keys.Layout{Template: "due", Type: keys.SortedSet, Description: "Tenants, by their first scheduled job."},
	keys.Layout{Template: "turns", Type: keys.List, Description: "Tenants that have a job to start, in the order of service."},
	keys.Layout{Template: "tenants", Type: keys.Hash,
		Description: "For each tenant, its ready jobs by priority, its running jobs, whether it is in `turns`, and its settings."},
	keys.Layout{Template: "backlogs", Type: keys.SortedSet, Description: "Tenants, by their number of ready jobs."},
	keys.Layout{Template: "workers", Type: keys.SortedSet, Description: "Workers, by the end of their lease."},
	keys.Layout{Template: "worker:<id>", Type: keys.Hash,
		Description: "The claim and lane of each job that the worker holds, the number of its last call, and its description."},
	keys.Layout{Template: "dead", Type: keys.SortedSet, Description: "Dead ids, by the time of death."},
	keys.Layout{Template: "dead:<tenant>", Type: keys.SortedSet, Description: "The same, for one tenant."},
	keys.Layout{Template: "unique", Type: keys.Hash, Description: "The id that holds each hashed unique or idempotency key."},
	keys.Layout{Template: "once:<hash>", Type: keys.String, Expires: true,
		Description: "The deadline and id for the idempotency key of a job that has ended."},
	keys.Layout{Template: "state", Type: keys.Hash, Description: "The shard's place, its pause, and its counters."},
)

// Options adjusts [New].
type Options struct {
	// Namespace goes before every key. It may not have a hash tag.
	Namespace keys.Space

	// MaxPayload is the most bytes that a job's encoded arguments may take. The
	// default is 1 MiB, and it can be up to 64 MiB.
	MaxPayload int
}

// A Queue holds jobs. A [Kind] adds them, and a [Worker] runs them.
type Queue struct {
	in         instance.Instance
	maxPayload int
}

// New returns the queue with this name.
func New(rdb redis.UniversalClient, name string, o *Options) (*Queue, error) {
	opts := instance.Options(o)
	in, err := queues.Open(instance.Config{
		Client: rdb, Name: name, Namespace: opts.Namespace, Settings: []script.Arg{script.Raw("1/1")},
		Checks: []script.Arg{script.Range("MaxPayload", opts.MaxPayload, 0, 64<<20)},
	})
	if err != nil {
		return nil, err
	}
	return &Queue{in: in, maxPayload: cmp.Or(opts.MaxPayload, 1<<20)}, nil
}

// Schema returns the queue's keys, for [keys.Audit].
func (q *Queue) Schema() *keys.Schema { return q.in.Schema }
