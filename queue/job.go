package queue

import (
	"errors"
	"time"

	"github.com/redkit/redkit/internal/script"
	"github.com/redkit/redkit/keys"
)

// A Job is one run of a job, as its handler sees it. A test can call a handler
// with a literal.
type Job[T any] struct {
	ID, Kind, Tenant string

	// Attempt counts from 1. A lost lease or a stop uses none.
	Attempt, MaxAttempts int

	// ScheduledAt is when the job was first due. Retries do not change it.
	ScheduledAt time.Time

	// StartedAt is when this attempt was claimed, by Redis's clock.
	StartedAt time.Time

	Priority  Priority
	Meta      map[string]string
	LastError string // of the attempt before
	Args      T
}

func withArgs[T, U any](j *Job[U], args T) *Job[T] {
	return &Job[T]{j.ID, j.Kind, j.Tenant, j.Attempt, j.MaxAttempts, j.ScheduledAt, j.StartedAt, j.Priority, j.Meta, j.LastError, args}
}

// A Priority orders the ready jobs of one tenant.
type Priority int

// A job starts only when its tenant has none of a higher priority ready.
const (
	High   Priority = 1
	Normal Priority = 0
	Low    Priority = -1
)

// lane names the list that a job waits in.
func lane(p Priority, tenant string) string {
	return string(rune('2'-p)) + keys.Escape(tenant)
}

func tenantName(escaped string) (string, bool) {
	parts, ok := keys.Space{}.Parse(escaped)
	if !ok || len(parts) != 1 {
		return "", false
	}
	return parts[0], true
}

// A record is a stored job.
type record struct {
	Job[[]byte]
	lost            int
	expiry, timeout time.Duration
	keys            string // hashed, as parseHolds in lua/lib/encodings.lua reads them
}

// readRecord decodes what admit in lua/lib/admit.lua stored.
func readRecord(id, stored string) (record, error) {
	r := script.Unpack(stored)
	var j record
	j.ID, j.lost, j.Attempt, j.ScheduledAt = id, r.Int(), r.Int()+1, r.Time()
	j.LastError, j.expiry = r.Text(), r.Duration()
	ok := false
	if lane := r.Text(); lane != "" {
		j.Priority = Priority('2') - Priority(lane[0])
		j.Tenant, ok = tenantName(lane[1:])
	}
	if !ok {
		r.Fail(errors.New("corrupt record: bad tenant"))
	}
	j.keys, j.Kind, j.MaxAttempts, j.timeout = r.Text(), r.Text(), r.Int(), r.Duration()
	j.Meta, j.Args = r.Pairs(), []byte(r.Text())
	return j, r.Err()
}
