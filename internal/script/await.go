package script

import (
	"cmp"
	"context"

	"github.com/redkit/redkit/internal/guard"
)

// Await runs go-redis commands that belong to no slot, and returns early if ctx
// ends, which go-redis does not do while it waits for a reply.
func Await[T any](ctx context.Context, commands func() (T, error)) (T, error) {
	var (
		zero, result T
		err          error
	)
	if ctx.Err() != nil {
		return zero, ctx.Err()
	}
	done := make(chan error, 1)
	go func() { done <- guard.Call(func() { result, err = commands() }) }()
	select {
	case hookErr := <-done:
		return result, cmp.Or(hookErr, err)
	case <-ctx.Done():
		return zero, ctx.Err()
	}
}
