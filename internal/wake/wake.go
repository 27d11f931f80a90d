// Package wake delivers the topics that scripts publish with Lua's wake. They
// are hints: any of them can be lost, so every listener also polls.
//
// All listeners on one client share one subscriber connection, which is held
// only while there are some.
package wake

import (
	"context"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/redkit/redkit/internal/guard"
	"github.com/redkit/redkit/internal/script"
)

// Poll is how often a listener should look for itself.
const Poll = time.Second

const (
	pingEvery      = 2 * time.Second
	reconnectAfter = 250 * time.Millisecond
)

type listener struct{ hear func(topics []string) }

type hub struct {
	rdb      redis.UniversalClient
	channels map[string][]*listener // guarded by mu; the slices are never changed
	changed  chan struct{}
	stop     context.CancelFunc
}

var (
	mu   sync.Mutex
	hubs = map[redis.UniversalClient]*hub{}
)

// Listen calls hear with the topics of each message from slot's scripts, and
// with nil whenever a subscription starts, since messages before it were
// missed. hear must not block, and can be called once more after stop. Neither
// Listen nor stop waits for Redis.
func Listen(slot *script.Slot, hear func(topics []string)) (stop func()) {
	rdb, channel, l := slot.Client(), slot.Channel(), &listener{hear}
	mu.Lock()
	defer mu.Unlock()
	h := hubs[rdb]
	if h == nil {
		ctx, cancel := context.WithCancel(context.Background())
		h = &hub{rdb: rdb, channels: map[string][]*listener{}, changed: make(chan struct{}, 1), stop: cancel}
		hubs[rdb] = h
		go h.run(ctx)
	}
	h.channels[channel] = append(slices.Clone(h.channels[channel]), l)
	Signal(h.changed)
	return sync.OnceFunc(func() { h.remove(channel, l) })
}

// Signal leaves a token in c, a channel with room for one, unless one is there.
func Signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

func (h *hub) remove(channel string, l *listener) {
	mu.Lock()
	defer mu.Unlock()
	h.channels[channel] = slices.DeleteFunc(slices.Clone(h.channels[channel]), func(other *listener) bool { return other == l })
	if len(h.channels[channel]) == 0 {
		delete(h.channels, channel)
	}
	if len(h.channels) == 0 {
		delete(hubs, h.rdb)
		h.stop()
	}
	Signal(h.changed)
}

func (h *hub) run(ctx context.Context) {
	for ctx.Err() == nil {
		// go-redis runs the user's hooks when it connects. One that panics counts as a
		// failed connection.
		_ = guard.Call(func() { h.serve(ctx) })
		select {
		case <-ctx.Done():
		case <-time.After(reconnectAfter):
		}
	}
}

// serve keeps one connection subscribed to the wanted channels until it fails.
func (h *hub) serve(ctx context.Context) {
	sub := h.rdb.Subscribe(ctx)
	defer func() { _ = sub.Close() }() // the only way to interrupt Receive
	subscribed := map[string]bool{}
	if h.update(ctx, sub, subscribed) != nil {
		return
	}
	var heard atomic.Bool
	heard.Store(true)
	broken := make(chan struct{})
	go func() {
		defer close(broken)
		_ = guard.Call(func() { h.receive(ctx, sub, &heard) })
	}()
	ping := time.NewTicker(pingEvery)
	defer ping.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-broken:
			return
		case <-h.changed:
			if h.update(ctx, sub, subscribed) != nil {
				return
			}
		case <-ping.C:
			// go-redis's own health check never waits for the answer, so it
			// does not notice a silent connection.
			if !heard.Swap(false) || sub.Ping(ctx) != nil {
				return
			}
		}
	}
}

func (h *hub) update(ctx context.Context, sub *redis.PubSub, subscribed map[string]bool) error {
	mu.Lock()
	wanted := maps.Clone(h.channels)
	mu.Unlock()
	for channel := range wanted {
		if !subscribed[channel] {
			subscribed[channel] = true
			if err := sub.Subscribe(ctx, channel); err != nil {
				return err
			}
		}
	}
	for channel := range subscribed {
		if wanted[channel] == nil {
			delete(subscribed, channel)
			if err := sub.Unsubscribe(ctx, channel); err != nil {
				return err
			}
		}
	}
	return nil
}

func (h *hub) receive(ctx context.Context, sub *redis.PubSub, heard *atomic.Bool) {
	for {
		received, err := sub.Receive(ctx)
		// An ACL that forbids one channel leaves the others working.
		if err != nil && !redis.IsPermissionError(err) {
			return
		}
		heard.Store(true)
		switch m := received.(type) {
		case *redis.Subscription:
			if m.Kind == "subscribe" {
				h.tell(m.Channel, nil)
			}
		case *redis.Message:
			h.tell(m.Channel, topicsOf(m.Payload))
		}
	}
}

// topicsOf returns nil for a message that it cannot read, which may have been
// about anything.
func topicsOf(payload string) (topics []string) {
	fields := script.Unpack(payload)
	for fields.More() {
		topics = append(topics, fields.Text())
	}
	if fields.Err() != nil {
		return nil
	}
	return topics
}

func (h *hub) tell(channel string, topics []string) {
	mu.Lock()
	listeners := h.channels[channel]
	mu.Unlock()
	for _, l := range listeners {
		l.hear(topics)
	}
}
