package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// names are the distinct keys that the work is spread over.
var names = func() []string {
	all := make([]string, 10_000)
	for i := range all {
		all[i] = "user-" + strconv.Itoa(i)
	}
	return all
}()

// storedText is the payload of every post, story, route and cached object.
var storedText = strings.Repeat("x", 128)

// numberOf returns a name's index in names.
func numberOf(name string) int {
	n, _ := strconv.Atoi(strings.TrimPrefix(name, "user-"))
	return n
}

// A work is an operation to repeat, and the proof that it was really done.
// Only do is required.
type work struct {
	fill   func(ctx context.Context) error // stores the data, once for all processes
	do     func(ctx context.Context, key string) error
	verify func(ctx context.Context, calls int) error // unset if do checks each answer
	close  func()                                     // if it has connections of its own
	warm   bool                                       // each process fills its cache before it is timed
}

// doAll does the work once for every name.
func (w work) doAll(ctx context.Context) error {
	return forNames(func(_ int, name string) error { return w.do(ctx, name) })
}

func (w work) prepare(ctx context.Context) error {
	if w.fill == nil {
		return nil
	}
	return w.fill(ctx)
}

func (w work) check(ctx context.Context, calls int) error {
	if w.verify == nil {
		return nil
	}
	return w.verify(ctx, calls)
}

// readWork is the work of reading what store has stored for every name. read
// checks each answer, so nothing is left to verify.
func readWork(store func(i int, name string) error, read func(context.Context, string) error) (work, error) {
	return work{fill: func(context.Context) error { return forNames(store) }, do: read}, nil
}

// A fleet is the same work in several processes. A process is a client with
// instances of its own.
type fleet []work

// repeat keeps so many callers in each process busy for d, and returns the time of each call.
func (f fleet) repeat(ctx context.Context, callersEach int, d time.Duration) ([]time.Duration, error) {
	callers := len(f) * callersEach
	latencies, errs := make([][]time.Duration, callers), make([]error, callers)
	start := time.Now()
	var group sync.WaitGroup
	for i := range callers {
		w := f[i%len(f)]
		group.Go(func() {
			ctx, cancel := context.WithCancel(ctx)
			defer cancel()
			var own []time.Duration
			for began := time.Since(start); errs[i] == nil; {
				if err := w.do(ctx, names[rand.N(len(names))]); err != nil {
					errs[i] = err
				}
				ended := time.Since(start)
				own = append(own, ended-began)
				if began = ended; ended >= d {
					break
				}
			}
			latencies[i] = own
		})
	}
	group.Wait()
	return slices.Concat(latencies...), errors.Join(errs...)
}

// forEach shares the numbers below n among some callers.
func forEach(ctx context.Context, n, callers int, do func(ctx context.Context, i int) error) error {
	var taken atomic.Int64
	var group sync.WaitGroup
	errs := make([]error, min(n, callers))
	for c := range errs {
		group.Go(func() {
			ctx, cancel := context.WithCancel(ctx)
			defer cancel()
			for errs[c] == nil {
				i := int(taken.Add(1)) - 1
				if i >= n {
					return
				}
				errs[c] = do(ctx, i)
			}
		})
	}
	group.Wait()
	return cmp.Or(errs...)
}

func forNames(do func(i int, name string) error) error {
	return forEach(context.Background(), len(names), 50, func(_ context.Context, i int) error { return do(i, names[i]) })
}

// addsUp returns a verify that checks that each call counted once under a name.
func addsUp(count func(ctx context.Context, key string) (int, error)) func(context.Context, int) error {
	return func(ctx context.Context, calls int) error {
		var total atomic.Int64
		err := forNames(func(_ int, name string) error {
			n, err := count(ctx, name)
			total.Add(int64(n))
			return err
		})
		return errors.Join(err, expect("calls", int(total.Load()), calls))
	}
}

func expect(what string, got, want int) error {
	if got != want {
		return fmt.Errorf("the server holds %d %s, not %d", got, what, want)
	}
	return nil
}
