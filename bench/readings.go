package main

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"
)

// longestScript returns the milliseconds of the slowest command during run.
// Commands under 0.1 ms are not logged, so that is the least it returns.
func longestScript(ctx context.Context, rdb *redis.Client, run func() error) (float64, error) {
	if shared() {
		return 0, skip("the slow log needs CONFIG SET")
	}
	const (
		threshold = "slowlog-log-slower-than"
		entries   = 1 << 20
	)
	longest := 100 * time.Microsecond
	err := errors.Join(
		rdb.ConfigSet(ctx, "slowlog-max-len", strconv.Itoa(entries)).Err(),
		rdb.ConfigSet(ctx, threshold, fmt.Sprint(longest.Microseconds())).Err(),
		rdb.SlowLogReset(ctx).Err())
	if err == nil {
		err = run()
	}
	err = errors.Join(err, rdb.ConfigSet(ctx, threshold, "-1").Err())
	logged, errLog := rdb.SlowLogGet(ctx, entries).Result()
	for _, entry := range logged {
		longest = max(longest, entry.Duration)
	}
	return milliseconds(longest), errors.Join(err, errLog, rdb.SlowLogReset(ctx).Err())
}

// memoryGained returns the bytes that run adds to the server, connections aside.
func memoryGained(ctx context.Context, rdb *redis.Client, run func() error) (float64, error) {
	if shared() {
		return 0, skip("other clients change the server's memory")
	}
	used := func() (int, error) {
		info := rdb.InfoMap(ctx, "memory")
		all, errAll := strconv.Atoi(info.Item("Memory", "used_memory"))
		clients, errClients := strconv.Atoi(info.Item("Memory", "mem_clients_normal"))
		return all - clients, errors.Join(info.Err(), errAll, errClients)
	}
	before, errBefore := used()
	err := run()
	after, errAfter := used()
	return float64(after - before), errors.Join(errBefore, err, errAfter)
}

// scriptRate returns the script calls a second that the server gets over d.
func scriptRate(ctx context.Context, rdb *redis.Client, d time.Duration) (float64, error) {
	if shared() {
		return 0, skip("counting calls needs CONFIG RESETSTAT")
	}
	if err := errors.Join(rdb.ConfigResetStat(ctx).Err(), pause(ctx, d)); err != nil {
		return 0, err
	}
	info, err := rdb.InfoMap(ctx, "commandstats").Result()
	total := 0
	for command, stats := range info["Commandstats"] {
		if strings.HasPrefix(command, "cmdstat_eval") {
			var calls int
			_, errCalls := fmt.Sscanf(stats, "calls=%d", &calls)
			total, err = total+calls, errors.Join(err, errCalls)
		}
	}
	return float64(total) / d.Seconds(), err
}

func pause(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
