package chatwall

import (
	"maps"
	"slices"

	"github.com/redkit/redkit/internal/script"
)

const (
	// feedPresence is how many joins and leaves a feed keeps for slow watchers.
	feedPresence = 256

	// noViewers is the cursor of a store in which nobody has been a viewer lately.
	noViewers = "0 idle"
)

// notePresence hands a reply of presenceSince, in lua/follow.lua, to the feeds.
func (h *hub) notePresence(p page) {
	if p.status == statusFailed {
		// Posts go on. The next read that works makes watchers load the list again.
		if h.presenceCursor != statusFailed {
			h.logger.Error("chatwall: watchers cannot hear of viewers", "error", p.values[0])
		}
		h.presenceCursor = statusFailed
		return
	}
	h.presenceCursor = p.values[0]
	heard := map[*feed][]Event{}
	if p.status == statusReset {
		for _, f := range h.feeds {
			heard[f] = []Event{{Kind: ViewersReset}}
		}
	}
	for entry := range slices.Chunk(p.values[1:], 4) {
		if f := h.feeds[topicOf(entry[1])]; f != nil {
			fields := script.Unpack(script.Pack(script.Raw(entry[2]), script.Raw(entry[3])).Value())
			heard[f] = append(heard[f], Event{Kind: kinds[entry[0]], Viewer: readViewer(&fields)})
		}
	}
	for f, events := range heard {
		f.addPresence(events)
	}
}

// viewed reports whether the store had viewers lately, as of the last read.
func (h *hub) viewed() bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.presenceCursor != noViewers
}

func (f *feed) addPresence(events []Event) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.presence = append(f.presence, events...)
	f.presence = f.presence[max(0, len(f.presence)-feedPresence):]
	f.presenceCount += len(events)
	f.signal()
}

// presenceAfter returns the event that follows the first n, and counts it. A
// watcher that is too far behind skips to the present. The caller holds the mutex.
func (f *feed) presenceAfter(n *int) Event {
	behind := f.presenceCount - *n
	if behind > len(f.presence) {
		*n = f.presenceCount
		return Event{Kind: ViewersReset}
	}
	*n++
	e := f.presence[len(f.presence)-behind]
	e.Viewer.Profile = maps.Clone(e.Viewer.Profile)
	return e
}

func (f *feed) presenceSoFar() int {
	f.mu.RLock()
	defer f.mu.RUnlock()
	return f.presenceCount
}
