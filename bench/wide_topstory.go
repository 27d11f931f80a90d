package main

import (
	"context"
	"encoding/json"
	"encoding/xml"
	"errors"
	"net/http"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/redkit/redkit/topstory"
)

func wideTopstory(d *wideData) (func(context.Context) error, []wideCall) {
	f, err := topstory.New(d.rdb, "news", nil)
	if d.err = err; err != nil {
		return nil, nil
	}
	const dates, stories, headlines = "{p}:dates", "{p}:stories", "{p}:headlines"
	start := time.Now().Add(-time.Hour)
	story := func(i int) topstory.Story {
		return topstory.Story{ID: int64(i + 1), Headline: itemKey(i), URL: "/news", Description: d.body, Date: start.Add(time.Duration(i) * time.Millisecond)}
	}
	put := func(ctx context.Context, p redis.Pipeliner, i int) {
		s := story(i)
		p.HSet(ctx, stories, itemKey(i), toJSON(s))
		p.HSet(ctx, headlines, itemKey(i), toJSON(topstory.Headline{ID: s.ID, Headline: s.Headline, URL: s.URL, Date: s.Date}))
		p.ZAdd(ctx, dates, redis.Z{Score: float64(i), Member: itemKey(i)})
	}
	add := func(x *turn) (string, error) {
		id, err := d.rdb.Incr(x, "{p}:id").Result()
		i := d.items + int(id)
		return itemKey(i), errors.Join(err, d.tx(x, func(p redis.Pipeliner) { put(x, p, i) }))
	}
	latest := func(ctx context.Context, from, n int64) ([]topstory.Story, error) {
		return wideRecords[topstory.Story](ctx, d.rdb, stories, d.rdb.ZRevRange(ctx, dates, from, from+n-1))
	}
	titles := func(x *turn, from, n int64) error {
		return nonEmpty(wideRecords[topstory.Headline](x, d.rdb, headlines, d.rdb.ZRevRange(x, dates, from, from+n-1)))
	}
	get := func(x *turn) error { return errOf(fromJSON[topstory.Story](d.rdb.HGet(x, stories, x.key))) }
	feed := func(name string, format topstory.Format, encode func(http.ResponseWriter, []topstory.Story) error) wideCall {
		own, err := f.Handler(format, topstory.Channel{Title: "News", SiteURL: "https://example.com", SelfURL: "/feed"}, &topstory.HandlerOptions{Stories: widePage})
		d.err = errors.Join(d.err, err)
		recipe := plainHandler(func(w http.ResponseWriter, r *http.Request) error {
			all, err := latest(r.Context(), 0, widePage)
			return errors.Join(err, encode(w, all))
		})
		return wideCall{"Handler," + name, bySize | byBody,
			func(x *turn) error { return wideGet(x, own, "/feed", http.StatusOK) },
			func(x *turn) error { return wideGet(x, recipe, "/feed", http.StatusOK) }}
	}
	asXML := func(w http.ResponseWriter, all []topstory.Story) error {
		type item struct {
			Title, Link, Description string
			Date                     time.Time
		}
		items := make([]item, len(all))
		for i, s := range all {
			items[i] = item{s.Headline, s.URL, s.Description, s.Date}
		}
		return xml.NewEncoder(w).Encode(items)
	}
	var second topstory.Cursor
	fill := func(ctx context.Context) (err error) {
		if _, err = f.Import(ctx, generate(d.items, story), nil); err == nil {
			_, second, err = f.Page(ctx, second, widePage)
		}
		return errors.Join(err, d.stock(ctx, func(p redis.Pipeliner, i int) { put(ctx, p, i) }))
	}
	draft, since := topstory.Draft{Headline: "News", URL: "/news", Description: d.body}, story(d.items-widePage-1).Date
	return fill, []wideCall{
		{"Get", bySize | byKey | byBody,
			func(x *turn) error { return errOf(f.Get(x, int64(x.i+1))) },
			get},
		{"GetIncludingScheduled", 0,
			func(x *turn) error { return errOf(f.GetIncludingScheduled(x, int64(x.i+1))) },
			get},
		{"Latest", bySize | byBody,
			func(x *turn) error { return nonEmpty(f.Latest(x, widePage)) },
			func(x *turn) error { return nonEmpty(latest(x, 0, widePage)) }},
		{"Page", bySize | byBody,
			func(x *turn) error { return nonEmptyPage(f.Page(x, second, widePage)) },
			func(x *turn) error { return nonEmpty(latest(x, widePage, widePage)) }},
		{"Since", bySize | byBody,
			func(x *turn) error { return take(widePage, f.Since(x, since)) },
			func(x *turn) error { return nonEmpty(latest(x, 0, widePage)) }},
		{"All,100", bySize,
			func(x *turn) error { return take(100, f.All(x)) },
			func(x *turn) error { return nonEmpty(latest(x, 0, 100)) }},
		{"Headlines", bySize | byBody,
			func(x *turn) error { return nonEmpty(f.Headlines(x, widePage)) },
			func(x *turn) error { return titles(x, 0, widePage) }},
		{"HeadlinePage", bySize,
			func(x *turn) error { return nonEmptyPage(f.HeadlinePage(x, second, widePage)) },
			func(x *turn) error { return titles(x, widePage, widePage) }},
		{"HeadlinesSince", bySize,
			func(x *turn) error { return take(widePage, f.HeadlinesSince(x, since)) },
			func(x *turn) error { return titles(x, 0, widePage) }},
		{"AllHeadlines,1000", bySize,
			func(x *turn) error { return take(wideItems, f.AllHeadlines(x)) },
			func(x *turn) error { return titles(x, 0, wideItems) }},
		feed("RSS", topstory.RSS, asXML),
		feed("Atom", topstory.Atom, asXML),
		feed("JSON", topstory.JSON, func(w http.ResponseWriter, all []topstory.Story) error { return json.NewEncoder(w).Encode(all) }),
		{"Edit", bySize | byKey | byBody,
			func(x *turn) error { return errOf(f.Edit(x, int64(x.i+1), topstory.Change{Headline: &x.user})) },
			func(x *turn) error {
				return editJSON(x, d.rdb, stories, x.key, func(s *topstory.Story) { s.Headline = x.user })
			}},
		{"Add+Delete", bySize | byBody,
			func(x *turn) error {
				s, err := f.Add(x, draft)
				return errors.Join(err, f.Delete(x, s.ID))
			},
			func(x *turn) error {
				id, err := add(x)
				return errors.Join(err, d.tx(x, func(p redis.Pipeliner) { p.HDel(x, stories, id); p.HDel(x, headlines, id); p.ZRem(x, dates, id) }))
			}},
		{"Add", bySize | byBody,
			func(x *turn) error { return errOf(f.Add(x, draft)) },
			func(x *turn) error { return errOf(add(x)) }},
	}
}
