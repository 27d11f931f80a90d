package conformance_test

import (
	"context"
	"iter"
	"strings"
	"testing"
	"time"

	"github.com/redkit/redkit"
	"github.com/redkit/redkit/chatwall"
	"github.com/redkit/redkit/internal/testenv"
	"github.com/redkit/redkit/keys/cache"
	"github.com/redkit/redkit/topstory"
)

// large is text past the sizes at which posts are stored apart and keys are hashed.
var large = strings.Repeat("x", 2100)

var meta = map[string]string{"lang": "fr", "a:b": "ü\x00"}

func one[T any](item T) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) { yield(item, nil) }
}

func walls(t *testing.T, env *testenv.Env) subject {
	s := must(chatwall.New(env.Client, "chat", &chatwall.Options{Namespace: env.Namespace, LogSize: 4, Logger: quiet}))
	keyed := chatwall.Draft{Author: "ann", Body: "hello", Meta: meta, IdempotencyKey: "k"}
	recent := func(ctx context.Context, wall string) outcome {
		posts, _, err := s.Recent(ctx, wall, 9)
		return got(posts, err)
	}
	return subject{s.Schema(), func() {
		ctx := t.Context()
		must(s.Post(ctx, "ann", keyed))
		_, position, err := s.Recent(ctx, "ann", 1)
		check(err)
		must(s.Post(ctx, "ann", chatwall.Draft{Author: "ann", Body: large}))
		must(s.Post(ctx, "bob", chatwall.Draft{Author: "bob", Body: "frist"}))
		must(s.Edit(ctx, "bob", 3, chatwall.Change{Body: "first"}))
		must(s.Post(ctx, "cyd", chatwall.Draft{Author: "bob", Body: "moved"}))
		check(s.Move(ctx, "cyd", 4, "bob"))
		for trimmed := env.Namespace.Sub("chatwall").Tagged("chat").Key("trimmed"); !env.Client.HExists(ctx, trimmed, "cyd").Val(); {
			check(s.Delete(ctx, "cyd", must(s.Post(ctx, "cyd", chatwall.Draft{Author: "cyd", Body: "deleted"})).ID))
		}
		session := must(s.Join(ctx, "ann", chatwall.Viewer{User: "ann", Profile: meta}))
		check(s.Leave(ctx, "bob", must(s.Join(ctx, "bob", chatwall.Viewer{User: "bob"}))))
		must(s.Post(ctx, "dan", chatwall.Draft{Author: "dan", Body: "in the trash"}))
		env.LoseNextReply()
		t.Log("position", position, "session", session, s.DeleteWall(ctx, "dan"))
	}, []step{
		{"", "Walls", func(ctx context.Context) outcome { return all(s.Walls(ctx)) }, "[ann bob cyd]"},
		{"ann", "Recent", func(ctx context.Context) outcome { return recent(ctx, "ann") },
			"[{1 ann ann hello map[a:b:ü\x00 lang:fr] start never 1} {2 ann ann <large> - start never 1}]"},
		{"bob", "Recent", func(ctx context.Context) outcome { return recent(ctx, "bob") },
			"[{3 bob bob first - start start 2} {4 bob bob moved - start never 1}]"},
		{"bob", "After", func(ctx context.Context) outcome { return got(s.After(ctx, "bob", 3, 9)) }, "[{4 bob bob moved - start never 1}]"},
		{"", "Recent of a deleted wall", func(ctx context.Context) outcome { return recent(ctx, "dan") }, "[]"},
		{"ann", "Watch from a position that a client kept", func(ctx context.Context) outcome {
			for e, err := range s.Watch(ctx, "ann", "1.p1.1aakkxn8w0cs0") {
				if e.Kind != chatwall.ViewersReset {
					return both(e.Kind, e.Post.ID, err)
				}
			}
			return done(nil)
		}, "posted 2"},
		{"ann", "Viewers", func(ctx context.Context) outcome { return all(s.Viewers(ctx, "ann")) }, "[{ann map[a:b:ü\x00 lang:fr]}]"},
		{"", "AllViewers", func(ctx context.Context) outcome { return all(s.AllViewers(ctx)) }, "[{ann map[a:b:ü\x00 lang:fr]}]"},
		{"ann", "Heartbeat", func(ctx context.Context) outcome {
			return done(s.Heartbeat(ctx, "ann", "XV2IVKMSLUJDZ6GVPFUQZI4ELC.ann"))
		}, "ok"},
		{"bob", "Join", func(ctx context.Context) outcome {
			_, err := s.Join(ctx, "bob", chatwall.Viewer{User: "bob"})
			return done(err)
		}, "ok"},
		{"", "Post again", func(ctx context.Context) outcome { return got(s.Post(ctx, "ann", keyed)) },
			"{1 ann ann hello map[a:b:ü\x00 lang:fr] start never 1}"},
		{"", "Post", func(ctx context.Context) outcome {
			return got(s.Post(ctx, "cyd", chatwall.Draft{Author: "cyd", Body: "new"}))
		}, "{8 cyd cyd new - start never 1}"},
		{"bob", "Edit", func(ctx context.Context) outcome {
			return got(s.Edit(ctx, "bob", 3, chatwall.Change{Body: "1st", IfVersion: 2}))
		}, "{3 bob bob 1st - start start 3}"},
		{"", "Move", func(ctx context.Context) outcome { return done(s.Move(ctx, "ann", 2, "cyd")) }, "ok"},
		{"bob", "DeleteByAuthor", func(ctx context.Context) outcome { return got(s.DeleteByAuthor(ctx, "bob")) }, "2"},
		{"ann", "DeleteWall", func(ctx context.Context) outcome { return done(s.DeleteWall(ctx, "ann")) }, "ok"},
		{"", "posts left in Redis", func(ctx context.Context) outcome {
			return got(env.Client.HLen(ctx, "test:chatwall:{chat}:posts").Val(), nil)
		}, "1"},
	}}
}

