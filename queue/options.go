package queue

import (
	"time"

	"github.com/redkit/redkit/internal/script"
)

// An EnqueueOption adjusts a job. Those given to Enqueue override the kind's.
type EnqueueOption func(*terms)

// terms is what the options say.
type terms struct {
	tenant, unique string
	delay          time.Duration
	priority       Priority
	attempts       int
	check          script.Arg // the first bad option
}

func option(check script.Arg, apply func(*terms)) EnqueueOption {
	if script.Check("", check) == nil {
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
	return option(script.Duration("the delay", d, 0), func(t *terms) { t.delay = d })
}

// Unique makes the job a duplicate, which is not stored, while another with the
// same kind, tenant and key is waiting or running. By default no job is a duplicate.
func Unique(key string) EnqueueOption {
	return option(script.ID("the unique key", key), func(t *terms) { t.unique = key })
}

// MaxAttempts is how often the job may fail before it is dead. The default is 20,
// which spans about seven hours.
func MaxAttempts(n int) EnqueueOption {
	return option(script.Range("MaxAttempts", n, 1, 1_000_000), func(t *terms) { t.attempts = n })
}
