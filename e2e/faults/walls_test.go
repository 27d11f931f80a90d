package faults_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"sync"

	"github.com/redkit/redkit/chatwall"
)

const lobby, drafts, archive = "lobby", "drafts", "archive"

var walls = []string{lobby, drafts, archive}

// churn makes the events other than Posted. Its errors leave a post at any stage,
// which the watchers must show all the same.
func churn(ctx context.Context, store *chatwall.Store) {
	post, err := store.Post(ctx, drafts, chatwall.Draft{Author: "bob", Body: "first"})
	if err != nil {
		return
	}
	_, _ = store.Edit(ctx, drafts, post.ID, chatwall.Change{Body: "second"})
	_ = store.Move(ctx, drafts, post.ID, archive)
	if rand.N(2) == 0 {
		_ = store.Delete(ctx, archive, post.ID)
	}
}

func postsBefore(ctx context.Context, store *chatwall.Store, wall string, id int64) (all []chatwall.Post, _ error) {
	for {
		page, err := store.Before(ctx, wall, id, 1000)
		if err != nil || len(page) == 0 {
			return all, err
		}
		all, id = append(all, page...), page[0].ID
	}
}

// A watcher keeps a view of a wall from its events, as a browser would.
type watcher struct {
	store *chatwall.Store
	wall  string

	mu     sync.Mutex
	view   map[int64]string // nil while it loads
	resets int
	faults []string
}

func (w *watcher) load(ctx context.Context) (map[int64]string, chatwall.Position, error) {
	posts, position, err := w.store.Recent(ctx, w.wall, 1000)
	if err == nil && len(posts) == 1000 {
		var older []chatwall.Post
		older, err = postsBefore(ctx, w.store, w.wall, posts[0].ID)
		posts = append(older, posts...)
	}
	view := map[int64]string{}
	for _, post := range posts {
		view[post.ID] = post.Body
	}
	return view, position, err
}

func (w *watcher) run(ctx context.Context) {
	for ctx.Err() == nil {
		view, position, err := w.load(ctx)
		if err != nil {
			continue
		}
		w.mu.Lock()
		w.view = view
		w.mu.Unlock()
		for event, err := range w.store.Watch(ctx, w.wall, position) {
			if ctx.Err() != nil || !w.apply(event, err) {
				break
			}
		}
	}
}

// apply reports whether the view is still good.
func (w *watcher) apply(e chatwall.Event, err error) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	if err != nil {
		w.faults = append(w.faults, fmt.Sprintf("the watch of %s ended: %v", w.wall, err))
		return false
	}
	_, shown := w.view[e.Post.ID]
	switch e.Kind {
	case chatwall.Reset:
		w.view = nil
		w.resets++
		return false
	case chatwall.Posted, chatwall.MovedIn, chatwall.Edited:
		if shown != (e.Kind == chatwall.Edited) {
			w.faults = append(w.faults, fmt.Sprintf("%s: post %d was %s out of turn", w.wall, e.Post.ID, e.Kind))
		}
		w.view[e.Post.ID] = e.Post.Body
	case chatwall.Deleted, chatwall.MovedOut:
		delete(w.view, e.Post.ID)
	}
	return true
}

func (w *watcher) caughtUp(ctx context.Context) error {
	wall, _, err := w.load(ctx)
	w.mu.Lock()
	defer w.mu.Unlock()
	return errors.Join(err, expect(w.view != nil && maps.Equal(w.view, wall),
		"%s has %d posts, and differs from the view of %d", w.wall, len(wall), len(w.view)))
}
