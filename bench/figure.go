package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/redis/go-redis/v9"
)

// figureTimeout ends a reading whose work is never finished.
const figureTimeout = time.Minute

// A gauge takes one reading on an empty server. It fails if the work behind the
// reading was not really done.
type gauge func(ctx context.Context, rdb *redis.Client) (float64, error)

// A figure is a row that reads one number, such as a latency or a size. With a
// peer, redkit's median should be target times as good as the peer's. Without
// one, target is a limit that every round should stay under.
type figure struct {
	name, unit string
	once       bool // slow to take and steady, so it has one round
	higher     bool // more is better
	target     float64
	redkit     gauge
	peer       string
	peerGauge  gauge
}

func (f figure) String() string { return f.name }

func (f figure) topic() topic {
	switch f.unit {
	case "bytes":
		return memoryTopic
	case "calls/s":
		return idleTopic
	case "ms":
		return latencyTopic
	}
	return batchedTopic
}

func median[T any](sorted []T) T { return sorted[len(sorted)/2] }

func milliseconds(d time.Duration) float64 { return d.Seconds() * 1000 }

func (f figure) run(ctx context.Context, out *sheet) error {
	e := entry{Name: f.name, Unit: f.unit, Sides: []measure{{Name: "redkit"}}}
	gauges := []gauge{f.redkit}
	if f.peerGauge != nil {
		e.Sides, gauges = append(e.Sides, measure{Name: f.peer}), append(gauges, f.peerGauge)
	}
	n := *rounds
	if f.once {
		n = 1
	}
	values := make([][]float64, len(gauges))
	for range n {
		for i, g := range gauges {
			value, err := g.read(ctx)
			if reason, ok := errors.AsType[skip](err); ok && i > 0 {
				e.Sides[i].Skipped = string(reason)
			} else if err != nil {
				return fmt.Errorf("%s: %w", e.Sides[i].Name, err)
			}
			values[i] = append(values[i], value)
		}
	}
	for i := range values {
		slices.Sort(values[i])
		e.Sides[i].Value = median(values[i])
	}
	switch own, last := &e.Sides[0], &e.Sides[len(gauges)-1]; {
	case own == last:
		own.limit(f.target, slices.Max(values[0]))
	case last.Skipped != "":
	case f.higher:
		last.compare(own.Value/last.Value, f.target)
	default:
		last.compare(last.Value/own.Value, f.target)
	}
	out.add(e)
	return nil
}

// read takes a reading with no keys and a new client.
func (g gauge) read(ctx context.Context) (float64, error) {
	if err := empty(ctx); err != nil {
		return 0, err
	}
	ctx, cancel := context.WithTimeout(ctx, figureTimeout)
	defer cancel()
	rdb := connect(endpoint.Addr)
	defer func() { _ = rdb.Close() }()
	return g(ctx, rdb)
}
