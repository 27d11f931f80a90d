package main

import (
	"context"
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
// one, target is a limit that every round should keep.
type figure struct {
	name, unit string
	higher     bool // more is better
	target     float64
	redkit     gauge
	peer       string
	peerGauge  gauge
}

func (f figure) String() string { return f.name }

func (f figure) run(ctx context.Context, addr string) error {
	names, gauges := []string{"redkit"}, []gauge{f.redkit}
	if f.peerGauge != nil {
		names, gauges = append(names, f.peer), append(gauges, f.peerGauge)
	}
	readings, err := alternate(ctx, addr, names, func(i int, rdb *redis.Client) (float64, error) {
		ctx, cancel := context.WithTimeout(ctx, figureTimeout)
		defer cancel()
		return gauges[i](ctx, rdb)
	})
	if err != nil {
		return err
	}
	for _, side := range readings {
		slices.Sort(side)
	}
	f.report(names, readings)
	return nil
}

// judge compares each side's sorted readings with the target.
func (f figure) judge(readings [][]float64) string {
	own := readings[0]
	switch {
	case len(readings) > 1:
		ratio := median(readings[1]) / median(own)
		if f.higher {
			ratio = 1 / ratio
		}
		return fmt.Sprintf("%.2fx, target %vx: %s", ratio, f.target, verdict(ratio >= f.target))
	case f.higher:
		return fmt.Sprintf("at least %v: %s", f.target, verdict(own[0] >= f.target))
	default:
		return fmt.Sprintf("at most %v: %s", f.target, verdict(own[len(own)-1] <= f.target))
	}
}

func median[T any](sorted []T) T { return sorted[len(sorted)/2] }

func milliseconds(d time.Duration) float64 { return d.Seconds() * 1000 }
