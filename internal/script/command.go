package script

import (
	"context"
	"slices"

	"github.com/redis/go-redis/v9"
)

// The go-redis commands that the runner sends. FromRunner lets the project's tests
// tell them from their own.
type (
	command       struct{ *redis.Cmd }
	writeCommand  struct{ command }
	scoredCommand struct{ *redis.ZSliceCmd }
)

func (command) FromRunner()       {}
func (scoredCommand) FromRunner() {}

// NoRetry keeps go-redis from sending a write again after a lost reply, as by
// default it does.
func (writeCommand) NoRetry() bool { return true }

// A Command is a plain command that only reads. It can be kept and sent again.
type Command struct {
	key   string
	words []any // strings, as go-redis takes them
}

// NewCommand returns a command on one key, or on several of one slot.
func NewCommand(name, key string, rest ...string) Command {
	words := append(make([]any, 0, 2+len(rest)), name, key)
	for _, word := range rest {
		words = append(words, word)
	}
	return Command{key, words}
}

func (c Command) encode(ctx context.Context) (cmd redis.Cmder) {
	words := slices.Clone(c.words) // which a hook may change
	// go-redis reads members and scores with less than half of the allocations, if it expects them.
	if name := words[0]; (name == "ZRANGE" || name == "ZREVRANGE") && words[len(words)-1] == "WITHSCORES" {
		cmd = scoredCommand{redis.NewZSliceCmd(ctx, words...)}
	} else {
		cmd = command{redis.NewCmd(ctx, words...)}
	}
	cmd.SetFirstKeyPos(1)
	return cmd
}

// valueOf returns a command's reply, as a Reply reads it.
func valueOf(cmd redis.Cmder) any {
	switch cmd := cmd.(type) {
	case command:
		return cmd.Val()
	case writeCommand:
		return cmd.Val()
	case scoredCommand:
		return cmd.ZSliceCmd
	}
	return nil
}
