package queue

import (
	"math/bits"
	"math/rand/v2"
	"strings"
	"sync/atomic"
	"time"
)

// digits is in byte order, so that ids sort as their numbers do.
const digits = "-0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ_abcdefghijklmnopqrstuvwxyz"

var lastSerial atomic.Int64

// newID returns 9 rising digits, so that jobs due at the same instant start in
// the order in which they were made; 10 random ones; 2 for the shard; and a
// letter for the size of the record, by which claims bound their bytes.
func newID(shard, size int) string {
	var serial int64
	for swapped := false; !swapped; {
		last := lastSerial.Load()
		serial = max(last+1, time.Now().UnixMicro())
		swapped = lastSerial.CompareAndSwap(last, serial)
	}
	var id [22]byte
	putDigits(id[:9], uint64(serial))
	putDigits(id[9:19], rand.Uint64())
	putDigits(id[19:21], uint64(shard))
	id[21] = byte('a' + bits.Len(uint(size>>10)))
	return string(id[:])
}

// shardIn returns the shard in an id, or -1 if it is not one that newID made.
func shardIn(id string) int {
	if len(id) != 22 || strings.Trim(id, digits) != "" {
		return -1
	}
	return 64*strings.IndexByte(digits, id[19]) + strings.IndexByte(digits, id[20])
}

func putDigits(into []byte, n uint64) {
	for i := len(into) - 1; i >= 0; i-- {
		into[i] = digits[n%64]
		n /= 64
	}
}
