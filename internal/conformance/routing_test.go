package conformance_test

import (
	"context"
	"testing"
	"time"

	"github.com/redkit/redkit/internal/testenv"
	"github.com/redkit/redkit/routing"
	"github.com/redkit/redkit/routing/nav"
	"github.com/redkit/redkit/routing/shorturl"
)

func routes(t *testing.T, env *testenv.Env) subject {
	r := must(routing.New(env.Client, "site", &routing.Options{Namespace: env.Namespace, Reserved: []string{"/admin"}}))
	return subject{r.Schema(), func() {
		ctx := t.Context()
		check(r.Set(ctx, "/ann/café", routing.Route{Handler: "page", Params: meta}))
		check(r.Set(ctx, "/bob-old", routing.Route{Handler: "docs", Prefix: true}))
		check(r.Rename(ctx, "/bob-old", "/bob"))
		check(r.Redirect(ctx, "/cyd", "/admin", 307))
	}, []step{
		{"", "All", func(ctx context.Context) outcome { return all(r.All(ctx)) },
			"[{/ann/caf%C3%A9 {page map[a:b:ü\x00 lang:fr] false}  0} {/bob {docs - true}  0} {/bob-old { - true} /bob 0} {/cyd { - false} /admin 307}]"},
		{"ann", "Lookup", func(ctx context.Context) outcome { return got(r.Lookup(ctx, "/Ann/café/")) },
			"{{page map[a:b:ü\x00 lang:fr] false} /ann/caf%C3%A9   0}"},
		{"bob", "Lookup below a prefix", func(ctx context.Context) outcome { return got(r.Lookup(ctx, "/bob/a/B")) }, "{{docs - true} /bob/a/b a/B  0}"},
		{"bob", "Rename", func(ctx context.Context) outcome { return done(r.Rename(ctx, "/bob", "/bob-new")) }, "ok"},
		{"bob", "Lookup of the oldest path", func(ctx context.Context) outcome { return got(r.Lookup(ctx, "/bob-old/a")) }, "{{ - false} /bob-old/a  /bob-new/a 0}"},
		{"ann", "Redirect", func(ctx context.Context) outcome { return done(r.Redirect(ctx, "/ann", "/ann/café", 302)) }, "ok"},
		{"bob", "Delete", func(ctx context.Context) outcome { return done(r.Delete(ctx, "/bob-new")) }, "ok"},
		{"", "All that is left", func(ctx context.Context) outcome { return all(r.All(ctx)) },
			"[{/ann { - false} /ann/caf%C3%A9 302} {/ann/caf%C3%A9 {page map[a:b:ü\x00 lang:fr] false}  0} {/cyd { - false} /admin 307}]"},
	}}
}

func links(t *testing.T, env *testenv.Env) subject {
	s := must(shorturl.New(env.Client, "go", &shorturl.Options{Namespace: env.Namespace}))
	keyed := shorturl.Draft{Code: "ann", URL: "https://example.com/a", IdempotencyKey: "k"}
	return subject{s.Schema(), func() {
		ctx := t.Context()
		must(s.Create(ctx, keyed))
		must(s.Create(ctx, shorturl.Draft{Code: "bob", URL: "https://example.com/b", MaxVisits: 1}))
		must(s.Create(ctx, shorturl.Draft{Code: "cyd", URL: "https://example.com/c", Expires: env.Now().Add(time.Hour)}))
		must(s.Visit(ctx, "ann"))
		must(s.Visit(ctx, "bob"))
	}, []step{
		{"", "All", func(ctx context.Context) outcome { return all(s.All(ctx)) },
			"[{ann https://example.com/a start never 0 1 false} {bob https://example.com/b start never 1 1 true} {cyd https://example.com/c start 2026-01-05 13:00:00.123457 0 0 false}]"},
		{"ann", "Create again", func(ctx context.Context) outcome { return got(s.Create(ctx, keyed)) },
			"{ann https://example.com/a start never 0 1 false}"},
		{"ann", "Visit", func(ctx context.Context) outcome { return got(s.Visit(ctx, "ann")) }, "https://example.com/a"},
		{"ann", "Daily", func(ctx context.Context) outcome { return got(s.Daily(ctx, "ann", 2)) },
			"[{2026-01-04 00:00:00 0} {2026-01-05 00:00:00 2}]"},
		{"bob", "Visit past the cap", func(ctx context.Context) outcome { return got(s.Visit(ctx, "bob")) },
			"shorturl: Visit: not found: the link has ended"},
		{"bob", "Edit", func(ctx context.Context) outcome {
			return got(s.Edit(ctx, "bob", shorturl.Change{MaxVisits: new(int64(2))}))
		},
			"{bob https://example.com/b start never 2 1 false}"},
		{"cyd", "Visit once expired", func(ctx context.Context) outcome {
			env.Advance(2 * time.Hour)
			return got(s.Visit(ctx, "cyd"))
		},
			"shorturl: Visit: not found: the link has ended"},
		{"cyd", "Delete", func(ctx context.Context) outcome { return done(s.Delete(ctx, "cyd")) }, "ok"},
	}}
}

func menus(t *testing.T, env *testenv.Env) subject {
	s := must(nav.New(env.Client, "site", &nav.Options{Namespace: env.Namespace}))
	return subject{s.Schema(), func() {
		check(s.Replace(t.Context(), "ann", []nav.Link{
			{ID: "top", Title: "Heading"}, {ID: "news", Parent: "top", Title: "News", URL: "/news", Weight: -2},
		}))
		check(s.Put(t.Context(), "bob", nav.Link{ID: "out", Title: "Ünï", URL: "https://example.com/", Weight: 3}))
	}, []step{
		{"ann", "Menus", func(ctx context.Context) outcome { return got(s.Menus(ctx, "/news/7", "ann")) },
			"map[ann:[{{top  Heading  0} false true [{{news top News /news -2} false true []}]}]]"},
		{"bob", "Put", func(ctx context.Context) outcome {
			return done(s.Put(ctx, "bob", nav.Link{ID: "home", Title: "Home", URL: "/"}))
		}, "ok"},
		{"bob", "Links", func(ctx context.Context) outcome { return got(s.Links(ctx, "bob")) },
			"[{out  Ünï https://example.com/ 3} {home  Home / 0}]"},
		{"ann", "Move", func(ctx context.Context) outcome { return done(s.Move(ctx, "ann", "news", "", 1)) }, "ok"},
		{"ann", "Remove", func(ctx context.Context) outcome { return done(s.Remove(ctx, "ann", "top")) }, "ok"},
		{"ann", "Links", func(ctx context.Context) outcome { return got(s.Links(ctx, "ann")) }, "[{news  News /news 1}]"},
	}}
}
