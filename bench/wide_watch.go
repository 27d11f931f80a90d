package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/redkit/redkit/chatwall"
)

// A listener is the browser's end of a stream.
type listener struct {
	*httptest.ResponseRecorder
	hear func([]byte)
}

func (w listener) Write(data []byte) (int, error) {
	w.hear(data)
	return len(data), nil
}

// stream serves a wall's events until ctx ends.
func stream(ctx context.Context, h http.Handler, wall string, hear func([]byte)) {
	r, _ := http.NewRequestWithContext(ctx, http.MethodGet, "/"+wall, nil) // a wall's name is a valid path
	h.ServeHTTP(listener{httptest.NewRecorder(), hear}, r)
}

// connecting opens a wall's stream, and leaves once the recent posts have come.
func connecting(h http.Handler) op {
	return func(x *turn) error {
		ctx, stop := context.WithTimeout(x, time.Minute)
		defer stop()
		err := errors.New("the stream had no posts")
		stream(ctx, h, x.group, func(data []byte) {
			if len(data) > widePage*128 {
				err = nil
				stop()
			}
		})
		return err
	}
}

func wallStream(s *chatwall.Store) http.Handler {
	access := func(r *http.Request) (chatwall.Access, error) { return chatwall.Access{Wall: r.URL.Path[1:]}, nil }
	return must(s.Handler(access, &chatwall.HandlerOptions{Posts: widePage}))
}

// subscribe calls ready once it has subscribed to a wall, and then hear for each message, until ctx ends.
func (d *wideData) subscribe(ctx context.Context, wall string, ready func() error, hear func(string)) error {
	sub := d.rdb.Subscribe(ctx, "{p}:"+wall)
	defer context.AfterFunc(ctx, func() { _ = sub.Close() })()
	err := errors.Join(errOf(sub.Receive(ctx)), ready())
	for err == nil && ctx.Err() == nil {
		var message *redis.Message
		if message, err = sub.ReceiveMessage(ctx); err == nil {
			hear(message.Payload)
		}
	}
	return errors.Join(err, sub.Close())
}

// plainStream sends the posts that recent reads, and then what is published to the wall.
// If it fails, the posts do not come, which fails the call that waits for them.
func (d *wideData) plainStream(recent op) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		send := func(data string) {
			_, _ = fmt.Fprintf(w, "data: %s\n\n", data)
			_ = http.NewResponseController(w).Flush()
		}
		x := &turn{Context: r.Context(), group: r.URL.Path[1:]}
		_ = d.subscribe(x, x.group, func() error {
			errRead := recent(x)
			posts, err := records[chatwall.Post](x)
			send(toJSON(posts))
			return errors.Join(errRead, err)
		}, send)
	})
}

// wideWatch times a post until it has reached the one watcher or stream of its wall.
func wideWatch(d *wideData) (task, []wideCall) {
	s := must(chatwall.New(d.rdb, "forum", nil))
	var waiting sync.Map // the function that ends a call, by the author of its post
	heard := func(author string) {
		value, _ := waiting.LoadAndDelete(author)
		if done, ok := value.(context.CancelFunc); ok {
			done()
		}
	}
	deliver := func(prefix string, post op) op {
		return func(x *turn) error {
			ctx, done := context.WithTimeout(x, time.Minute)
			defer done()
			waiting.Store(x.user, done)
			x.group = prefix + x.group
			if err := post(x); err != nil {
				return err
			}
			if <-ctx.Done(); errors.Is(ctx.Err(), context.DeadlineExceeded) {
				return errors.New("a post was not delivered")
			}
			return nil
		}
	}
	post := func(x *turn) error { return errOf(s.Post(x, x.group, chatwall.Draft{Author: x.user, Body: d.body})) }
	d.vars["post"] = d.encodedPost
	publish := d.plain("INCR {p}:id", "MULTI "+plainWritePost+"; PUBLISH {p}:$wall $post")
	handlers := []http.Handler{wallStream(s), d.plainStream(steps())}
	authorIn := regexp.MustCompile(`item-\d+`)
	fill := func(ctx context.Context) error {
		return d.forItems(ctx, wideGroups, 1, func(x *turn) error {
			on, ready := x.group, make(chan struct{}, len(handlers)+1)
			_, from, err := s.Recent(ctx, on, 1)
			d.background.Go(func() {
				for e, err := range s.Watch(ctx, on, from) {
					if err == nil { // otherwise the watch ends, and its posts are not delivered
						heard(e.Post.Author)
					}
				}
			})
			d.background.Go(func() {
				_ = d.subscribe(ctx, on, func() error { ready <- struct{}{}; return nil }, func(record string) {
					var p chatwall.Post
					if json.Unmarshal([]byte(record), &p) == nil {
						heard(p.Author)
					}
				})
			})
			for _, h := range handlers {
				opened := sync.OnceFunc(func() { ready <- struct{}{} })
				d.background.Go(func() {
					defer opened()
					stream(ctx, h, "live-"+on, func(data []byte) { opened(); heard(string(authorIn.Find(data))) })
				})
			}
			for range cap(ready) {
				<-ready
			}
			return err
		})
	}
	return fill, []wideCall{
		{"Post+Watch", byKey | byBody | newKey | newUser, deliver("", post), deliver("", publish)},
		{"Post+Handler", byKey | byBody | newKey | newUser, deliver("live-", post), deliver("live-", publish)},
	}
}
