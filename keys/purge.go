package keys

import (
	"context"
	"fmt"

	"github.com/redis/go-redis/v9"

	"github.com/redkit/redkit/internal/script"
)

// PurgeOptions adjusts [Purge].
type PurgeOptions struct {
	// Progress, if set, gets the number of keys deleted so far, after each step.
	Progress func(deleted int)
}

// Purge deletes every key of s and of the spaces below it, and returns how many
// it deleted, also when it fails part of the way. It works in small steps, with
// SCAN and UNLINK on every master, so a key written meanwhile may survive. It
// refuses the zero Space, which is the whole database.
func Purge(ctx context.Context, rdb redis.UniversalClient, s Space, o *PurgeOptions) (int, error) {
	err := script.Check("keys: Purge", script.Client(rdb),
		script.Require(s != Space{}, "the zero Space is the whole database"))
	if err != nil {
		return 0, err
	}
	deleted := 0
	err = scan(ctx, rdb, s, func(page []string) error {
		n, err := script.Await(ctx, func() (int, error) { return unlink(ctx, rdb, page) })
		deleted += n
		if err == nil && o != nil && o.Progress != nil {
			o.Progress(deleted)
		}
		return err
	})
	if err != nil {
		return deleted, fmt.Errorf("keys: Purge: %w", err)
	}
	return deleted, nil
}

// unlink sends one command for each key, since they may be in different slots.
func unlink(ctx context.Context, rdb redis.UniversalClient, page []string) (deleted int, err error) {
	pipe := rdb.Pipeline()
	cmds := make([]*redis.IntCmd, len(page))
	for i, key := range page {
		cmds[i] = pipe.Unlink(ctx, key)
	}
	_, err = pipe.Exec(ctx)
	for _, cmd := range cmds {
		deleted += int(cmd.Val())
	}
	return deleted, err
}
