package chatwall

import (
	"maps"
	"slices"

	"github.com/redkit/redkit/internal/script"
)

const (
	// feedComings is how many joins and leaves a feed keeps for slow watchers.
	feedComings = 256

	// noComings is the cursor of a store in which nobody has been a viewer lately.
	noComings = "0 idle"
)

// noteComings hands a reply of comingsSince, in lua/comings.lua, to the feeds.
func (h *hub) noteComings(p page) {
	if p.status == statusFailed {
		// Posts go on. The next read that works makes watchers load the list again.
		if h.comings != statusFailed {
			h.logger.Error("chatwall: watchers cannot hear of viewers", "error", p.values[0])
		}
		h.comings = statusFailed
		return
	}
	h.comings = p.values[0]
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
		f.addComings(events)
	}
}

// viewed reports whether the store had viewers lately, as of the last read.
func (h *hub) viewed() bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.comings != noComings
}

func (f *feed) addComings(events []Event) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.comings = append(f.comings, events...)
	f.comings = f.comings[max(0, len(f.comings)-feedComings):]
	f.came += len(events)
	f.signal()
}

// comingAfter returns the event that follows the first n, and counts it. A
// watcher that is too far behind skips to the present. The caller holds the mutex.
func (f *feed) comingAfter(n *int) Event {
	behind := f.came - *n
	if behind > len(f.comings) {
		*n = f.came
		return Event{Kind: ViewersReset}
	}
	*n++
	e := f.comings[len(f.comings)-behind]
	e.Viewer.Profile = maps.Clone(e.Viewer.Profile)
	return e
}

func (f *feed) comingsSoFar() int {
	f.mu.RLock()
	defer f.mu.RUnlock()
	return f.came
}
