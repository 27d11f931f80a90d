// Package script runs redkit's Lua scripts. It batches concurrent calls, never
// sends a write twice, retries what provably did not run, and returns when the
// context ends. lua/prelude.lua describes the Lua side.
package script

import (
	"context"
	_ "embed"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/redis/go-redis/v9"

	"github.com/redkit/redkit"
)

//go:embed lua/prelude.lua
var prelude string

// Idempotency is the Lua fragment that defines recall and remember.
//
//go:embed lua/idempotency.lua
var Idempotency string

// IDs is the Lua fragment that defines raiseIDs.
//
//go:embed lua/ids.lua
var IDs string

// Settings is the Lua fragment that defines agree and adopt.
//
//go:embed lua/settings.lua
var Settings string

// Files returns a function that joins the named files of lua/ in fsys, given
// without their extension, after the files in common. A missing file panics.
func Files(fsys fs.FS, common ...string) func(names ...string) string {
	return func(names ...string) string {
		var source strings.Builder
		for _, name := range slices.Concat(common, names) {
			text, err := fs.ReadFile(fsys, "lua/"+name+".lua")
			if err != nil {
				panic(err)
			}
			source.Write(text)
		}
		return source.String()
	}
}

type program struct {
	source, sha string
	writes      bool
}

// afterSending is the error of a call that has run, or may have.
func (p *program) afterSending(cause error) error {
	if p.writes {
		return unknown(cause)
	}
	return cause
}

// An Op is a script, and the way to decode its reply to one call. Every call
// to an Op takes the same number of arguments.
type Op[T any] struct {
	name    string
	program *program
	decode  func(*Reply) T
}

// Write defines an operation that is sent at most once. Its errors start with
// name, as in "leaderboard: Incr".
func Write[T any](name, lua string, decode func(*Reply) T) *Op[T] {
	op := Read(name, lua, decode)
	op.program.writes = true
	return op
}

// Read defines an operation that is safe to repeat. Identical calls in a batch
// run once, and each caller decodes a result of its own.
func Read[T any](name, lua string, decode func(*Reply) T) *Op[T] {
	source := prelude + lua
	return &Op[T]{name, &program{source: source, sha: redis.NewScript(source).Hash()}, decode}
}

// Named returns the same operation, in the same batches, with another name in
// its errors.
func (op *Op[T]) Named(name string) *Op[T] {
	return &Op[T]{name, op.program, op.decode}
}

// Name returns what the operation's errors start with.
func (op *Op[T]) Name() string { return op.name }

// Do makes one call.
func (op *Op[T]) Do(ctx context.Context, slot *Slot, args ...Arg) (T, error) {
	return op.Claim(ctx, slot, nil, args...)
}

// Claim is Do for a call that acquires something. If the call succeeds after
// its caller has left, giveBack gets the result, on a goroutine of its own.
func (op *Op[T]) Claim(ctx context.Context, slot *Slot, giveBack func(T), args ...Arg) (T, error) {
	var zero T
	if err := Check(op.name, args...); err != nil {
		return zero, err
	}
	if err := ctx.Err(); err != nil {
		return zero, op.wrap(err)
	}
	q := slot.batcher(op.program)
	b, i := q.join(ctx, args)
	if b.wait(ctx, 1) {
		return op.result(b, i)
	}
	sent := q.leave(b, i, 1)[0]
	if sent && giveBack != nil {
		go func() {
			<-b.done
			if late, err := op.result(b, i); err == nil {
				giveBack(late)
			}
		}()
	}
	return zero, op.left(ctx, sent)
}

// left is the error of a caller whose context ended first.
func (op *Op[T]) left(ctx context.Context, sent bool) error {
	if sent {
		return op.wrap(op.program.afterSending(ctx.Err()))
	}
	return op.wrap(ctx.Err())
}

func (op *Op[T]) result(b *batch, i int) (T, error) {
	var zero T
	c := &b.calls[i]
	if c.err != nil {
		return zero, op.wrap(c.err)
	}
	reply := Reply{values: c.values, clock: c.clock}
	result := op.decode(&reply)
	if reply.err != nil {
		return zero, op.wrap(op.program.afterSending(reply.err))
	}
	return result, nil
}

func (op *Op[T]) wrap(err error) error {
	return fmt.Errorf("%s: %w", op.name, err)
}

func unknown(cause error) error {
	return fmt.Errorf("%w: %w", redkit.ErrOutcomeUnknown, cause)
}

// Await runs plain go-redis commands, and returns early if ctx ends, which
// go-redis does not do while it waits for a reply.
func Await[T any](ctx context.Context, commands func() (T, error)) (T, error) {
	var (
		zero, result T
		err          error
	)
	if ctx.Err() != nil {
		return zero, ctx.Err()
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		defer recoverHook(&err)
		err = errPanicked // stays if a hook ends the goroutine
		result, err = commands()
	}()
	select {
	case <-done:
		return result, err
	case <-ctx.Done():
		return zero, ctx.Err()
	}
}
