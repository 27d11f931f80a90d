package main

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"encoding/xml"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/redkit/redkit/topstory"
)

func wideTopstory(d *wideData) (func(context.Context) error, []wideCall) {
	f, err := topstory.New(d.rdb, "news", nil)
	aging, errAging := topstory.New(d.rdb, "news", &topstory.Options{MaxAge: 24 * time.Hour})
	if d.err = errors.Join(err, errAging); d.err != nil {
		return nil, nil
	}
	const dates, stories, headlines = "{p}:dates", "{p}:stories", "{p}:headlines"
	start := time.Now().Add(-time.Hour)
	dated := func(i int, from time.Time) topstory.Story {
		return topstory.Story{ID: int64(i + 1), Headline: itemKey(i), URL: "/news", Description: d.body, Date: from.Add(time.Duration(i) * time.Microsecond)}
	}
	story := func(i int) topstory.Story { return dated(i, start) }
	write := func(ctx context.Context, p redis.Pipeliner, s topstory.Story) {
		p.HSet(ctx, stories, itemKey(int(s.ID-1)), toJSON(s))
		p.HSet(ctx, headlines, itemKey(int(s.ID-1)), toJSON(topstory.Headline{ID: s.ID, Headline: s.Headline, URL: s.URL, Date: s.Date}))
	}
	// from stores each side's stories, dated from a time.
	from := func(t time.Time) (importer, putter) {
		return importing(f.Import, func(i int) topstory.Story { return dated(i, t) }), func(ctx context.Context, p redis.Pipeliner, i int) {
			s := dated(i, t)
			write(ctx, p, s)
			p.ZAdd(ctx, dates, redis.Z{Score: float64(s.Date.UnixMicro()), Member: itemKey(i)})
		}
	}
	load, put := from(start)
	loadOld, putOld := from(start.AddDate(-1, 0, 0))
	loadDue, putDue := from(start.AddDate(1, 0, 0))
	between := func(ctx context.Context, least, most string, skip, n int64) *redis.StringSliceCmd {
		return d.rdb.ZRevRangeByScore(ctx, dates, &redis.ZRangeBy{Min: least, Max: most, Offset: skip, Count: n})
	}
	ago := func(age time.Duration) string { return strconv.FormatInt(time.Now().Add(-age).UnixMicro(), 10) }
	remove := func(x *turn, ids ...string) error {
		return d.tx(x, func(p redis.Pipeliner) {
			p.HDel(x, stories, ids...)
			p.HDel(x, headlines, ids...)
			p.ZRem(x, dates, ids)
		})
	}
	add := func(x *turn) (string, error) {
		id, err := d.rdb.Incr(x, "{p}:id").Result()
		i := d.items + int(id)
		return itemKey(i), errors.Join(err, d.tx(x, func(p redis.Pipeliner) { put(x, p, i) }))
	}
	latest := func(ctx context.Context, from, n int64) ([]topstory.Story, error) {
		return wideRecords[topstory.Story](ctx, d.rdb, stories, between(ctx, "0", ago(0), from, n))
	}
	titles := func(x *turn, from, n int64) error {
		return nonEmpty(wideRecords[topstory.Headline](x, d.rdb, headlines, between(x, "0", ago(0), from, n)))
	}
	get := func(x *turn) error { return errOf(fromJSON[topstory.Story](d.rdb.HGet(x, stories, x.key))) }
	feed := func(name string, format topstory.Format, encode func([]topstory.Story) ([]byte, error)) wideCall {
		own, err := f.Handler(format, topstory.Channel{Title: "News", SiteURL: "https://example.com", SelfURL: "/feed"}, &topstory.HandlerOptions{Stories: widePage})
		d.err = errors.Join(d.err, err)
		recipe := plainHandler(func(w http.ResponseWriter, r *http.Request) error {
			all, err := latest(r.Context(), 0, widePage)
			document, errEncode := encode(all)
			w.Header().Set("ETag", fmt.Sprintf(`"%x"`, sha256.Sum256(document)))
			return errors.Join(err, errEncode, errOf(w.Write(document)))
		})
		return wideCall{"Handler," + name, bySize | byBody,
			func(x *turn) error { return wideGet(x, own, "/feed", http.StatusOK) },
			func(x *turn) error { return wideGet(x, recipe, "/feed", http.StatusOK) }}
	}
	asXML := func(all []topstory.Story) ([]byte, error) {
		type item struct {
			Title, Link, Description string
			Date                     time.Time
		}
		items := make([]item, len(all))
		for i, s := range all {
			items[i] = item{s.Headline, s.URL, s.Description, s.Date}
		}
		return xml.Marshal(items)
	}
	var second topstory.Cursor
	const due, old = 1 << 28, 1 << 29 // the first of the scheduled stories, and of those for Trim
	fill := func(ctx context.Context) (err error) {
		if err = errors.Join(d.fillBoth(d.items, load, put)(ctx), loadDue(ctx, due, widePage), d.stock(ctx, due, widePage, putDue)); err == nil {
			_, second, err = f.Page(ctx, second, widePage)
		}
		return err
	}
	stale := supply{1,
		func(ctx context.Context) error { return loadOld(ctx, old, wideItems) },
		func(ctx context.Context) error { return d.stock(ctx, old, wideItems, putOld) }}
	draft, since := topstory.Draft{Headline: "News", URL: "/news", Description: d.body}, story(d.items-widePage-1).Date
	return fill, slices.Concat(d.usingUp(stale, wideCall{"Trim,1000", bySize | singly,
		func(x *turn) error { return exactly(wideItems)(aging.Trim(x)) },
		func(x *turn) error {
			ids, err := between(x, "0", ago(24*time.Hour), 0, wideItems).Result()
			return errors.Join(err, remove(x, ids...))
		}}), []wideCall{
		{"Scheduled", bySize | byBody,
			func(x *turn) error { return take(widePage, f.Scheduled(x)) },
			func(x *turn) error {
				return nonEmpty(wideRecords[topstory.Story](x, d.rdb, stories, between(x, ago(0), "+inf", 0, 100)))
			}},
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
		feed("JSON", topstory.JSON, func(all []topstory.Story) ([]byte, error) { return json.Marshal(all) }),
		{"Edit", bySize | byKey | byBody,
			func(x *turn) error { return errOf(f.Edit(x, int64(x.i+1), topstory.Change{Headline: &x.user})) },
			func(x *turn) error {
				s, err := fromJSON[topstory.Story](d.rdb.HGet(x, stories, x.key))
				s.Headline = x.user
				return errors.Join(err, d.tx(x, func(p redis.Pipeliner) { write(x, p, s) }))
			}},
		{"Add+Delete", bySize | byBody,
			func(x *turn) error {
				s, err := f.Add(x, draft)
				return errors.Join(err, f.Delete(x, s.ID))
			},
			func(x *turn) error {
				id, err := add(x)
				return errors.Join(err, remove(x, id))
			}},
		{"Add", bySize | byBody,
			func(x *turn) error { return errOf(f.Add(x, draft)) },
			func(x *turn) error { return errOf(add(x)) }},
		d.reserveCall(f.ReserveIDs),
		d.importCall("Import", bySize|byBody, load, put),
	})
}
