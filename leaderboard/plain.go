package leaderboard

import (
	"context"
	"strconv"
	"sync/atomic"
	"time"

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

// orderRecheck is how long plain reads trust the stored LowestFirst that they have seen.
// It changes only if the board is emptied, or its settings are deleted.
const orderRecheck = time.Second

// started is where the monotonic times below count from.
var started = time.Now()

// hints are what a Board has learnt from its earlier calls.
type hints struct {
	hasData      atomic.Bool  // so Top needs the script
	orderTrusted atomic.Int64 // until this long after started
}

func (h *hints) trustOrder() { h.orderTrusted.Store(int64(time.Since(started) + orderRecheck)) }

func (h *hints) distrustOrder() { h.orderTrusted.Store(0) }

func (h *hints) trustsOrder() bool { return int64(time.Since(started)) < h.orderTrusted.Load() }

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
	if !b.hints.trustsOrder() {
		commands = append(commands, script.Command{"HGET", b.key("settings"), "LowestFirst"})
	}
	reply, err := op.Do(ctx, b.slot, commands...)
	if err != nil {
		return reply.result, true, err
	}
	if reply.hasOrder {
		if reply.lowestFirst != strconv.FormatBool(b.lowestFirst) {
			return reply.result, false, nil
		}
		b.hints.trustOrder()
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
		read := script.Command{"ZREVRANGE", b.key("scores"), "0", strconv.Itoa(n - 1), "WITHSCORES"}
		if b.lowestFirst {
			read[0] = "ZRANGE"
		}
		if w, answered, err := readPlainly(ctx, b, op.plain, read, script.Command{"EXISTS", b.key("data"), b.key("rules")}); answered {
			return w, err
		}
	}
	w, err := op.Do(ctx, b.slot, script.Int(0), size, script.Arg{}, script.Arg{})
	if err == nil {
		b.hints.hasData.Store(w.hasData)
	}
	return w, err
}

func readTop(r *script.Reply) window {
	rows := r.Scored()
	return window{entries: readRows(&rows, 1, new(script.Reply))}
}
