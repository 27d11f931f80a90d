// Package lostreply makes a client lose the reply to one of redkit's writes.
package lostreply

import (
	"context"
	"fmt"
	"io"
	"sync/atomic"

	"github.com/redis/go-redis/v9"
)

// A Hook is a go-redis hook. Its zero value passes everything through.
type Hook struct{ armed atomic.Bool }

// Arm makes the next write run, and then fail as if its connection had broken.
func (h *Hook) Arm() { h.armed.Store(true) }

// ProcessHook implements redis.Hook.
func (h *Hook) ProcessHook(next redis.ProcessHook) redis.ProcessHook {
	return func(ctx context.Context, cmd redis.Cmder) error {
		err := next(ctx, cmd)
		if err == nil && cmd.NoRetry() && h.armed.CompareAndSwap(true, false) {
			return fmt.Errorf("reply lost by the test: %w", io.ErrUnexpectedEOF)
		}
		return err
	}
}

// DialHook implements redis.Hook.
func (*Hook) DialHook(next redis.DialHook) redis.DialHook { return next }

// ProcessPipelineHook implements redis.Hook.
func (*Hook) ProcessPipelineHook(next redis.ProcessPipelineHook) redis.ProcessPipelineHook {
	return next
}
