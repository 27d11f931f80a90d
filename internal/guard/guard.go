// Package guard calls users' code from redkit's own goroutines, where no recover
// of the user's could stop a panic from ending the process.
package guard

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
)

// Call runs f, and returns an error if it panics or calls runtime.Goexit.
func Call(f func()) error {
	ended := make(chan error, 1)
	go func() {
		err := errors.New("it called runtime.Goexit")
		defer func() {
			if cause := recover(); cause != nil {
				err = fmt.Errorf("panic: %v\n\n%s", cause, debug.Stack())
			}
			ended <- err
		}()
		f()
		err = nil
	}()
	return <-ended
}

type unmatched struct{ error }

// Error returns err if its methods are safe to call. Those of a nil pointer often
// are not, and then it returns an error that says so.
func Error(err error) error {
	if err == nil {
		return nil
	}
	if broken := Call(func() {
		_ = err.Error()
		_ = errors.Is(err, errors.ErrUnsupported) // calls every Unwrap and Is
		_, _ = errors.AsType[unmatched](err)      // and every As
	}); broken != nil {
		return fmt.Errorf("the error is a %T that cannot be read, such as a nil pointer: %w", err, broken)
	}
	return err
}

// Logger returns logger, or the default one for nil, with its handler guarded.
func Logger(logger *slog.Logger) *slog.Logger {
	return slog.New(handler{cmp.Or(logger, slog.Default()).Handler()})
}

type handler struct{ slog.Handler }

func (h handler) Enabled(ctx context.Context, level slog.Level) (enabled bool) {
	return Call(func() { enabled = h.Handler.Enabled(ctx, level) }) == nil && enabled
}

func (h handler) Handle(ctx context.Context, record slog.Record) (err error) {
	if broken := Call(func() { err = h.Handler.Handle(ctx, record) }); broken != nil {
		return broken
	}
	return err
}
