package main

import (
	"cmp"
	"errors"
	"math/rand/v2"
	"net/http"
	"slices"
	"time"

	"github.com/redkit/redkit/routing"
	"github.com/redkit/redkit/routing/nav"
	"github.com/redkit/redkit/routing/shorturl"
)

func wideRouting(d *wideData) (task, []wideCall) {
	t := must(routing.New(d.rdb, "site", nil))
	// The parameter's name and length count towards the limit of 64 KiB.
	route := routing.Route{Handler: "page", Params: map[string]string{"id": d.body[16:]}}
	load := importing(t.Import, func(i int) routing.Entry { return routing.Entry{Path: "/" + itemKey(i), Route: route} })
	create := func(x *turn) error { return t.Create(x, "/"+x.key, route) }

	const add, read = "HSETNX {p}:routes /$key $route", "HGET {p}:routes /$key"
	d.vars["route"] = func(*turn) string { return toJSON(route) }
	lookup := decoded[routing.Route](d.plain(read))
	noAnswer := func(*turn, http.ResponseWriter, *http.Request) error { return nil }

	return fillBoth(d.items, load, d.stock(add)), []wideCall{
		{"Lookup", bySize | byKey | byBody, func(x *turn) error { return errOf(t.Lookup(x, "/"+x.key)) }, lookup},
		{"Handler", bySize | byKey | byBody, d.get(t.Handler(map[string]http.Handler{"page": emptyPage}, nil), "/$key"), served(lookup, http.StatusOK, noAnswer)},
		{"All,1000", bySize, first(wideItems, t.All), decoded[routing.Route](d.plain("HSCAN {p}:routes 0 COUNT 1000"))},
		{"Set", bySize | byKey | byBody, func(x *turn) error { return t.Set(x, "/"+x.key, route) }, d.plain("HSET {p}:routes /$key $route")},
		{"Create+Delete", bySize | byBody | newKey, steps(create, func(x *turn) error { return t.Delete(x, "/"+x.key) }), d.plain(add, "HDEL {p}:routes /$key")},
		{"Redirect", bySize | byKey | newUser, func(x *turn) error { return t.Redirect(x, "/"+x.user, "/"+x.key, http.StatusFound) },
			d.plain("HEXISTS {p}:routes /$key", "HSET {p}:routes /$user /$key")},
		{"Create+Rename", bySize | byBody | newKey, steps(create, func(x *turn) error { return t.Rename(x, "/"+x.key, "/"+x.key+"-new") }),
			d.plain(add, read, "HSET {p}:routes /$key-new $reply /$key /$key-new")},
		d.importCall("Import", bySize|byBody, load, d.stock(add)),
	}
}

