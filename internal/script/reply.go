package script

import (
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/redis/go-redis/v9"
)

var errCorrupt = errors.New("corrupt record")

// A Reply reads values in order, from a script's reply or from a packed
// string. A value that is missing or of the wrong kind reads as zero and fails
// the call, so decoders need no checks of their own.
type Reply struct {
	values []any
	packed string
	clock  int64
	parent *Reply
	err    error
}

// Unpack reads the fields of a packed string that did not come in a reply.
func Unpack(packed string) Reply { return Reply{packed: packed} }

// Err returns the first failure.
func (r *Reply) Err() error { return r.err }

// Fail fails the call, and ends the reading.
func (r *Reply) Fail(err error) {
	for ; r != nil; r = r.parent {
		r.values, r.packed = nil, ""
		if r.err == nil {
			r.err = err
		}
	}
}

// Clock returns the time that the script got from clock, if it asked.
func (r *Reply) Clock() time.Time { return time.UnixMicro(r.clock).UTC() }

// More reports whether values are left.
func (r *Reply) More() bool { return len(r.values) > 0 || r.packed != "" }

// Len returns how many values of a list are left.
func (r *Reply) Len() int { return len(r.values) }

// Nil skips the next value if it is Lua's false or nil, and reports whether it did.
func (r *Reply) Nil() bool {
	if len(r.values) == 0 || r.values[0] != nil {
		return false
	}
	r.values = r.values[1:]
	return true
}

func next[T any](r *Reply) (T, bool) {
	if len(r.values) > 0 {
		if value, ok := r.values[0].(T); ok {
			r.values = r.values[1:]
			return value, true
		}
	}
	var zero T
	return zero, false
}

func (r *Reply) unexpected(want string) {
	if len(r.values) == 0 {
		r.Fail(fmt.Errorf("%w: %s is missing", errCorrupt, want))
	} else {
		r.Fail(fmt.Errorf("%w: %T in place of %s", errCorrupt, r.values[0], want))
	}
}

// Text reads a string.
func (r *Reply) Text() string {
	if s, ok := next[string](r); ok {
		return s
	}
	field, rest, ok := cut(r.packed)
	if !ok {
		r.unexpected("a string")
	}
	r.packed = rest
	return field
}

// Int64 reads an integer, or a string that holds one.
func (r *Reply) Int64() int64 {
	if n, ok := next[int64](r); ok {
		return n
	}
	n, err := strconv.ParseInt(r.Text(), 10, 64)
	if err != nil {
		r.Fail(fmt.Errorf("%w: %w", errCorrupt, errors.Unwrap(err)))
	}
	return n
}

// Float reads a number. Lua must return a fraction as a string, because Redis
// truncates numbers.
func (r *Reply) Float() float64 {
	if n, ok := next[int64](r); ok {
		return float64(n)
	}
	if f, ok := next[float64](r); ok {
		return f
	}
	f, err := strconv.ParseFloat(r.Text(), 64)
	if err != nil {
		r.Fail(fmt.Errorf("%w: %w", errCorrupt, errors.Unwrap(err)))
	}
	return f
}

// Int reads an integer.
func (r *Reply) Int() int { return int(r.Int64()) }

// Bool reads Lua's true or false, or 1 or 0.
func (r *Reply) Bool() bool { return !r.Nil() && r.Int64() != 0 }

// Time reads Unix microseconds, as UTC.
func (r *Reply) Time() time.Time { return time.UnixMicro(r.Int64()).UTC() }

// Duration reads microseconds.
func (r *Reply) Duration() time.Duration { return time.Duration(r.Int64()) * time.Microsecond }

// Cursor reads the cursor of a SCAN command. It is "" after the last page.
func (r *Reply) Cursor() string {
	if next := r.Text(); next != "0" {
		return next
	}
	return ""
}

// None reads nothing, for an operation with no result.
func (*Reply) None() struct{} { return struct{}{} }

// IsList reports whether the next value is a nested list.
func (r *Reply) IsList() bool {
	ahead := Reply{values: r.values}
	_, ok := next[[]any](&ahead)
	return ok
}

// List reads a nested list.
func (r *Reply) List() Reply {
	list, ok := next[[]any](r)
	if !ok {
		r.unexpected("a list")
	}
	return Reply{values: list, parent: r}
}

// Scored reads the members and scores of a plain range.
func Scored[T any](r *Reply, item func(member string, score float64) T) []T {
	cmd, isDirect := next[*redis.ZSliceCmd](r)
	if !isDirect {
		list := r.List()
		return All(func(r *Reply) T { return item(r.Text(), r.Float()) })(&list)
	}
	items := make([]T, len(cmd.Val()))
	for i, z := range cmd.Val() {
		member, _ := z.Member.(string)
		items[i] = item(member, z.Score)
	}
	return items
}

// Record reads a packed string.
func (r *Reply) Record() Reply { return Reply{packed: r.Text(), parent: r} }

// Pairs reads a packed map. An empty one is nil.
func (r *Reply) Pairs() map[string]string {
	pairs := r.Record()
	if !pairs.More() {
		return nil
	}
	m := map[string]string{}
	for pairs.More() {
		key := pairs.Text()
		m[key] = pairs.Text()
	}
	return m
}

// All returns a decoder that applies one until no values are left.
func All[T any](one func(*Reply) T) func(*Reply) []T {
	return func(r *Reply) []T {
		var all []T
		for r.More() {
			before := r.Len()
			item := one(r)
			if all == nil {
				all = make([]T, 0, before/max(1, before-r.Len()))
			}
			all = append(all, item)
		}
		return all
	}
}
