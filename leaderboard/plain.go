package leaderboard

import (
	"context"
	"strconv"
	"sync/atomic"

	"github.com/redkit/redkit/internal/instance"
	"github.com/redkit/redkit/internal/script"
)

// The all-time standings of a board with shared ties are one sorted set, which a plain
// command can read. The commands that follow it look for whatever would make a script
// answer otherwise. If they find any, the script is asked after all.
var (
	plainTop   = script.Commands("leaderboard: Top", checked(readTop))
	plainPage  = plainTop.Named("leaderboard: Page")
	plainCount = script.Commands("leaderboard: Count", checked((*script.Reply).Int))
)

// hints are what a Board keeps from its earlier calls.
type hints struct {
	hasData atomic.Bool    // so Top needs the script
	order   instance.Trust // in the stored LowestFirst
	lastTop atomic.Pointer[topCommands]
}

// topCommands read the best n members, and look for what rules that out.
type topCommands struct {
	n            int
	read, exists script.Command
}

// A plainReply is a result, and what the commands after it found.
type plainReply[T any] struct {
	result      T
	needsScript bool   // a key exists that the plain command does not account for
	hasOrder    bool   // LowestFirst was asked for, and is stored
	lowestFirst string // as stored
}

func checked[T any](read func(*script.Reply) T) func(*script.Reply) plainReply[T] {
	return func(r *script.Reply) plainReply[T] {
		reply := plainReply[T]{result: read(r), needsScript: r.Bool()}
		if r.More() && !r.Nil() {
			reply.hasOrder, reply.lowestFirst = true, r.Text()
		}
		return reply
	}
}

// readPlainly sends a read, and an EXISTS of the keys that rule it out. It reports
// whether the result, or the error, is the answer.
func readPlainly[T any](ctx context.Context, b *Board, op *script.Plain[plainReply[T]], read, exists script.Command) (T, bool, error) {
	commands := append(make([]script.Command, 0, 3), read, exists)
	if !b.hints.order.Holds() {
		commands = append(commands, script.NewCommand("HGET", b.key("settings"), "LowestFirst"))
	}
	reply, err := op.Do(ctx, b.slot, commands...)
	if err != nil {
		return reply.result, true, err
	}
	if reply.hasOrder {
		if reply.lowestFirst != strconv.FormatBool(b.lowestFirst) {
			return reply.result, false, nil
		}
		b.hints.order.Renew()
	}
	return reply.result, !reply.needsScript, nil
}

func (b *Board) key(name string) string { return b.slot.Prefix() + name }

// isOneSet reports whether the standings are a sorted set alone, under a key that does
// not depend on the time.
func (s standings) isOneSet() bool {
	return s.period == "" && s.board.ties == Shared && !s.check.Refused()
}

// top reads the best n members of all time: with plain commands, unless the board has
// data, which only a script can join to them.
func (b *Board) top(ctx context.Context, op pageOp, n int) (window, error) {
	size := script.Page("n", n)
	if !size.Refused() && !b.hints.hasData.Load() {
		commands := b.topCommands(n)
		if w, answered, err := readPlainly(ctx, b, op.plain, commands.read, commands.exists); answered {
			return w, err
		}
	}
	w, err := op.Do(ctx, b.slot, script.Int(0), size, script.Arg{}, script.Arg{})
	if err == nil {
		b.hints.hasData.Store(w.hasData)
	}
	return w, err
}

func (b *Board) topCommands(n int) *topCommands {
	if last := b.hints.lastTop.Load(); last != nil && last.n == n {
		return last
	}
	name := "ZREVRANGE"
	if b.lowestFirst {
		name = "ZRANGE"
	}
	commands := &topCommands{
		n:      n,
		read:   script.NewCommand(name, b.key("scores"), "0", strconv.Itoa(n-1), "WITHSCORES"),
		exists: script.NewCommand("EXISTS", b.key("data"), b.key("rules")),
	}
	b.hints.lastTop.Store(commands)
	return commands
}

func readTop(r *script.Reply) window {
	return window{entries: script.Scored(r, func(member string, score float64) Entry {
		return Entry{Member: member, Score: score, Rank: 1}
	})}
}
