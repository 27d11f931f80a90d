package stale_test

import (
	"io"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/redkit/redkit/internal/stale"
)

// A source numbers its loads, so a value tells which load it came from.
type source struct {
	*stale.Cache[int, int]
	loads  int
	holds  time.Duration
	during func()
}

func newSource(maxStale time.Duration) *source {
	return &source{Cache: stale.New(maxStale, func(int, int) int { return 1 << 20 }), during: func() {}}
}

func (s *source) get(key int) int {
	value, _ := s.Get(key, func() (int, time.Duration, error) {
		s.during()
		s.loads++
		return s.loads, s.holds, nil
	})
	return value
}

// synctest also fails a test that leaves a goroutine behind.
func TestEntriesEndOnTimeCountedFromBeforeTheLoad(t *testing.T) {
	for holds, life := range map[time.Duration]time.Duration{0: time.Minute, time.Hour: time.Minute, 5 * time.Second: 5 * time.Second} {
		synctest.Test(t, func(t *testing.T) {
			s := newSource(time.Minute)
			s.holds, s.during = holds, func() { time.Sleep(time.Second) }
			assert.Equal(t, 1, s.get(0))
			time.Sleep(life - time.Second - time.Nanosecond)
			assert.Equal(t, 1, s.get(0))
			time.Sleep(time.Nanosecond)
			assert.Equal(t, 2, s.get(0))
		})
	}
}

func TestEditsShowAtOnceEvenDuringALoad(t *testing.T) {
	s := newSource(time.Hour)
	assert.Equal(t, 1, s.get(0))
	s.Edited()
	s.during = sync.OnceFunc(s.Edited)
	assert.Equal(t, []int{2, 3, 3}, []int{s.get(0), s.get(0), s.get(0)})
}

func TestErrorsAreNotKept(t *testing.T) {
	s := newSource(time.Hour)
	_, err := s.Get(0, func() (int, time.Duration, error) { return 7, 0, io.EOF })
	assert.ErrorIs(t, err, io.EOF)
	assert.Equal(t, 1, s.get(0))
}

func TestNoMaxStaleHoldsNothing(t *testing.T) {
	s := newSource(0)
	s.Edited()
	assert.Equal(t, []int{1, 2}, []int{s.get(0), s.get(0)})
}

func TestMemoryIsBoundedAfterConcurrentUse(t *testing.T) {
	const entries = 1000
	s := newSource(time.Hour)
	var wg sync.WaitGroup
	for range 8 {
		wg.Go(func() {
			for key := range entries {
				value, _ := s.Get(key, func() (int, time.Duration, error) { return -key, 0, nil })
				assert.Equal(t, -key, value)
			}
		})
	}
	wg.Wait()
	for key := range entries {
		s.get(key)
	}
	assert.Greater(t, s.loads, entries-64)
}
