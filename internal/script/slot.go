package script

import (
	"reflect"
	"sync"

	"github.com/redis/go-redis/v9"
)

// A Slot is where scripts run: a client, and a key prefix with a hash tag.
type Slot struct {
	rdb      redis.UniversalClient
	prefix   string
	keys     []any
	settings []any
	batchers sync.Map // by *program
	replicas int
	waiting  sync.Map // of *Slot, by replicas
}

// NewSlot returns the slot of the keys that start with prefix. Lua reads the
// settings with setting(1), setting(2) and so on.
func NewSlot(rdb redis.UniversalClient, prefix string, settings ...Arg) *Slot {
	s := &Slot{rdb: rdb, prefix: prefix, keys: []any{"2", prefix, prefix + "%guard"}}
	for _, setting := range settings {
		s.settings = append(s.settings, setting.value)
	}
	return s
}

// Client returns the slot's client.
func (s *Slot) Client() redis.UniversalClient { return s.rdb }

// Prefix returns what the slot's keys start with.
func (s *Slot) Prefix() string { return s.prefix }

// Channel returns the channel on which Lua's wake publishes.
func (s *Slot) Channel() string { return s.prefix + "wake" }

func (s *Slot) batcher(p *program) *batcher {
	found, ok := s.batchers.Load(p)
	if !ok {
		found, _ = s.batchers.LoadOrStore(p, &batcher{slot: s, program: p, crowd: &everyone})
	}
	q, _ := found.(*batcher)
	return q
}

// Client checks that rdb is a client that redkit can keep its promises on.
func Client(rdb redis.UniversalClient) Arg {
	value := reflect.ValueOf(rdb)
	if rdb == nil || value.Kind() == reflect.Pointer && value.IsNil() {
		return Invalid("the Redis client is nil")
	}
	if _, ok := rdb.(*redis.Ring); ok {
		return Invalid("a *redis.Ring moves keys between servers when one blinks, which strands data; use Redis Cluster")
	}
	if !value.Comparable() {
		return Invalid("the Redis client must be comparable; pass a pointer to the %T", rdb)
	}
	return Arg{}
}
