// Command throttle guards a login form against guessing.
package main

import (
	"context"
	"fmt"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/redkit/redkit/examples/demo"
	"github.com/redkit/redkit/throttle"
)

func main() { demo.Run(run) }

func run(ctx context.Context, rdb redis.UniversalClient) error {
	logins, err := throttle.New(rdb, "example-login", throttle.SlidingWindow(3, 15*time.Minute), nil)
	if err != nil {
		return err
	}
	for _, password := range []string{"guess", "tulip", "one", "two", "three", "tulip"} {
		answer, err := login(ctx, logins, "ann", password)
		if err != nil {
			return err
		}
		fmt.Printf("%s: %s\n", password, answer)
	}
	return logins.Reset(ctx, "ann") // so that the next run starts afresh
}

// login charges the attempt before it looks at the password. Checking first and
// recording a failure later would let parallel guesses through.
func login(ctx context.Context, logins *throttle.Limiter, user, password string) (string, error) {
	attempt, err := logins.Allow(ctx, user)
	switch {
	case err != nil:
		return "", err
	case !attempt.Allowed:
		return fmt.Sprint("locked for ", attempt.RetryAfter.Round(time.Minute)), nil
	case password != "tulip": // your own check goes here
		return fmt.Sprint("wrong, tries left: ", attempt.Remaining), nil
	}
	return "welcome", logins.Reset(ctx, user)
}