func stories(t *testing.T, env *testenv.Env) subject {
	f := must(topstory.New(env.Client, "news", &topstory.Options{Namespace: env.Namespace}))
	keyed := topstory.Draft{Headline: "ann", URL: "/ann", Description: "About ann", Meta: meta, IdempotencyKey: "k"}
	return subject{f.Schema(), func() {
		ctx := t.Context()
		must(f.Add(ctx, keyed))
		must(f.Add(ctx, topstory.Draft{Headline: "bob", Date: time.Date(1969, 7, 20, 0, 0, 0, 0, time.UTC)}))
		must(f.Edit(ctx, 2, topstory.Change{Description: new("About bob")}))
		must(f.Add(ctx, topstory.Draft{Headline: "cyd", Date: env.Now().Add(time.Hour)}))
		check(f.Delete(ctx, must(f.Add(ctx, topstory.Draft{Headline: "deleted"})).ID))
	}, []step{
		{"", "Latest", func(ctx context.Context) outcome { return got(f.Latest(ctx, 9)) },
			"[{1 ann /ann About ann start never map[a:b:ü\x00 lang:fr]} {2 bob  About bob 1969-07-20 00:00:00 start -}]"},
		{"", "Scheduled", func(ctx context.Context) outcome { return all(f.Scheduled(ctx)) },
			"[{3 cyd   2026-01-05 13:00:00.123457 never -}]"},
		{"ann", "Get", func(ctx context.Context) outcome { return got(f.Get(ctx, 1)) },
			"{1 ann /ann About ann start never map[a:b:ü\x00 lang:fr]}"},
		{"", "Add again", func(ctx context.Context) outcome { return got(f.Add(ctx, keyed)) },
			"{1 ann /ann About ann start never map[a:b:ü\x00 lang:fr]}"},
		{"", "Add", func(ctx context.Context) outcome { return got(f.Add(ctx, topstory.Draft{Headline: "new"})) }, "{5 new   start never -}"},
		{"", "Edit", func(ctx context.Context) outcome { return got(f.Edit(ctx, 2, topstory.Change{URL: new("/bob")})) },
			"{2 bob /bob About bob 1969-07-20 00:00:00 start -}"},
		{"ann", "Delete", func(ctx context.Context) outcome { return done(f.Delete(ctx, 1)) }, "ok"},
		{"", "AllHeadlines later", func(ctx context.Context) outcome {
			env.Advance(time.Hour)
			return all(f.AllHeadlines(ctx))
		},
			"[{2 bob /bob 1969-07-20 00:00:00} {3 cyd  2026-01-05 13:00:00.123457} {5 new  start}]"},
	}}
}

func cached(t *testing.T, env *testenv.Env) subject {
	c := must(cache.New[[]int](env.Client, "lists", time.Hour, &cache.Options{Namespace: env.Namespace, NotFoundTTL: time.Hour, Timeout: time.Minute}))
	fresh := func(context.Context, string) ([]int, error) { return []int{0}, nil }
	return subject{c.Schema(), func() {
		ctx, loading := t.Context(), make(chan struct{})
		check(c.Set(ctx, "ann", []int{1, 2}))
		_, _ = c.Get(ctx, "bob", func(context.Context, string) ([]int, error) { return nil, redkit.ErrNotFound })
		go func() {
			_, _ = c.Get(ctx, "cyd", func(ctx context.Context, _ string) ([]int, error) {
				close(loading)
				<-ctx.Done()
				return nil, ctx.Err()
			})
		}()
		<-loading
	}, []step{
		{"ann", "Get", func(ctx context.Context) outcome { return got(c.Get(ctx, "ann", fresh)) }, "[1 2]"},
		{"bob", "Get what is not found", func(ctx context.Context) outcome { return got(c.Get(ctx, "bob", fresh)) }, "cache: Get: not found"},
		{"cyd", "Get once its loader is overdue", func(ctx context.Context) outcome {
			env.Advance(5 * time.Second)
			return got(c.Get(ctx, "cyd", fresh))
		}, "[0]"},
		{"ann", "Invalidate", func(ctx context.Context) outcome { return done(c.Invalidate(ctx, "ann")) }, "ok"},
		{"ann", "Get again", func(ctx context.Context) outcome { return got(c.Get(ctx, "ann", fresh)) }, "[0]"},
	}}
}
