package dashboard

import "github.com/redkit/redkit/queue"

// A chart is a stacked bar for each minute, in a box that is 100 units high.
type chart struct {
	Bars               []bar
	Peak, Done, Failed int
}

type bar struct {
	queue.Minute
	DoneHeight, FailedHeight float64
}

func newChart(history []queue.Minute) chart {
	var c chart
	for _, m := range history {
		c.Peak, c.Done, c.Failed = max(c.Peak, m.Done+m.Failed), c.Done+m.Done, c.Failed+m.Failed
	}
	height := func(n int) float64 {
		if n == 0 {
			return 0
		}
		return max(1, 99*float64(n)/float64(c.Peak)) // a single failure still shows
	}
	for _, m := range history {
		c.Bars = append(c.Bars, bar{m, height(m.Done), height(m.Failed)})
	}
	return c
}