// wideNav has a menu of one page of links for each item, up to a million links.
func wideNav(d *wideData) (task, []wideCall) {
	s := must(nav.New(d.rdb, "site", nil))
	menus := min(d.items, 1_000_000/widePage)
	if menus < d.items {
		d.pick = func(int) int { return rand.IntN(menus) }
	}
	// The plain menu is a hash. $linkA is the JSON of its first link, and so on.
	links, put := make([]nav.Link, widePage), "HSET $key"
	for i := range links {
		links[i] = nav.Link{ID: itemKey(i), Title: names[i], URL: "/" + itemKey(i), Weight: i}
		name := "link" + string(rune('A'+i))
		d.vars[name] = func(*turn) string { return toJSON(links[i]) }
		put += " " + links[i].ID + " $" + name
	}
	replace := func(x *turn) error { return s.Replace(x, x.key, links) }
	putAndRemove := func(x *turn) error {
		return errors.Join(s.Put(x, x.key, nav.Link{ID: x.user, Title: "New", URL: "/new"}), s.Remove(x, x.key, x.user))
	}

	read, putSecond := d.plain("HVALS $key"), d.plain("HSET $key item-1 $linkB")
	sorted := func(x *turn) ([]nav.Link, error) {
		all, err := records[nav.Link](x)
		slices.SortFunc(all, func(a, b nav.Link) int { return cmp.Compare(a.Weight, b.Weight) })
		return all, err
	}
	tree := func(x *turn) error {
		all, err := sorted(x)
		below := map[string][]nav.Item{}
		for _, link := range all {
			below[link.Parent] = append(below[link.Parent], nav.Item{Link: link, Current: link.URL == links[1].URL})
		}
		return nonEmpty(below[""], err)
	}

	return fillBoth(menus, d.oneByOne(replace), d.stock(put)), []wideCall{
		{"Links", bySize | byKey, func(x *turn) error { return nonEmpty(s.Links(x, x.key)) }, steps(read, func(x *turn) error { return errOf(sorted(x)) })},
		{"Menus", bySize | byKey, func(x *turn) error { return errOf(s.Menus(x, links[1].URL, x.key)) }, steps(read, tree)},
		{"Put", bySize | byKey, func(x *turn) error { return s.Put(x, x.key, links[1]) }, putSecond},
		{"Move", bySize | byKey, func(x *turn) error { return s.Move(x, x.key, links[1].ID, links[0].ID, x.i) },
			steps(decoded[nav.Link](d.plain("HGET $key item-1")), putSecond)},
		{"Put+Remove", bySize | byKey | newUser, putAndRemove, d.plain("HSET $key $user $linkA", "HDEL $key $user")},
		{"Replace", bySize | byKey, replace, d.plain("MULTI DEL $key; " + put)},
	}
}

func wideShorturl(d *wideData) (task, []wideCall) {
	s := must(shorturl.New(d.rdb, "links", nil))
	target := "https://example.com/" + d.body
	add := func(x *turn) error { return errOf(s.Create(x, shorturl.Draft{URL: target, Code: x.key})) }
	createAndDelete := func(x *turn) error {
		link, err := s.Create(x, shorturl.Draft{URL: target})
		return errors.Join(err, s.Delete(x, link.Code))
	}

	put := "HSET {p}:$key url " + target + " created $now; ZADD {p}:codes 0 $key"
	d.vars["today"] = func(*turn) string { return time.Now().Format(time.DateOnly) }
	visit := d.plain("MULTI HGET {p}:$key url; HINCRBY {p}:$key visits 1; HINCRBY {p}:days:$key $today 1")
	redirect := func(x *turn, w http.ResponseWriter, r *http.Request) error {
		http.Redirect(w, r, x.reply[0], http.StatusFound)
		return nil
	}
	daily := func(x *turn) error {
		days, now := make([]string, 7), time.Now()
		for i := range days {
			days[i] = now.AddDate(0, 0, -i).Format(time.DateOnly)
		}
		return d.rdb.HMGet(x, "{p}:days:"+x.key, days...).Err()
	}

	return fillBoth(d.items, d.oneByOne(add), d.stock(put)), []wideCall{
		{"Get", bySize | byKey, ofKey(s.Get), d.plain("HGETALL {p}:$key")},
		{"Visit", bySize | byKey, ofKey(s.Visit), visit},
		{"Handler", bySize | byKey, d.request(s.Handler(nil), http.MethodGet, "/$key", http.StatusFound), served(visit, http.StatusFound, redirect)},
		{"Daily", bySize | byKey, func(x *turn) error { return nonEmpty(s.Daily(x, x.key, 7)) }, daily},
		{"All,1000", bySize, first(wideItems, s.All), d.plain("ZRANGE {p}:codes 0 999", "EACH $reply HGETALL {p}:$each")},
		{"Edit", bySize | byKey, func(x *turn) error { return errOf(s.Edit(x, x.key, shorturl.Change{URL: &target})) },
			d.plain("MULTI HSET {p}:$key url " + target + "; HGETALL {p}:$key")},
		{"Create+Delete", bySize | newKey, createAndDelete, d.plain("MULTI "+put, "MULTI DEL {p}:$key {p}:days:$key; ZREM {p}:codes $key")},
		{"Create", bySize | newKey, func(x *turn) error { return errOf(s.Create(x, shorturl.Draft{URL: target})) }, d.plain("MULTI " + put)},
	}
}
