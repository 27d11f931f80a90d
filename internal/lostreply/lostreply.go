// Package lostreply makes a client lose the reply to one of redkit's writes.
package lostreply

import (
	"cmp"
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
		return cmp.Or(h.lose(cmd, err), err)
	}
}

// DialHook implements redis.Hook.
func (*Hook) DialHook(next redis.DialHook) redis.DialHook { return next }

// ProcessPipelineHook implements redis.Hook.
func (h *Hook) ProcessPipelineHook(next redis.ProcessPipelineHook) redis.ProcessPipelineHook {
	return func(ctx context.Context, cmds []redis.Cmder) error {
		err := next(ctx, cmds)
		for _, cmd := range cmds {
			err = cmp.Or(err, h.lose(cmd, cmd.Err()))
		}
		return err
	}
}

// lose gives the error to a write that has run, if the hook is armed.
func (h *Hook) lose(cmd redis.Cmder, err error) error {
	if err == nil && cmd.NoRetry() && h.armed.CompareAndSwap(true, false) {
		cmd.SetErr(fmt.Errorf("reply lost by the test: %w", io.ErrUnexpectedEOF))
		return cmd.Err()
	}
	return nil
}
