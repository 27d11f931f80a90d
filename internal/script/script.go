// Package script is the runner: it takes redkit's calls to Redis. All that a client
// has waiting for a server goes in one pipeline, where the calls to one script in one
// slot are merged. It never sends a write twice, retries what provably did not run,
// and returns when the context ends.
//
// docs/architecture.md follows a call through it, and lua/lib/batch.lua is the Lua side.
package script

import (
	"context"
	"fmt"

	"github.com/redis/go-redis/v9"

	"github.com/redkit/redkit"
)

type program struct {
	source, sha any // strings, as go-redis takes them
	writes      bool
}

// afterSending is the error of a call that has run, or may have.
func (p *program) afterSending(cause error) error {
	if p.writes {
		return unknown(cause)
	}
	return cause
}

func unknown(cause error) error {
	return fmt.Errorf("%w: %w", redkit.ErrOutcomeUnknown, cause)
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
	op := Repeatable(name, lua, decode)
	op.program.writes = true
	return op
}

// Read defines an operation that changes nothing. It is sent again after a lost
// reply. Identical calls in a pipeline run once, and each decodes its own result.
func Read[T any](name, lua string, decode func(*Reply) T) *Op[T] {
	return &Op[T]{name, &program{source: lua, sha: redis.NewScript(lua).Hash()}, decode}
}

// Repeatable defines a write that does no more the second time, and so is sent as a
// Read is.
func Repeatable[T any](name, lua string, decode func(*Reply) T) *Op[T] {
	return Read(name, lua, decode)
}

// Named returns the same operation with another name in its errors.
func (op *Op[T]) Named(name string) *Op[T] {
	return &Op[T]{name, op.program, op.decode}
}

// Name returns what the operation's errors start with.
func (op *Op[T]) Name() string { return op.name }

// Do makes one call.
func (op *Op[T]) Do(ctx context.Context, slot *Slot, args ...Arg) (T, error) {
	return op.do(ctx, slot, slot.options, nil, args)
}

// DoWith is Do with other options than the slot's.
func (op *Op[T]) DoWith(ctx context.Context, slot *Slot, options *Options, args ...Arg) (T, error) {
	return op.do(ctx, slot, options, nil, args)
}

// Claim is Do for a call that acquires something. If the call succeeds after
// its caller has left, giveBack gets the result, on a goroutine of its own.
func (op *Op[T]) Claim(ctx context.Context, slot *Slot, giveBack func(T), args ...Arg) (T, error) {
	return op.do(ctx, slot, slot.options, giveBack, args)
}

func (op *Op[T]) do(ctx context.Context, slot *Slot, options *Options, giveBack func(T), args []Arg) (T, error) {
	var zero T
	if err := Check(op.name, args...); err != nil {
		return zero, err
	}
	if err := ctx.Err(); err != nil {
		return zero, op.wrap(err)
	}
	c := newCall(ctx, slot.target(op.program))
	c.options, c.args, c.argBytes = options, append(c.args, args...), bytesIn(args)
	sent, err := c.run()
	if err == nil {
		defer c.recycle()
		return op.result(c, 0)
	}
	if sent && giveBack != nil {
		go func() {
			<-c.done
			if late, err := op.result(c, 0); err == nil {
				giveBack(late)
			}
		}()
	}
	return zero, op.left(err, sent)
}

func bytesIn(args []Arg) (size int) {
	for _, arg := range args {
		size += len(arg.value)
	}
	return size
}

// left is the error of a caller whose context ended first.
func (op *Op[T]) left(cause error, sent bool) error {
	if sent {
		cause = op.program.afterSending(cause)
	}
	return op.wrap(cause)
}

// result decodes one row of a call that is done. A row that is a list reads as its items.
func (op *Op[T]) result(c *call, row int) (T, error) {
	err := c.err
	if c.errs != nil {
		err = c.errs[row]
	}
	if err != nil {
		return *new(T), op.wrap(err)
	}
	values, isList := c.values[row].([]any)
	if !isList {
		values = c.values[row : row+1]
	}
	return op.read(c, values)
}

func (op *Op[T]) read(c *call, values []any) (T, error) {
	c.reply = Reply{values: values, clock: c.clock}
	result := op.decode(&c.reply)
	if err := c.reply.err; err != nil {
		return *new(T), op.wrap(op.program.afterSending(err))
	}
	return result, nil
}

func (op *Op[T]) wrap(err error) error {
	return fmt.Errorf("%s: %w", op.name, err)
}
