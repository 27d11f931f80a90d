package main

import (
	"context"
	"encoding/json"
	"errors"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"time"

	"github.com/centrifugal/centrifuge"
	"github.com/redis/go-redis/v9"

	"github.com/redkit/redkit/chatwall"
	"github.com/redkit/redkit/keys"
)

const (
	wallCount = 100
	wallPage  = 50
)

// A chat is one way to keep walls. Each of names is an author, who keeps to one wall.
type chat struct {
	post   func(ctx context.Context, wall, author string) error
	recent func(ctx context.Context, wall string) (posts int, err error)
	count  func(ctx context.Context, wall string) (posts int, err error)
	close  func() // if it has connections of its own
}

type openChat func(redis.UniversalClient, keys.Space) (chat, error)

func chatwallRows() []row {
	return slices.Concat([]row{
		{name: "Post, 100 walls", callers: 64, sides: []side{
			{name: "redkit", start: posting(redkitChat)}, {"centrifuge", 2, posting(centrifugeChat)},
		}},
		{name: "Post, 100 walls", callers: 1, sides: []side{
			{name: "redkit", start: posting(redkitChat)}, {"centrifuge", 0.8, posting(centrifugeChat)}, {"recipe", 1.3, posting(recipeChat)},
		}},
		{name: "Recent(50), 100 walls", callers: 64, sides: []side{
			{name: "redkit", start: reading(redkitChat, 0)}, {"centrifuge", 10, reading(centrifugeChat, 0)}, {"recipe", 5, reading(recipeChat, 0)},
		}},
		// redkit sends only what a wall has gained, so walls that change cost it more.
		{name: "Recent(50), 100 walls, 1 in 5 posts first", callers: 64, sides: []side{
			{name: "redkit", start: reading(redkitChat, 0.2)}, {"centrifuge", 3, reading(centrifugeChat, 0.2)}, {"recipe", 1.2, reading(recipeChat, 0.2)},
		}},
		{name: "Recent(50), 100 walls", callers: 1, sides: []side{
			{name: "redkit", start: reading(redkitChat, 0)}, {"centrifuge", 0.8, reading(centrifugeChat, 0)}, {"recipe", 1.3, reading(recipeChat, 0)},
		}},
	},
		// centrifuge pipelines too, so the round trip bounds both sides.
		delayed("Post, 100 walls", side{name: "redkit", start: posting(redkitChat)}, side{name: "centrifuge", start: posting(centrifugeChat)}, 0.95),
		delayed("Recent(50), 100 walls", side{name: "redkit", start: reading(redkitChat, 0)}, side{name: "centrifuge", start: reading(centrifugeChat, 0)}, 2))
}

// wallOf picks a wall by an author's last two digits.
func wallOf(author string) string { return names[numberOf(author)%wallCount] }

// holds returns a verify that checks the number of posts.
func (c chat) holds(want func(calls int) int) func(context.Context, int) error {
	return func(ctx context.Context, calls int) error {
		total := 0
		for _, wall := range names[:wallCount] {
			n, err := c.count(ctx, wall)
			if err != nil {
				return err
			}
			total += n
		}
		return expect("posts", total, want(calls))
	}
}

func posting(open openChat) starter {
	return func(_ context.Context, rdb redis.UniversalClient, ns keys.Space) (work, error) {
		c, err := open(rdb, ns)
		return work{
			do:     func(ctx context.Context, author string) error { return c.post(ctx, wallOf(author), author) },
			verify: c.holds(func(calls int) int { return calls }),
			close:  c.close,
		}, err
	}
}

// reading reads full walls. The given share of the calls posts first.
func reading(open openChat, share float64) starter {
	var added atomic.Int64 // by all processes, since the fill
	return func(_ context.Context, rdb redis.UniversalClient, ns keys.Space) (work, error) {
		c, err := open(rdb, ns)
		return work{
			fill: func(ctx context.Context) error {
				added.Store(0)
				return forNames(func(_ int, name string) error { return c.post(ctx, wallOf(name), name) })
			},
			do: func(ctx context.Context, author string) error {
				if rand.Float64() < share {
					added.Add(1)
					if err := c.post(ctx, wallOf(author), author); err != nil {
						return err
					}
				}
				n, err := c.recent(ctx, wallOf(author))
				return errors.Join(err, expect("recent posts", n, wallPage))
			},
			verify: c.holds(func(int) int { return len(names) + int(added.Load()) }),
			close:  c.close,
		}, err
	}
}

