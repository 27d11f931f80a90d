package chatwall

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strconv"

	"github.com/redkit/redkit/internal/script"
)

// An EventKind says what happened on a wall.
type EventKind string

// The kinds of event. Ignore those that you do not know.
const (
	Posted   EventKind = "posted"
	Edited   EventKind = "edited"
	Deleted  EventKind = "deleted"
	MovedIn  EventKind = "moved-in"
	MovedOut EventKind = "moved-out"

	// Reset means that events were missed: the wall's log no longer reaches back
	// to the watcher's position, Redis has lost it, or the wall was deleted. Load
	// the wall again with [Store.Recent], and watch from the position that it returns.
	Reset EventKind = "reset"

	// Joined and Left tell of a viewer's first session on the wall, and of the end
	// of the last. They are not replayed, and do not move the position.
	Joined EventKind = "joined"
	Left   EventKind = "left"

	// ViewersReset means that joins and leaves may have been missed: a list of
	// viewers should be loaded again. In a store with viewers, a watch starts with one.
	ViewersReset EventKind = "viewers-reset"
)

// kinds has the letter that starts a log entry of each kind.
var kinds = map[string]EventKind{"p": Posted, "e": Edited, "d": Deleted, "i": MovedIn, "o": MovedOut, "j": Joined, "l": Left}

// An Event is one change to a wall.
type Event struct {
	Kind EventKind

	// Post is the post as it was when the event was read. For Deleted and
	// MovedOut, and if Gone is set, it has only its ID and Wall. Reset has no post.
	Post Post

	// Gone marks a Posted, Edited or MovedIn event whose post has left the wall
	// since. There is nothing to show, and a later event says that it left.
	Gone bool

	// Viewer is who joined, or, with no profile, who left.
	Viewer Viewer

	// Position is where to resume after this event.
	Position Position
}

func (e Event) showsPost() bool { return e.Kind == Posted || e.Kind == Edited || e.Kind == MovedIn }

// withoutText is the event once its post has left the wall.
func (e Event) withoutText() Event {
	e.Post, e.Gone = Post{ID: e.Post.ID, Wall: e.Post.Wall}, e.showsPost()
	return e
}

// A Position is a point in one wall's history. It is opaque, and holds only
// letters, digits and dots, so it can go in a URL or a header as it is.
type Position string

// positionForm is a count of events and the last one's log entry: its kind, its
// post and a random value. Before any event, it is 0 and a count of posts.
var positionForm = regexp.MustCompile(`^(?:0\.\d{1,16}|[1-9]\d{0,14}\.([a-z])(\d{1,16})\.[0-9a-z]{1,13})$`)

// A page is what lua/lib/page.lua describes.
type page struct {
	status string
	values []string
}

const (
	statusMore   = "more"
	statusReset  = "reset"
	statusFailed = "failed"
)

func readPage(r *script.Reply) page {
	p := page{status: r.Text(), values: script.All((*script.Reply).Text)(r)}
	if len(p.values) == 0 && (p.status == statusReset || p.status == statusFailed) {
		r.Fail(fmt.Errorf("a %s page is empty", p.status))
	}
	return p
}

// err is the fault in the stored data that the script met, if any.
func (p page) err() error {
	if p.status == statusFailed {
		return watchError(errors.New(p.values[0]))
	}
	return nil
}

func (p page) events(wall string) ([]Event, error) {
	switch p.status {
	case statusFailed:
		return nil, p.err()
	case statusReset:
		return []Event{{Kind: Reset, Position: Position(p.values[0])}}, nil
	}
	events := make([]Event, len(p.values)/2)
	for i := range events {
		position, record := p.values[2*i], script.Unpack(p.values[2*i+1])
		entry := positionForm.FindStringSubmatch(position)
		if entry == nil {
			return nil, watchError(fmt.Errorf("corrupt log entry %q", position))
		}
		e := Event{Kind: cmp.Or(kinds[entry[1]], EventKind(entry[1])), Position: Position(position)}
		if record.More() {
			e.Post = readPost(&record)
		} else {
			e.Post.ID, _ = strconv.ParseInt(entry[2], 10, 64) // positionForm has checked it
			e.Gone = e.showsPost()
		}
		if err := record.Err(); err != nil {
			return nil, watchError(err)
		}
		e.Post.Wall = wall
		events[i] = e
	}
	return events, nil
}

func watchError(err error) error { return fmt.Errorf("%s: %w", watchOp, err) }
