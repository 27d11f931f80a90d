package instance

import (
	"sync/atomic"
	"time"
)

// started is where the monotonic times below count from.
var started = time.Now()

// A Trust spares plain reads the command that checks a stored option, for trustFor
// after the option was seen to agree. An option changes only if the instance is emptied
// or its settings are deleted. The zero Trust does not hold.
type Trust struct{ until atomic.Int64 }

// Renew notes that the stored option agrees.
func (t *Trust) Renew() { t.until.Store(int64(time.Since(started) + trustFor)) }

// End notes that the stored option may be gone.
func (t *Trust) End() { t.until.Store(0) }

// Holds reports whether a read may skip the check.
func (t *Trust) Holds() bool { return int64(time.Since(started)) < t.until.Load() }
