package main

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"slices"
	"strconv"
	"syscall"
	"time"

	"github.com/redis/go-redis/v9"
)

// A result is one timed round.
type result struct {
	calls     int
	perSecond float64
	p50, p99  time.Duration

	// The rest are for each call.
	serverCPU, clientCPU time.Duration
	commands             float64 // also those inside scripts
	reads                float64 // from Redis's sockets: one for each round trip, unless it is large
	allocs               float64
}

// observe times run, which returns its latencies and its number of calls.
func observe(ctx context.Context, nodes []*redis.Client, run func() ([]time.Duration, int, error)) (result, error) {
	runtime.GC()
	serverBefore, errServerBefore := readServers(ctx, nodes)
	clientBefore, errClientBefore := readClient()
	start := time.Now()
	latencies, calls, err := run()
	took := time.Since(start)
	client, errClient := readClient()
	server, errServer := readServers(ctx, nodes)
	if err := errors.Join(err, errServerBefore, errClientBefore, errClient, errServer); err != nil {
		return result{}, err
	}
	infos := len(nodes) // each node counts one of our own INFO commands
	got := result{
		calls:     calls,
		perSecond: float64(calls) / took.Seconds(),
		serverCPU: (server.cpu - serverBefore.cpu) / time.Duration(calls),
		clientCPU: (client.cpu - clientBefore.cpu) / time.Duration(calls),
		commands:  float64(server.commands-serverBefore.commands-infos) / float64(calls),
		reads:     float64(server.reads-serverBefore.reads-infos) / float64(calls),
		allocs:    float64(client.allocs-clientBefore.allocs) / float64(calls),
	}
	if slices.Sort(latencies); len(latencies) > 0 {
		got.p50, got.p99 = median(latencies), latencies[len(latencies)*99/100]
	}
	return got, nil
}

// medianRound returns the round of median speed.
func medianRound(rounds []result) result {
	slices.SortFunc(rounds, func(a, b result) int { return cmp.Compare(a.perSecond, b.perSecond) })
	return median(rounds)
}

// serverUsage is what some nodes have done since they started, together.
type serverUsage struct {
	cpu             time.Duration
	commands, reads int
}

func readServers(ctx context.Context, nodes []*redis.Client) (serverUsage, error) {
	var total serverUsage
	for _, node := range nodes {
		info := node.InfoMap(ctx)
		user, errUser := time.ParseDuration(info.Item("CPU", "used_cpu_user") + "s")
		system, errSystem := time.ParseDuration(info.Item("CPU", "used_cpu_sys") + "s")
		commands, errCommands := strconv.Atoi(info.Item("Stats", "total_commands_processed"))
		reads, errReads := strconv.Atoi(info.Item("Stats", "total_reads_processed"))
		if err := cmp.Or(info.Err(), errUser, errSystem, errCommands, errReads); err != nil {
			return total, err
		}
		total.cpu += user + system
		total.commands += commands
		total.reads += reads
	}
	return total, nil
}

// clientUsage is what this process has done since it started.
type clientUsage struct {
	cpu    time.Duration
	allocs uint64
}

func readClient() (clientUsage, error) {
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	var usage syscall.Rusage
	err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
	return clientUsage{time.Duration(usage.Utime.Nano() + usage.Stime.Nano()), memory.Mallocs}, err
}
