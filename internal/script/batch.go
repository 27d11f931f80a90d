package script

import (
	"context"
	"slices"
	"time"
)

const (
	maxCalls = 256
	maxBytes = 256 << 10
)

type call struct {
	waiters int  // more than one for identical reads
	out     bool // part of a request that may have run
	settled bool
	values  []any
	clock   int64
	err     error
}

// A batch takes calls until a lane picks it up. The batcher's mutex guards it
// until done is closed.
type batch struct {
	ctx     context.Context // the first caller's, for the values that tracing hooks read
	born    time.Time
	calls   []call
	args    []string // width for each call
	width   int
	bytes   int
	waiters int
	written bool  // the present request has reached a connection
	wave    *wave // set once it is answered
	done    chan struct{}
}

func (b *batch) argsOf(i int) []string {
	return b.args[i*b.width : (i+1)*b.width]
}

func sizeOf(args []Arg) int {
	size := 0
	for _, arg := range args {
		size += len(arg.value)
	}
	return size
}

func (b *batch) fits(args []Arg) bool {
	return len(b.calls) < maxCalls && b.bytes+sizeOf(args) <= maxBytes
}

// seat adds a caller, and returns the place of its call. If share is set, that
// may be the place of an identical call.
func (b *batch) seat(args []Arg, share bool) int {
	b.waiters++
	for i := 0; share && i < len(b.calls); i++ {
		if slices.EqualFunc(b.argsOf(i), args, func(s string, arg Arg) bool { return s == arg.value }) {
			b.calls[i].waiters++
			return i
		}
	}
	for _, arg := range args {
		b.args = append(b.args, arg.value)
	}
	b.calls = append(b.calls, call{waiters: 1})
	b.bytes += sizeOf(args)
	return len(b.calls) - 1
}

// wait reports whether the batch was done before ctx, for a caller with n calls
// in it. If not, the caller must leave.
func (b *batch) wait(ctx context.Context, n int) bool {
	select {
	case <-b.done:
	case <-ctx.Done():
		select {
		case <-b.done:
		default:
			return false
		}
	}
	b.wave.woke(n)
	return true
}