func redkitChat(rdb redis.UniversalClient, ns keys.Space) (chat, error) {
	store, err := chatwall.New(rdb, "forum", &chatwall.Options{Namespace: ns})
	return chat{
		post: func(ctx context.Context, wall, author string) error {
			_, err := store.Post(ctx, wall, chatwall.Draft{Author: author, Body: storedText})
			return err
		},
		recent: func(ctx context.Context, wall string) (int, error) {
			posts, _, err := store.Recent(ctx, wall, wallPage)
			return len(posts), err
		},
		count: func(ctx context.Context, wall string) (int, error) {
			return store.Count(ctx, wall)
		},
	}, err
}

func centrifugeChat(rdb redis.UniversalClient, ns keys.Space) (chat, error) {
	node, err := centrifuge.New(centrifuge.Config{})
	if err != nil {
		return chat{}, err
	}
	client, err := plainClient(rdb)
	if err != nil {
		return chat{}, err
	}
	o := client.Options()
	shard, err := centrifuge.NewRedisShard(node, centrifuge.RedisShardConfig{
		Address: o.Addr, User: o.Username, Password: o.Password, DB: o.DB, TLSConfig: o.TLSConfig,
	})
	if err != nil {
		return chat{}, err
	}
	broker, err := centrifuge.NewRedisBroker(node, centrifuge.RedisBrokerConfig{Prefix: ns.Key("centrifuge"), Shards: []*centrifuge.RedisShard{shard}})
	if err != nil {
		return chat{}, err
	}
	data := []byte(storedText)
	return chat{
		post: func(_ context.Context, wall, author string) error {
			_, err := broker.Publish(wall, data, centrifuge.PublishOptions{
				HistorySize: 1000, HistoryTTL: time.Hour, ClientInfo: &centrifuge.ClientInfo{UserID: author},
			})
			return err
		},
		recent: func(_ context.Context, wall string) (int, error) {
			posts, _, err := broker.History(wall, centrifuge.HistoryOptions{Filter: centrifuge.HistoryFilter{Limit: wallPage, Reverse: true}})
			return len(posts), err
		},
		count: func(_ context.Context, wall string) (int, error) {
			_, top, err := broker.History(wall, centrifuge.HistoryOptions{})
			return int(top.Offset), err
		},
		close: shard.Close,
	}, nil
}

type recipePost struct {
	ID                 int64
	Wall, Author, Body string
	Created            time.Time
}

// recipeChat keeps JSON in a hash, under ids from a counter, and each wall as a
// sorted set of ids.
func recipeChat(rdb redis.UniversalClient, ns keys.Space) (chat, error) {
	prefix, counter, posts := ns.Prefix(), ns.Key("ids"), ns.Key("posts")
	return chat{
		post: func(ctx context.Context, wall, author string) error {
			id, err := rdb.Incr(ctx, counter).Result()
			if err != nil {
				return err
			}
			record, err := json.Marshal(recipePost{ID: id, Wall: wall, Author: author, Body: storedText, Created: time.Now()})
			if err != nil {
				return err
			}
			_, err = rdb.TxPipelined(ctx, func(tx redis.Pipeliner) error {
				tx.HSet(ctx, posts, id, record)
				tx.ZAdd(ctx, prefix+wall, redis.Z{Score: float64(id), Member: id})
				tx.Publish(ctx, prefix+wall, record)
				return nil
			})
			return err
		},
		// The records stay undecoded, which favours the recipe.
		recent: func(ctx context.Context, wall string) (int, error) {
			ids, err := rdb.ZRange(ctx, prefix+wall, -wallPage, -1).Result()
			if err != nil {
				return 0, err
			}
			records, err := rdb.HMGet(ctx, posts, ids...).Result()
			return len(records), err
		},
		count: func(ctx context.Context, wall string) (int, error) {
			n, err := rdb.ZCard(ctx, prefix+wall).Result()
			return int(n), err
		},
	}, nil
}
