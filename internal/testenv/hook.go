package testenv

import (
	"context"

	"github.com/redis/go-redis/v9"
)

// A Hook is a go-redis hook that sees each of redkit's commands, whether it goes
// alone or in a pipeline. Either function may be nil.
type Hook struct{ Before, After func(redis.Cmder) }

func (h Hook) around(cmds []redis.Cmder, send func() error) error {
	tell := func(see func(redis.Cmder)) {
		for _, cmd := range cmds {
			if _, ours := cmd.(interface{ FromRunner() }); ours && see != nil {
				see(cmd)
			}
		}
	}
	tell(h.Before)
	err := send()
	tell(h.After)
	return err
}

// ProcessHook implements redis.Hook.
func (h Hook) ProcessHook(next redis.ProcessHook) redis.ProcessHook {
	return func(ctx context.Context, cmd redis.Cmder) error {
		return h.around([]redis.Cmder{cmd}, func() error {
			cmd.SetErr(next(ctx, cmd))
			return cmd.Err()
		})
	}
}

// ProcessPipelineHook implements redis.Hook.
func (h Hook) ProcessPipelineHook(next redis.ProcessPipelineHook) redis.ProcessPipelineHook {
	return func(ctx context.Context, cmds []redis.Cmder) error {
		return h.around(cmds, func() error { return next(ctx, cmds) })
	}
}

// DialHook implements redis.Hook.
func (Hook) DialHook(next redis.DialHook) redis.DialHook { return next }

// AfterEach returns a hook that sees each of redkit's commands that succeeds.
func AfterEach(see func(redis.Cmder)) Hook {
	return Hook{After: func(cmd redis.Cmder) {
		if cmd.Err() == nil {
			see(cmd)
		}
	}}
}
