package faults_test

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/redkit/redkit"
)

type outcome int

const (
	acknowledged outcome = iota
	refused
	unknown
)

// A call is one write, which adds 1 to the count of its item.
type call struct {
	item       string
	start, end time.Time
	err        error
}

func (c call) outcome() outcome {
	switch {
	case c.err == nil:
		return acknowledged
	case errors.Is(c.err, redkit.ErrOutcomeUnknown):
		return unknown
	}
	return refused
}

// A gap runs from the last moment at which the replica is known to have had
// everything, to the master's death. The zero gap holds no call.
type gap struct{ from, to time.Time }

func (g gap) holds(c call) bool { return c.end.After(g.from) && c.start.Before(g.to) }

// A ledger is what the callers of one pattern were told.
type ledger struct {
	mu    sync.Mutex
	calls []call
}

func (l *ledger) record(item string, write func() error) {
	c := call{item: item, start: time.Now()}
	c.err = write()
	c.end = time.Now()
	l.mu.Lock()
	defer l.mu.Unlock()
	l.calls = append(l.calls, c)
}

func (l *ledger) count(match func(call) bool) (n int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, c := range l.calls {
		if match(c) {
			n++
		}
	}
	return n
}

func (l *ledger) items() (items []string) {
	for _, c := range l.calls {
		items = append(items, c.item)
	}
	slices.Sort(items)
	return slices.Compact(items)
}

// compare returns where stored disagrees with the calls, once those have ended.
// An acknowledged call counts once, a refused one never, and an unknown one, or
// one in the gap, either way. No item may count more than limit.
func (l *ledger) compare(stored map[string]int, limit int, g gap) (faults []string) {
	least, most := map[string]int{}, map[string]int{}
	for _, c := range l.calls {
		if c.outcome() != refused {
			most[c.item]++
		}
		if c.outcome() == acknowledged && !g.holds(c) {
			least[c.item]++
		}
	}
	all := maps.Clone(most)
	maps.Copy(all, stored)
	for item := range all {
		switch n := stored[item]; {
		case n > most[item]:
			faults = append(faults, fmt.Sprintf("surplus: %s counts %d, after at most %d writes", item, n, most[item]))
		case max(n, least[item]) > limit:
			faults = append(faults, fmt.Sprintf("over the limit: %s was allowed %d times", item, max(n, least[item])))
		case n < least[item]:
			faults = append(faults, fmt.Sprintf("lost: %s counts %d, after %d acknowledged writes", item, n, least[item]))
		}
	}
	return faults
}

func TestLedgerAllowsOnlyWhatCallersWereTold(t *testing.T) {
	at := func(second int64) time.Time { return time.Unix(second, 0) }
	early, within, late := call{"a", at(1), at(2), nil}, call{"a", at(4), at(5), nil}, call{"a", at(7), at(8), nil}
	denied, unsure := call{item: "a", err: errDenied}, call{item: "a", err: redkit.ErrOutcomeUnknown}
	for name, test := range map[string]struct {
		calls []call
		want  [3]string // for a stored count of 0, 1 and 2
	}{
		"never sent":     {nil, [3]string{"", "surplus", "surplus"}},
		"refused":        {[]call{denied}, [3]string{"", "surplus", "surplus"}},
		"unknown":        {[]call{unsure}, [3]string{"", "", "surplus"}},
		"before the gap": {[]call{early}, [3]string{"lost", "", "surplus"}},
		"in the gap":     {[]call{within}, [3]string{"", "", "surplus"}},
		"after the gap":  {[]call{late}, [3]string{"lost", "", "surplus"}},
		"allowed twice":  {[]call{early, late}, [3]string{"over", "over", "over"}},
	} {
		for n, want := range test.want {
			faults := (&ledger{calls: test.calls}).compare(map[string]int{"a": n}, 1, gap{at(3), at(6)})
			if want == "" {
				assert.Empty(t, faults, "%s, stored %d", name, n)
			} else {
				assert.Contains(t, fmt.Sprint(faults), want, "%s, stored %d", name, n)
			}
		}
	}
}
