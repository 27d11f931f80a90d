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

func (d *wideData) wallStream(s *chatwall.Store) http.Handler {
	h, err := s.Handler(func(r *http.Request) (chatwall.Access, error) { return chatwall.Access{Wall: r.URL.Path[1:]}, nil }, &chatwall.HandlerOptions{Posts: widePage})
	d.err = errors.Join(d.err, err)
	return h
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

// plainStream sends a wall's recent posts, and then what is published to it.
func (d *wideData) plainStream(recent func(context.Context, string) ([]chatwall.Post, error)) http.Handler {
	return plainHandler(func(w http.ResponseWriter, r *http.Request) error {
		send := func(data string) {
			_, _ = fmt.Fprintf(w, "data: %s\n\n", data)
			_ = http.NewResponseController(w).Flush()
		}
		return d.subscribe(r.Context(), r.URL.Path[1:], func() error {
			posts, err := recent(r.Context(), r.URL.Path[1:])
			send(string(toJSON(posts)))
			return err
		}, send)
	})
}

// wideWatch times a post until it has reached the one watcher or stream of its wall.
func wideWatch(d *wideData) (func(context.Context) error, []wideCall) {
	s, err := chatwall.New(d.rdb, "forum", nil)
	if d.err = err; err != nil {
		return nil, nil
	}
	var waiting sync.Map // the function that ends a call, by the author of its post
	heard := func(author string) {
		value, _ := waiting.LoadAndDelete(author)
		if done, ok := value.(context.CancelFunc); ok {
			done()
		}
	}
	deliver := func(prefix string, post func(x *turn, on, author string) error) func(*turn) error {
		return func(x *turn) error {
			ctx, done := context.WithTimeout(x, time.Minute)
			defer done()
			author := d.fresh()
			waiting.Store(author, done)
			if err := post(x, prefix+wall(x.i), author); err != nil {
				return err
			}
			if <-ctx.Done(); errors.Is(ctx.Err(), context.DeadlineExceeded) {
				return errors.New("a post was not delivered")
			}
			return nil
		}
	}
	post := func(x *turn, on, author string) error {
		return errOf(s.Post(x, on, chatwall.Draft{Author: author, Body: d.body}))
	}
	publish := func(x *turn, on, author string) error {
		id, err := d.rdb.Incr(x, "{p}:id").Result()
		record := toJSON(chatwall.Post{ID: id, Wall: on, Author: author, Body: d.body, Created: time.Now(), Version: 1})
		return errors.Join(err, d.tx(x, func(p redis.Pipeliner) {
			p.HSet(x, "{p}:posts", id, record)
			p.ZAdd(x, "{p}:"+on, redis.Z{Score: float64(id), Member: id})
			p.SAdd(x, "{p}:by:"+author, id)
			p.Publish(x, "{p}:"+on, record)
		}))
	}
	handlers := []http.Handler{d.wallStream(s), d.plainStream(func(context.Context, string) ([]chatwall.Post, error) { return nil, nil })}
	authorIn := regexp.MustCompile(`item-\d+`)
	fill := func(ctx context.Context) error {
		return forEach(ctx, wideWalls, 1, func(x *turn) error {
			on, ready := wall(x.i), make(chan struct{}, len(handlers)+1)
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
		{"Post+Watch", byKey | byBody, deliver("", post), deliver("", publish)},
		{"Post+Handler", byKey | byBody, deliver("live-", post), deliver("live-", publish)},
	}
}
