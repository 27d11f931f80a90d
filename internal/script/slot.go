package script

import (
	"sync"
	"sync/atomic"

	"github.com/redis/go-redis/v9"
)

// A Slot is where an instance's calls go: a client, and a key prefix with a hash tag.
type Slot struct {
	client  *client
	prefix  string
	keys    []any // and their number
	options *Options
	server  atomic.Pointer[server]

	targets    sync.Map // of *target, by *program
	replicated sync.Map // of *Slot, by the number of replicas
}

// Options are the arguments that all calls of a batch share.
type Options struct {
	values []any
	packed string // equal for equal options
}

// NewOptions returns options that have been checked.
func NewOptions(options ...Arg) *Options {
	o := &Options{packed: Pack(options...).value}
	for _, option := range options {
		o.values = append(o.values, option.value)
	}
	return o
}

// A target is a script in a slot. Its calls are merged if they have the same options.
type target struct {
	slot       *Slot
	program    *program
	replyBytes atomic.Int64 // that a row is likely to get
}

// noteReply forgets a large reply slowly, as a guess that is too low costs other calls.
func (t *target) noteReply(bytesPerRow int) {
	t.replyBytes.Store(max(int64(bytesPerRow), t.replyBytes.Load()*3/4))
}

// NewSlot returns the slot of the keys that start with prefix. The options go with
// every script, which reads them with options in lua/lib/batch.lua.
func NewSlot(rdb redis.UniversalClient, prefix string, options ...Arg) *Slot {
	s := &Slot{client: clientOf(rdb), prefix: prefix, keys: []any{"2", prefix, prefix + "%guard"}, options: NewOptions(options...)}
	if s.client.shared != nil {
		s.server.Store(s.client.shared)
	} else {
		s.server.Store(newServer(s.client))
	}
	return s
}

// Client returns the slot's client.
func (s *Slot) Client() redis.UniversalClient { return s.client.rdb }

// Prefix returns what the slot's keys start with.
func (s *Slot) Prefix() string { return s.prefix }

// Channel returns the channel on which Lua's wake publishes.
func (s *Slot) Channel() string { return s.prefix + "wake" }

// Replicated returns the slot with pipelines of its own, whose writes succeed only
// once n replicas have them. Its scripts must always write.
func (s *Slot) Replicated(n int) *Slot {
	return loadOrStore(&s.replicated, n, func() *Slot {
		server := newServer(s.client)
		server.replicas, server.key = n, s.prefix
		replicated := &Slot{client: s.client, prefix: s.prefix, keys: s.keys, options: s.options}
		replicated.server.Store(server)
		return replicated
	})
}

func (s *Slot) target(p *program) *target {
	return loadOrStore(&s.targets, p, func() *target { return &target{slot: s, program: p} })
}

func loadOrStore[K comparable, V any](m *sync.Map, key K, create func() *V) *V {
	found, ok := m.Load(key)
	if !ok {
		found, _ = m.LoadOrStore(key, create())
	}
	value, _ := found.(*V)
	return value
}
