package main

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"encoding/xml"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"github.com/redkit/redkit/topstory"
)

// Stories from these numbers on are dated a year ahead, and a year ago.
const (
	firstScheduled = firstImported / 4
	firstExpired   = firstImported / 2
)

func wideTopstory(d *wideData) (task, []wideCall) {
	f := must(topstory.New(d.rdb, "news", nil))
	aging := must(topstory.New(d.rdb, "news", &topstory.Options{MaxAge: 24 * time.Hour}))
	hourAgo := time.Now().Add(-time.Hour)
	story := func(i int) topstory.Story {
		date := hourAgo.Add(time.Duration(i) * time.Microsecond)
		if i >= firstScheduled && i < firstExpired {
			date = date.AddDate(1, 0, 0)
		} else if i >= firstExpired && i < firstImported {
			date = date.AddDate(-1, 0, 0)
		}
		return topstory.Story{ID: int64(i + 1), Headline: itemKey(i), URL: "/news", Description: d.body, Date: date}
	}
	load := importing(f.Import, story)
	draft, since := topstory.Draft{Headline: "News", URL: "/news", Description: d.body}, story(d.items-widePage-1).Date
	addAndDelete := func(x *turn) error {
		s, err := f.Add(x, draft)
		return errors.Join(err, f.Delete(x, s.ID))
	}
	feed := func(format topstory.Format) op {
		channel := topstory.Channel{Title: "News", SiteURL: "https://example.com", SelfURL: "/feed"}
		return d.get(must(f.Handler(format, channel, &topstory.HandlerOptions{Stories: widePage})), "/feed")
	}
	var second topstory.Cursor
	findSecond := func(ctx context.Context) (err error) {
		_, second, err = f.Page(ctx, second, widePage)
		return err
	}

	d.vars["dayAgo"] = timeAgo(24 * time.Hour)
	d.vars["date"] = func(x *turn) string { return strconv.FormatInt(story(x.i).Date.UnixMicro(), 10) }
	d.vars["story"] = func(x *turn) string { return toJSON(story(x.i)) }
	d.vars["headline"] = func(x *turn) string {
		s := story(x.i)
		return toJSON(topstory.Headline{ID: s.ID, Headline: s.Headline, URL: s.URL, Date: s.Date})
	}
	const (
		write  = "HSET {p}:stories $key $story; HSET {p}:headlines $key $headline"
		insert = write + "; ZADD {p}:dates $date $key"
		newest = "ZRANGE {p}:dates $now 0 BYSCORE REV LIMIT %d %d"
	)
	put, add := d.stock(insert), d.plain("INCR {p}:id", "MULTI "+insert)
	get := decoded[topstory.Story](d.plain("HGET {p}:stories $key"))
	remove := func(ids string) op {
		return d.plain(fmt.Sprintf("MULTI HDEL {p}:stories %s; HDEL {p}:headlines %[1]s; ZREM {p}:dates %[1]s", ids))
	}
	read := func(skip, n int) op { return d.plain(fmt.Sprintf(newest, skip, n), "HMGET {p}:stories $reply") }
	stories := func(skip, n int) op { return decoded[topstory.Story](read(skip, n)) }
	headlines := func(skip, n int) op {
		return decoded[topstory.Headline](d.plain(fmt.Sprintf(newest, skip, n), "HMGET {p}:headlines $reply"))
	}
	asJSON := func(all []topstory.Story) ([]byte, error) { return json.Marshal(all) }

	fill := inOrder(fillBoth(d.items, load, put), load.of(firstScheduled, widePage), put.of(firstScheduled, widePage), findSecond)
	return fill, append(d.usingUp(supply{1, load.of(firstExpired, wideItems), put.of(firstExpired, wideItems)}, []wideCall{
		{"Trim,1000", bySize | singly, func(x *turn) error { return exactly(wideItems)(aging.Trim(x)) },
			steps(d.plain("ZRANGE {p}:dates 0 $dayAgo BYSCORE LIMIT 0 1000"), remove("$reply"))},
	}), []wideCall{
		{"Scheduled", bySize | byBody, first(widePage, f.Scheduled),
			decoded[topstory.Story](d.plain("ZRANGE {p}:dates $now +inf BYSCORE LIMIT 0 100", "HMGET {p}:stories $reply"))},
		{"Get", bySize | byKey | byBody, func(x *turn) error { return errOf(f.Get(x, x.id())) }, get},
		{"GetIncludingScheduled", 0, func(x *turn) error { return errOf(f.GetIncludingScheduled(x, x.id())) }, get},
		{"Latest", bySize | byBody, onePage(f.Latest), stories(0, widePage)},
		{"Page", bySize | byBody, func(x *turn) error { return nonEmptyPage(f.Page(x, second, widePage)) }, stories(widePage, widePage)},
		{"Since", bySize | byBody, func(x *turn) error { return take(widePage, f.Since(x, since)) }, stories(0, widePage)},
		{"All,100", bySize, first(100, f.All), stories(0, 100)},
		{"Headlines", bySize | byBody, onePage(f.Headlines), headlines(0, widePage)},
		{"HeadlinePage", bySize, func(x *turn) error { return nonEmptyPage(f.HeadlinePage(x, second, widePage)) }, headlines(widePage, widePage)},
		{"HeadlinesSince", bySize, func(x *turn) error { return take(widePage, f.HeadlinesSince(x, since)) }, headlines(0, widePage)},
		{"AllHeadlines,1000", bySize, first(wideItems, f.AllHeadlines), headlines(0, wideItems)},
		{"Handler,RSS", bySize | byBody, feed(topstory.RSS), plainFeed(read(0, widePage), asXML)},
		{"Handler,Atom", bySize | byBody, feed(topstory.Atom), plainFeed(read(0, widePage), asXML)},
		{"Handler,JSON", bySize | byBody, feed(topstory.JSON), plainFeed(read(0, widePage), asJSON)},
		{"Edit", bySize | byKey | byBody, func(x *turn) error { return errOf(f.Edit(x, x.id(), topstory.Change{Headline: &x.user})) },
			steps(get, d.plain("MULTI "+write))},
		{"Add+Delete", bySize | byBody | newKey, addAndDelete, steps(add, remove("$key"))},
		{"Add", bySize | byBody | newKey, func(x *turn) error { return errOf(f.Add(x, draft)) }, add},
		d.reserveCall(f.ReserveIDs),
		d.importCall("Import", bySize|byBody, load, put),
	}...)
}

// plainFeed serves the stories that read returns.
func plainFeed(read op, encode func([]topstory.Story) ([]byte, error)) op {
	return served(read, http.StatusOK, func(x *turn, w http.ResponseWriter, _ *http.Request) error {
		all, err := records[topstory.Story](x)
		document, errEncode := encode(all)
		w.Header().Set("ETag", fmt.Sprintf(`"%x"`, sha256.Sum256(document)))
		return errors.Join(err, errEncode, errOf(w.Write(document)))
	})
}

func asXML(all []topstory.Story) ([]byte, error) {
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
