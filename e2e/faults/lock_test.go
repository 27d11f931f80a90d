package faults_test

import (
	"context"
	"sync"
	"time"

	"github.com/redkit/redkit/throttle"
)

// A lock is a concurrency limit of 1, and the times at which it had two holders.
type lock struct {
	*throttle.Concurrency

	mu       sync.Mutex
	holder   context.Context
	grant    call // the holder's
	overlaps [][2]call
}

func (l *lock) hold(ctx context.Context) {
	start := time.Now()
	lease, ok, _ := l.Acquire(ctx, "door") // after an error, nothing is held
	if !ok {
		return
	}
	grant := call{start: start, end: time.Now()}
	l.mu.Lock()
	if lease.Context().Err() == nil {
		if l.holder != nil && l.holder.Err() == nil {
			l.overlaps = append(l.overlaps, [2]call{l.grant, grant})
		}
		l.holder, l.grant = lease.Context(), grant
	}
	l.mu.Unlock()
	time.Sleep(pace)
	_ = lease.Release() // after an error, the lease runs out
}

func (l *lock) grantedSince(t time.Time) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.grant.start.After(t)
}
