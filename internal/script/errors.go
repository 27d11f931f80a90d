package script

import (
	"errors"
	"fmt"
	"net"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/redkit/redkit"
)

// passing lists the refusals that end by themselves.
var passing = []string{
	"LOADING", "TRYAGAIN", "READONLY", "CLUSTERDOWN", "MASTERDOWN", "NOREPLICAS",
	"BUSY ", "MOVED ", "ASK ", "max number of clients",
}

// refused reports whether err proves that a request did not run: Redis
// answered with an error, or the node that it pointed to could not be reached.
func refused(err error) bool {
	if netErr, ok := errors.AsType[*net.OpError](err); ok && netErr.Op == "dial" {
		return true
	}
	_, answered := errors.AsType[redis.Error](err)
	return answered || errors.Is(err, redis.ErrPoolTimeout)
}

// Lasting reports whether trying again soon would end the same way: the client
// is closed or panics, or Redis refuses the script for good.
func Lasting(err error) bool {
	if _, answered := errors.AsType[redis.Error](err); answered {
		return !slices.ContainsFunc(passing, func(prefix string) bool { return redis.HasErrorPrefix(err, prefix) })
	}
	return errors.Is(err, redis.ErrClosed) || errors.Is(err, errPanicked)
}

var codes = map[string]error{
	"INVALID":  redkit.ErrInvalid,
	"NOTFOUND": redkit.ErrNotFound,
	"CONFLICT": redkit.ErrConflict,
}

// ErrMidway tells an outcome that is unknown because a script failed from one
// that is unknown because its reply was lost.
var ErrMidway = errors.New("the script failed after it began to write")

// A PeriodError is a script's answer to a calendar period that does not hold Now.
type PeriodError struct{ Now time.Time }

func (e PeriodError) Error() string {
	return fmt.Sprintf("the clock of Redis keeps leaving the calendar period; it last read %v", e.Now)
}

// unreadable matches what Lua and Redis say when a stored value is not of the
// form that a script wrote. Arguments are checked, so they are not the cause.
var unreadable = regexp.MustCompile(`^(\S+: ?\d+: )*(attempt to|bad argument|cannot perform|(ERR )?(hash )?value is not an? )`)

// failure is the error for one call that failed inside a script. A script
// gives a code before the call's first write. Any other failure may have come
// after it, if the script wrote at all.
func failure(message string, clock int64, wrote bool) error {
	code, detail, _ := strings.Cut(message, " ")
	if code == "PERIOD" {
		return PeriodError{time.UnixMicro(clock).UTC()}
	}
	if kind, ok := codes[code]; ok {
		return fmt.Errorf("%w: %s", kind, detail)
	}
	err := errors.New(message)
	if unreadable.MatchString(message) {
		err = fmt.Errorf("%w: %s", errCorrupt, message)
	}
	if wrote {
		return unknown(fmt.Errorf("%w: %w", ErrMidway, err))
	}
	return err
}
