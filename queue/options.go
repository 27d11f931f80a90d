package queue

import (
	"maps"
	"time"

	"github.com/redkit/redkit/internal/script"
)

// An EnqueueOption adjusts a job. Those given to Enqueue override the kind's.
type EnqueueOption func(*terms)

// terms is what the options say.
type terms struct {
	tenant, unique, once, at       string
	delay, jitter, timeout, expiry time.Duration
	meta                           map[string]string
	replicas                       int
	priority                       Priority
	attempts                       int
	check                          script.Arg // the first bad option
}

func option(check script.Arg, apply func(*terms)) EnqueueOption {
	if !check.Refused() {
		return apply
	}
	return func(t *terms) { t.check = check }
}

// ForTenant puts the job in a tenant's line. Tenants take turns, so one's
// backlog does not hold up another. By default, and for "", the job joins the
// line of the jobs that have no tenant.
func ForTenant(id string) EnqueueOption {
	return option(script.Text("tenant", id, script.MaxID), func(t *terms) { t.tenant = id })
}

// After delays the job by d. By default, and for a negative d, it is due at once.
func After(d time.Duration) EnqueueOption {
	d = max(d, 0)
	return option(script.Duration("the delay", d, 0), func(t *terms) { t.at, t.delay = "", d })
}

// At makes the job due at a time, by Redis's clock. By default, and for the zero
// Time, it is due at once.
func At(when time.Time) EnqueueOption {
	at := script.Time("At", when)
	return option(at, func(t *terms) { t.at, t.delay = at.Value(), 0 })
}

// Jitter delays the job by a further random time of up to d, to spread out jobs
// that are made together. The default is 0.
func Jitter(d time.Duration) EnqueueOption {
	return option(script.Duration("Jitter", d, 0), func(t *terms) { t.jitter = d })
}

// Unique makes the job a duplicate, which is not stored, while another with the
// same kind, tenant and key is waiting or running. By default no job is a duplicate.
func Unique(key string) EnqueueOption {
	return option(script.ID("the unique key", key), func(t *terms) { t.unique = key })
}

// IdempotencyKey makes an enqueue safe to retry. The job is a duplicate if another
// with the same kind, tenant and key exists, or ended within
// Options.IdempotencyWindow. By default there is no key. On a queue with shards, a
// job that is also [Unique] needs a tenant.
func IdempotencyKey(key string) EnqueueOption {
	return option(script.ID("the idempotency key", key), func(t *terms) { t.once = key })
}

// Timeout ends the handler's context after d, and the attempt fails if the
// handler then returns an error. The default, 0, is no limit.
func Timeout(d time.Duration) EnqueueOption {
	return option(script.Duration("Timeout", d, 0), func(t *terms) { t.timeout = d })
}

// Expiry sends the job to dead, in place of starting an attempt, if its turn
// comes more than d after it was first due, [Jitter] included. The default, 0, is no limit.
func Expiry(d time.Duration) EnqueueOption {
	return option(script.Duration("Expiry", d, 0), func(t *terms) { t.expiry = d })
}

// WithPriority orders the job among its tenant's. The default is [Normal].
func WithPriority(p Priority) EnqueueOption {
	return option(script.Range("the priority", p, Low, High), func(t *terms) { t.priority = p })
}

// WithMeta adds a pair to Job.Meta, which can take 64 KiB in all. By default it is nil.
func WithMeta(key, value string) EnqueueOption {
	return func(t *terms) {
		meta := make(map[string]string, len(t.meta)+1)
		maps.Copy(meta, t.meta)
		meta[key], t.meta = value, meta
	}
}

// WaitForReplicas makes the enqueue succeed only once n replicas have the job, so
// that a failover to one of them keeps it. If they do not within a second, the
// error wraps redkit.ErrOutcomeUnknown, and the job is on the master. A retry with
// an [IdempotencyKey] waits again. The default is 0. miniredis has no replicas,
// and [Kind.Repeat] refuses this option.
func WaitForReplicas(n int) EnqueueOption {
	return option(script.Range("WaitForReplicas", n, 0, 16), func(t *terms) { t.replicas = n })
}

// MaxAttempts is how often the job may fail before it is dead. The default is 20,
// which spans about seven hours.
func MaxAttempts(n int) EnqueueOption {
	return option(script.Range("MaxAttempts", n, 1, 1_000_000), func(t *terms) { t.attempts = n })
}
