package main

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"strconv"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/redkit/redkit/chatwall"
)

// A firstEvent ends a stream once it has written an event.
type firstEvent struct {
	httptest.ResponseRecorder
	stop func()
	seen bool
}

func (w *firstEvent) Write(data []byte) (int, error) {
	if w.seen = w.seen || len(data) > widePage*128; w.seen {
		w.stop()
	}
	return len(data), nil
}

func (w *firstEvent) WriteString(text string) (int, error) { return w.Write([]byte(text)) }

func (*firstEvent) SetWriteDeadline(time.Time) error { return nil }

func (*firstEvent) SetReadDeadline(time.Time) error { return nil }

// wideChatwall spreads the items over 50 walls, each with a page of viewers.
func wideChatwall(d *wideData) (func(context.Context) error, []wideCall) {
	s, err := chatwall.New(d.rdb, "forum", nil)
	if d.err = err; err != nil {
		return nil, nil
	}
	const walls, posts = 50, "{p}:posts"
	wall := func(i int) string { return names[i%walls] }
	post := func(i int) chatwall.Post {
		return chatwall.Post{ID: int64(i + 1), Wall: wall(i), Author: names[i%len(names)], Body: d.body, Created: time.Unix(1e9+int64(i), 0), Version: 1}
	}
	put := func(ctx context.Context, p redis.Pipeliner, on string, i int) {
		p.HSet(ctx, posts, itemKey(i), toJSON(post(i)))
		p.ZAdd(ctx, "{p}:"+on, redis.Z{Score: float64(i), Member: itemKey(i)})
	}
	add := func(x *turn, on string) (string, error) {
		id, err := d.rdb.Incr(x, "{p}:id").Result()
		i := d.items + int(id)
		return itemKey(i), errors.Join(err, d.tx(x, func(p redis.Pipeliner) { put(x, p, on, i); p.Publish(x, on, i) }))
	}
	addAndDelete := func(x *turn) error {
		id, err := add(x, wall(x.i))
		return errors.Join(err, d.tx(x, func(p redis.Pipeliner) {
			p.HDel(x, posts, id)
			p.ZRem(x, "{p}:"+wall(x.i), id)
			p.Publish(x, wall(x.i), id)
		}))
	}
	read := func(x *turn, least, most string) error {
		ids := d.rdb.ZRevRangeByScore(x, "{p}:"+wall(x.i), &redis.ZRangeBy{Min: least, Max: most, Count: widePage})
		return nonEmpty(wideRecords[chatwall.Post](x, d.rdb, posts, ids))
	}
	here := func(x *turn, id string) error {
		return d.rdb.ZAdd(x, "{p}:here:"+wall(x.i), redis.Z{Score: float64(time.Now().UnixMilli()), Member: id}).Err()
	}
	var sessions [walls * widePage]chatwall.Session
	fill := func(ctx context.Context) error {
		err := errors.Join(errOf(s.Import(ctx, generate(d.items, post), nil)), d.stock(ctx, func(p redis.Pipeliner, i int) { put(ctx, p, wall(i), i) }))
		for i := 0; i < len(sessions) && err == nil; i++ {
			sessions[i], err = s.Join(ctx, wall(i), chatwall.Viewer{User: names[i]})
			err = errors.Join(err, here(&turn{Context: ctx, i: i}, names[i]), d.rdb.SAdd(ctx, "{p}:walls", wall(i)).Err(), d.rdb.SAdd(ctx, "{p}:here", names[i]).Err())
		}
		return err
	}
	h, err := s.Handler(func(r *http.Request) (chatwall.Access, error) { return chatwall.Access{Wall: r.URL.Path[1:]}, nil }, &chatwall.HandlerOptions{Posts: widePage})
	d.err = err
	stream := func(x *turn) error {
		ctx, stop := context.WithTimeout(x, 5*time.Second)
		defer stop()
		w := &firstEvent{stop: stop}
		if h.ServeHTTP(w, httptest.NewRequestWithContext(ctx, http.MethodGet, "/"+wall(x.i), nil)); !w.seen {
			return errors.New("the stream had no posts")
		}
		return nil
	}
	subscribe := func(x *turn) error {
		sub := d.rdb.Subscribe(x, wall(x.i))
		return errors.Join(errOf(sub.Receive(x)), read(x, "0", "+inf"), sub.Close())
	}
	draft := func(author string) chatwall.Draft { return chatwall.Draft{Author: author, Body: d.body} }
	return fill, []wideCall{
		{"Get", bySize | byKey | byBody,
			func(x *turn) error { return errOf(s.Get(x, wall(x.i), int64(x.i+1))) },
			func(x *turn) error { return errOf(fromJSON[chatwall.Post](d.rdb.HGet(x, posts, x.key))) }},
		{"Recent", bySize | byKey | byBody,
			func(x *turn) error { return nonEmptyPage(s.Recent(x, wall(x.i), widePage)) },
			func(x *turn) error { return read(x, "0", "+inf") }},
		{"Before", bySize | byKey | byBody,
			func(x *turn) error { return nonEmpty(s.Before(x, wall(x.i), int64(x.i+500), widePage)) },
			func(x *turn) error { return read(x, "0", strconv.Itoa(x.i+498)) }},
		{"After", bySize | byBody,
			func(x *turn) error { return nonEmpty(s.After(x, wall(x.i), int64(x.i/2+1), widePage)) },
			func(x *turn) error { return read(x, strconv.Itoa(x.i/2+1), "+inf") }},
		{"Count", byKey,
			func(x *turn) error { return errOf(s.Count(x, wall(x.i))) },
			func(x *turn) error { return d.rdb.ZCard(x, "{p}:"+wall(x.i)).Err() }},
		{"Walls", bySize,
			func(x *turn) error { return take(walls, s.Walls(x)) },
			func(x *turn) error { return nonEmpty(d.rdb.SMembers(x, "{p}:walls").Result()) }},
		{"Viewers", byKey,
			func(x *turn) error { return take(widePage, s.Viewers(x, wall(x.i))) },
			func(x *turn) error { return nonEmpty(d.rdb.ZRange(x, "{p}:here:"+wall(x.i), 0, -1).Result()) }},
		{"CountViewers", byKey,
			func(x *turn) error { return errOf(s.CountViewers(x, wall(x.i))) },
			func(x *turn) error { return d.rdb.ZCount(x, "{p}:here:"+wall(x.i), "1", "+inf").Err() }},
		{"AllViewers", 0,
			func(x *turn) error { return take(len(sessions), s.AllViewers(x)) },
			func(x *turn) error { return nonEmpty(d.rdb.SMembers(x, "{p}:here").Result()) }},
		{"CountAllViewers", 0,
			func(x *turn) error { return errOf(s.CountAllViewers(x)) },
			func(x *turn) error { return d.rdb.SCard(x, "{p}:here").Err() }},
		{"Heartbeat", byKey,
			func(x *turn) error { return s.Heartbeat(x, wall(x.i), sessions[x.i%len(sessions)]) },
			func(x *turn) error { return here(x, names[x.i%len(sessions)]) }},
		{"Handler,connect", bySize | byBody,
			stream,
			subscribe},
		{"Join+Leave", byKey,
			func(x *turn) error {
				id, err := s.Join(x, wall(x.i), chatwall.Viewer{User: x.user})
				return errors.Join(err, s.Leave(x, wall(x.i), id))
			},
			func(x *turn) error {
				return errors.Join(here(x, x.user), d.rdb.ZRem(x, "{p}:here:"+wall(x.i), x.user).Err())
			}},
		{"Edit", bySize | byKey | byBody,
			func(x *turn) error {
				return errOf(s.Edit(x, wall(x.i), int64(x.i+1), chatwall.Change{Body: x.user + d.body[len(x.user):]}))
			},
			func(x *turn) error {
				return editJSON(x, d.rdb, posts, x.key, func(p *chatwall.Post) { p.Body = x.user + d.body[len(x.user):] })
			}},
		{"Post+Delete", bySize | byKey | byBody,
			func(x *turn) error {
				p, err := s.Post(x, wall(x.i), draft(x.user))
				return errors.Join(err, s.Delete(x, p.Wall, p.ID))
			},
			addAndDelete},
		{"Post+DeleteByAuthor", bySize,
			func(x *turn) error {
				author := d.fresh()
				return errors.Join(errOf(s.Post(x, wall(x.i), draft(author))), errOf(s.DeleteByAuthor(x, author)))
			},
			addAndDelete},
		{"Post+DeleteWall", bySize,
			func(x *turn) error {
				on := d.fresh()
				return errors.Join(errOf(s.Post(x, on, draft(x.user))), s.DeleteWall(x, on))
			},
			addAndDelete},
		{"Post+Move", bySize | byBody,
			func(x *turn) error {
				p, err := s.Post(x, wall(x.i), draft(x.user))
				return errors.Join(err, s.Move(x, p.Wall, p.ID, wall(x.i+1)))
			},
			func(x *turn) error {
				id, err := add(x, wall(x.i))
				return errors.Join(err, d.tx(x, func(p redis.Pipeliner) {
					p.ZRem(x, "{p}:"+wall(x.i), id)
					p.ZAdd(x, "{p}:"+wall(x.i+1), redis.Z{Member: id})
				}))
			}},
		{"Post", bySize | byKey | byBody,
			func(x *turn) error { return errOf(s.Post(x, wall(x.i), draft(x.user))) },
			func(x *turn) error { return errOf(add(x, wall(x.i))) }},
	}
}
