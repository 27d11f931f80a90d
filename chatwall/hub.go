package chatwall

import (
	"context"
	"crypto/sha1"
	"encoding/hex"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/redkit/redkit/internal/guard"
	"github.com/redkit/redkit/internal/script"
	"github.com/redkit/redkit/internal/wake"
	"github.com/redkit/redkit/keys"
)

const wallsPerRead = 256

var follow = script.Repeatable(watchOp, lua("follow"), script.All(func(r *script.Reply) page {
	list := r.List()
	return readPage(&list)
}))

// A hub fills the feeds of a store's watched walls, with one script call at a
// time. Pub/sub says which to read. The store's log of changes, which comes with
// every call, covers the messages that are lost.
type hub struct {
	slot   *script.Slot
	logger *slog.Logger
	stop   context.CancelFunc
	kick   chan struct{}
	cursor string // in the log of changes; only run uses it

	watchers int // guarded by the store's mutex

	mu             sync.Mutex
	feeds          map[string]*feed // by topic
	queue          []*feed          // those to be read
	presenceCursor string           // the cursor in the log of joins and leaves; only run changes it
}

// topicOf is the short name of an escaped wall, as in lua/lib/log.lua. One that is
// hashed starts with a colon, so no wall can be named to collide with it.
func topicOf(escaped string) string {
	if len(escaped) <= 40 {
		return escaped
	}
	sum := sha1.Sum([]byte(escaped)) // the only hash that Lua has
	return ":" + hex.EncodeToString(sum[:])
}

// join adds a watcher of a wall. The first one starts the hub.
func (s *Store) join(wall string) *feed {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.hub == nil {
		ctx, stop := context.WithCancel(context.Background())
		s.hub = &hub{
			slot: s.slot, logger: guard.Logger(s.logger), stop: stop,
			kick: make(chan struct{}, 1), feeds: map[string]*feed{},
		}
		go s.hub.run(ctx)
	}
	h, escaped := s.hub, keys.Escape(wall)
	h.watchers++
	h.mu.Lock()
	defer h.mu.Unlock()
	f := h.feeds[topicOf(escaped)]
	if f == nil {
		f = &feed{hub: h, wall: wall, escaped: escaped, changed: make(chan struct{})}
		h.feeds[topicOf(escaped)] = f
	}
	f.watchers++
	return f
}

// leave removes a watcher. The last one stops the hub.
func (s *Store) leave(f *feed) {
	s.mu.Lock()
	defer s.mu.Unlock()
	h := f.hub
	if h.watchers--; h.watchers == 0 {
		h.stop()
		s.hub = nil
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if f.watchers--; f.watchers == 0 {
		h.drop(f)
	}
}

func (h *hub) drop(f *feed) {
	if topic := topicOf(f.escaped); h.feeds[topic] == f {
		delete(h.feeds, topic)
	}
	if f.queued {
		f.queued = false
		h.queue = slices.DeleteFunc(h.queue, func(other *feed) bool { return other == f })
	}
}

func (h *hub) enqueue(f *feed) {
	if f != nil && !f.queued && h.feeds[topicOf(f.escaped)] == f {
		f.queued = true
		h.queue = append(h.queue, f)
		wake.Signal(h.kick)
	}
}

// ask has a feed read, and returns the number that the read will have.
func (h *hub) ask(f *feed) int {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.enqueue(f)
	return f.begun + 1
}

func (h *hub) hear(messages []string) {
	if messages == nil || slices.Contains(messages, ":viewers") {
		wake.Signal(h.kick)
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, topics := range messages {
		for topic := range strings.SplitSeq(topics, " ") {
			h.enqueue(h.feeds[topic])
		}
	}
}

func (h *hub) run(ctx context.Context) {
	defer wake.Listen(h.slot, h.hear)()
	poll := time.NewTicker(wake.Poll)
	defer poll.Stop()
	for connected := true; ; {
		select {
		case <-ctx.Done():
			return
		case <-h.kick:
		case <-poll.C:
			h.sweep()
		}
		err := h.read(ctx)
		if err != nil && ctx.Err() == nil {
			if connected {
				h.logger.Warn("chatwall: watchers are waiting for Redis", "error", err)
			}
			_ = await(ctx, time.After(retryAfter)) // the next turn sees ctx end
			wake.Signal(h.kick)
		}
		connected = err == nil
	}
}

func (h *hub) sweep() {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, f := range h.feeds {
		f.sweep()
	}
}

// take begins a read of the feeds that have waited longest.
func (h *hub) take() (feeds []*feed, positions script.Arg) {
	h.mu.Lock()
	defer h.mu.Unlock()
	feeds = slices.Clone(h.queue[:min(len(h.queue), wallsPerRead)])
	h.queue = slices.Delete(h.queue, 0, len(feeds))
	select {
	case <-h.kick: // this read answers it
	default:
	}
	if len(h.queue) > 0 {
		wake.Signal(h.kick)
	}
	pairs := make([]script.Arg, 0, 2*len(feeds))
	for _, f := range feeds {
		f.queued = false
		f.begun++
		// Only this goroutine moves a head, so reading it needs no lock.
		pairs = append(pairs, script.Raw(f.escaped), script.Raw(string(f.head)))
	}
	return feeds, script.Pack(pairs...)
}

// read makes one call. It returns the errors that are worth waiting out, and
// hands the others to the watchers.
func (h *hub) read(ctx context.Context) error {
	feeds, positions := h.take()
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	pages, err := follow.Do(ctx, h.slot, script.Raw(h.cursor), script.Raw(h.presenceCursor), positions)

	h.mu.Lock()
	defer h.mu.Unlock()
	if err != nil && !script.Lasting(err) {
		h.requeue(feeds)
		return err
	}
	if err == nil {
		err = pages[0].err()
	}
	if err != nil {
		for _, f := range h.feeds {
			h.drop(f)
			f.add(nil, 0, err)
		}
		return nil
	}
	changes, presence, pages := pages[0], pages[1], pages[2:]
	if h.notePresence(presence); presence.status == statusMore {
		wake.Signal(h.kick)
	}
	h.requeue(feeds[len(pages):])
	read := map[*feed]bool{}
	for i, p := range pages {
		read[feeds[i]] = true
		h.deliver(feeds[i], p)
	}
	h.note(changes, read)
	return nil
}

// requeue puts feeds that were not read back at the front, so that none starves.
func (h *hub) requeue(feeds []*feed) {
	if len(feeds) == 0 {
		return
	}
	later := h.queue
	h.queue = nil
	for _, f := range later {
		f.queued = false
	}
	for _, f := range slices.Concat(feeds, later) {
		h.enqueue(f)
	}
}

func (h *hub) deliver(f *feed, p page) {
	events, err := p.events(f.wall)
	current := f.begun
	if err != nil {
		h.drop(f)
	} else if p.status == statusMore {
		current = 0
		h.enqueue(f)
	}
	f.add(events, current, err)
}

// note moves the cursor, and queues the changed walls that were not just read.
func (h *hub) note(changes page, read map[*feed]bool) {
	h.cursor = changes.values[0]
	switch changes.status {
	case statusMore:
		wake.Signal(h.kick)
	case statusReset:
		for _, f := range h.feeds {
			if !read[f] {
				h.enqueue(f)
			}
		}
	}
	for _, entries := range changes.values[1:] {
		for entry := range strings.SplitSeq(entries, "\n") {
			_, topics, _ := strings.Cut(entry, " ")
			for topic := range strings.SplitSeq(topics, " ") {
				if f := h.feeds[topic]; !read[f] {
					h.enqueue(f)
				}
			}
		}
	}
}
