package main

import (
	"context"
	"errors"
	"net/http"
	"strconv"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/redkit/redkit/chatwall"
)

const wideWalls = 50

func wall(i int) string { return names[i%wideWalls] }

// wideChatwall spreads the items over 50 walls, each with a page of viewers.
func wideChatwall(d *wideData) (func(context.Context) error, []wideCall) {
	s, err := chatwall.New(d.rdb, "forum", &chatwall.Options{ViewerTTL: time.Hour})
	if d.err = err; err != nil {
		return nil, nil
	}
	const posts, everyone = "{p}:posts", "{p}:here"
	post := func(i int) chatwall.Post {
		return chatwall.Post{ID: int64(i + 1), Wall: wall(i), Author: names[i%len(names)], Body: d.body, Created: time.Unix(1e9, int64(i)*1000), Version: 1}
	}
	write := func(ctx context.Context, p redis.Pipeliner, i int, on, author string) {
		record := post(i)
		record.Wall, record.Author = on, author
		p.HSet(ctx, posts, itemKey(i), toJSON(record))
		p.ZAdd(ctx, "{p}:"+on, redis.Z{Score: float64(i), Member: itemKey(i)})
		p.SAdd(ctx, "{p}:by:"+author, itemKey(i))
	}
	load := importing(s.Import, post)
	put := func(ctx context.Context, p redis.Pipeliner, i int) { write(ctx, p, i, wall(i), names[i%len(names)]) }
	add := func(x *turn, on, author string) (string, error) {
		id, err := d.rdb.Incr(x, "{p}:id").Result()
		i := d.items + int(id)
		return itemKey(i), errors.Join(err, d.tx(x, func(p redis.Pipeliner) { write(x, p, i, on, author); p.Publish(x, "{p}:"+on, i) }))
	}
	remove := func(x *turn, on, author, id string) error {
		return d.tx(x, func(p redis.Pipeliner) {
			p.HDel(x, posts, id)
			p.ZRem(x, "{p}:"+on, id)
			p.SRem(x, "{p}:by:"+author, id)
			p.Publish(x, "{p}:"+on, id)
		})
	}
	// removeAll reads the posts that a command lists, for their walls and authors.
	removeAll := func(x *turn, ids *redis.StringSliceCmd) error {
		all, err := wideRecords[chatwall.Post](x, d.rdb, posts, ids)
		for i, p := range all {
			err = errors.Join(err, remove(x, p.Wall, p.Author, ids.Val()[i]))
		}
		return err
	}
	before := func(ctx context.Context, on, most string) ([]chatwall.Post, error) {
		return wideRecords[chatwall.Post](ctx, d.rdb, posts, d.rdb.ZRevRangeByScore(ctx, "{p}:"+on, &redis.ZRangeBy{Min: "0", Max: most, Count: widePage}))
	}
	// The plain code keeps the time of each viewer's last heartbeat, by wall and in all.
	beat := func(ctx context.Context, p redis.Pipeliner, i int, user string) {
		now := redis.Z{Score: float64(time.Now().UnixMilli()), Member: user}
		p.ZAdd(ctx, everyone+wall(i), now)
		p.ZAdd(ctx, everyone, now)
	}
	lately := func() string { return strconv.FormatInt(time.Now().Add(-time.Hour).UnixMilli(), 10) }
	present := func(x *turn, key string) error {
		return nonEmpty(d.rdb.ZRangeArgs(x, redis.ZRangeArgs{Key: key, Start: lately(), Stop: "+inf", ByScore: true}).Result())
	}
	var sessions [wideWalls * widePage]chatwall.Session
	join := oneByOne(func(x *turn) (err error) {
		sessions[x.i], err = s.Join(x, wall(x.i), chatwall.Viewer{User: x.user})
		return err
	})
	fill := func(ctx context.Context) error {
		return errors.Join(d.fillBoth(d.items, load, put)(ctx), d.fillBoth(len(sessions), join, func(ctx context.Context, p redis.Pipeliner, i int) {
			beat(ctx, p, i, names[i])
			p.SAdd(ctx, "{p}:walls", wall(i))
		})(ctx))
	}
	own := d.wallStream(s)
	recipe := d.plainStream(func(ctx context.Context, on string) ([]chatwall.Post, error) { return before(ctx, on, "+inf") })
	connect := func(x *turn, h http.Handler) error {
		ctx, stop := context.WithTimeout(x, time.Minute)
		defer stop()
		seen := false
		stream(ctx, h, wall(x.i), func(data []byte) {
			if seen = seen || len(data) > widePage*128; seen {
				stop()
			}
		})
		if !seen {
			return errors.New("the stream had no posts")
		}
		return nil
	}
	draft := func(author string) chatwall.Draft { return chatwall.Draft{Author: author, Body: d.body} }
	return fill, []wideCall{
		{"Get", bySize | byKey | byBody,
			func(x *turn) error { return errOf(s.Get(x, wall(x.i), int64(x.i+1))) },
			func(x *turn) error { return errOf(fromJSON[chatwall.Post](d.rdb.HGet(x, posts, x.key))) }},
		{"Recent", bySize | byKey | byBody,
			func(x *turn) error { return nonEmptyPage(s.Recent(x, wall(x.i), widePage)) },
			func(x *turn) error { return nonEmpty(before(x, wall(x.i), "+inf")) }},
		{"Before", bySize | byKey | byBody,
			func(x *turn) error { return nonEmpty(s.Before(x, wall(x.i), int64(x.i+500), widePage)) },
			func(x *turn) error { return nonEmpty(before(x, wall(x.i), strconv.Itoa(x.i+498))) }},
		{"After", bySize | byBody,
			func(x *turn) error { return nonEmpty(s.After(x, wall(x.i), int64(x.i/2+1), widePage)) },
			func(x *turn) error {
				ids := d.rdb.ZRangeArgs(x, redis.ZRangeArgs{Key: "{p}:" + wall(x.i), Start: x.i/2 + 1, Stop: "+inf", ByScore: true, Count: widePage})
				return nonEmpty(wideRecords[chatwall.Post](x, d.rdb, posts, ids))
			}},
		{"Count", bySize | byKey,
			func(x *turn) error { return errOf(s.Count(x, wall(x.i))) },
			func(x *turn) error { return d.rdb.ZCard(x, "{p}:"+wall(x.i)).Err() }},
		{"Walls", bySize,
			func(x *turn) error { return take(wideWalls, s.Walls(x)) },
			func(x *turn) error { return nonEmpty(d.rdb.SMembers(x, "{p}:walls").Result()) }},
		{"Viewers", byKey,
			func(x *turn) error { return take(widePage, s.Viewers(x, wall(x.i))) },
			func(x *turn) error { return present(x, everyone+wall(x.i)) }},
		{"CountViewers", byKey,
			func(x *turn) error { return errOf(s.CountViewers(x, wall(x.i))) },
			func(x *turn) error { return d.rdb.ZCount(x, everyone+wall(x.i), lately(), "+inf").Err() }},
		{"AllViewers", 0,
			func(x *turn) error { return take(len(sessions), s.AllViewers(x)) },
			func(x *turn) error { return present(x, everyone) }},
		{"CountAllViewers", 0,
			func(x *turn) error { return errOf(s.CountAllViewers(x)) },
			func(x *turn) error { return d.rdb.ZCount(x, everyone, lately(), "+inf").Err() }},
		{"Heartbeat", byKey,
			func(x *turn) error { return s.Heartbeat(x, wall(x.i), sessions[x.i%len(sessions)]) },
			func(x *turn) error {
				return d.pipe(x, func(p redis.Pipeliner) { beat(x, p, x.i, names[x.i%len(sessions)]) })
			}},
		{"Handler,connect", bySize | byBody,
			func(x *turn) error { return connect(x, own) },
			func(x *turn) error { return connect(x, recipe) }},
		{"Join+Leave", byKey,
			func(x *turn) error {
				id, err := s.Join(x, wall(x.i), chatwall.Viewer{User: x.user})
				return errors.Join(err, s.Leave(x, wall(x.i), id))
			},
			func(x *turn) error {
				err := d.pipe(x, func(p redis.Pipeliner) { beat(x, p, x.i, x.user); p.Publish(x, "{p}:"+wall(x.i), x.user) })
				return errors.Join(err, d.pipe(x, func(p redis.Pipeliner) {
					p.ZRem(x, everyone+wall(x.i), x.user)
					p.ZRem(x, everyone, x.user)
					p.Publish(x, "{p}:"+wall(x.i), x.user)
				}))
			}},
		{"Edit", bySize | byKey | byBody,
			func(x *turn) error {
				return errOf(s.Edit(x, wall(x.i), int64(x.i+1), chatwall.Change{Body: x.user + d.body[len(x.user):]}))
			},
			func(x *turn) error {
				record, err := fromJSON[chatwall.Post](d.rdb.HGet(x, posts, x.key))
				record.Body = x.user + d.body[len(x.user):]
				return errors.Join(err, d.tx(x, func(p redis.Pipeliner) {
					p.HSet(x, posts, x.key, toJSON(record))
					p.Publish(x, "{p}:"+wall(x.i), x.key)
				}))
			}},
		{"Post+Delete", bySize | byKey | byBody,
			func(x *turn) error {
				p, err := s.Post(x, wall(x.i), draft(x.user))
				return errors.Join(err, s.Delete(x, p.Wall, p.ID))
			},
			func(x *turn) error {
				id, err := add(x, wall(x.i), x.user)
				return errors.Join(err, remove(x, wall(x.i), x.user, id))
			}},
		{"Post+DeleteByAuthor", bySize,
			func(x *turn) error {
				author := d.fresh()
				return errors.Join(errOf(s.Post(x, wall(x.i), draft(author))), errOf(s.DeleteByAuthor(x, author)))
			},
			func(x *turn) error {
				author := d.fresh()
				return errors.Join(errOf(add(x, wall(x.i), author)), removeAll(x, d.rdb.SMembers(x, "{p}:by:"+author)))
			}},
		{"Post+DeleteWall", bySize,
			func(x *turn) error {
				on := d.fresh()
				return errors.Join(errOf(s.Post(x, on, draft(x.user))), s.DeleteWall(x, on))
			},
			func(x *turn) error {
				on := d.fresh()
				return errors.Join(errOf(add(x, on, x.user)), removeAll(x, d.rdb.ZRange(x, "{p}:"+on, 0, -1)))
			}},
		{"Post+Move", bySize | byBody,
			func(x *turn) error {
				p, err := s.Post(x, wall(x.i), draft(x.user))
				return errors.Join(err, s.Move(x, p.Wall, p.ID, wall(x.i+1)))
			},
			func(x *turn) error {
				id, err := add(x, wall(x.i), x.user)
				return errors.Join(err, d.tx(x, func(p redis.Pipeliner) {
					p.ZRem(x, "{p}:"+wall(x.i), id)
					p.ZAdd(x, "{p}:"+wall(x.i+1), redis.Z{Member: id})
					p.Publish(x, "{p}:"+wall(x.i), id)
					p.Publish(x, "{p}:"+wall(x.i+1), id)
				}))
			}},
		{"Post", bySize | byKey | byBody,
			func(x *turn) error { return errOf(s.Post(x, wall(x.i), draft(x.user))) },
			func(x *turn) error { return errOf(add(x, wall(x.i), x.user)) }},
		d.reserveCall(s.ReserveIDs),
		d.importCall("Import", bySize|byBody, load, put),
	}
}
