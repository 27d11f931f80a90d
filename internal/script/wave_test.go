package script

import (
	"context"
	"testing"
	"testing/synctest"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
)

// A sizes client answers every script at once, and notes how many calls it had.
type sizes struct {
	redis.UniversalClient
	sent chan int
}

func (s *sizes) Process(_ context.Context, cmd redis.Cmder) error {
	r, _ := cmd.Args()[6].(*request)
	s.sent <- len(r.calls)
	return redis.ErrClosed
}

func TestBatchWaitsForItsClientsWaveOrHalfOfIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		op := Write("test", "", (*Reply).None)
		rdb, other := &sizes{sent: make(chan int, 9)}, &sizes{sent: make(chan int, 9)}
		slot, otherSlot, own := NewSlot(rdb, ""), NewSlot(other, ""), &crowd{}
		slot.batcher(op.program).crowd, otherSlot.batcher(op.program).crowd = own, own
		call := func(slot *Slot, n int) {
			for range n {
				go func() { _, _ = op.Do(t.Context(), slot, Raw("")) }()
				synctest.Wait()
			}
		}

		w := own.startWave(rdb, 40)
		call(otherSlot, 1)
		assert.Equal(t, 1, <-other.sent)
		call(slot, 19)
		w.woke(39)
		synctest.Wait()
		assert.Empty(t, rdb.sent)
		w.woke(1)
		assert.Equal(t, 19, <-rdb.sent)
		synctest.Wait()

		w = own.startWave(rdb, 40)
		call(slot, 20)
		assert.Equal(t, 20, <-rdb.sent)
		w.woke(40)

		call(slot, 1)
		assert.Equal(t, 1, <-rdb.sent)
		synctest.Wait()
		assert.Nil(t, own.latest.Load())
	})
}
