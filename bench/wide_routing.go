package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"math/rand/v2"
	"net/http"
	"slices"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/redkit/redkit/routing"
	"github.com/redkit/redkit/routing/nav"
	"github.com/redkit/redkit/routing/shorturl"
)

func wideRouting(d *wideData) (func(context.Context) error, []wideCall) {
	t, err := routing.New(d.rdb, "site", nil)
	if d.err = err; err != nil {
		return nil, nil
	}
	const routes = "{p}:routes"
	// The parameter's name and length count towards the limit of 64 KiB.
	route := routing.Route{Handler: "page", Params: map[string]string{"id": d.body[16:]}}
	set := func(x *turn, path string) error { return d.rdb.HSet(x, routes, path, toJSON(route)).Err() }
	own := t.Handler(map[string]http.Handler{"page": http.HandlerFunc(func(http.ResponseWriter, *http.Request) {})}, nil)
	recipe := plainHandler(func(_ http.ResponseWriter, r *http.Request) error {
		return errOf(fromJSON[routing.Route](d.rdb.HGet(r.Context(), routes, r.URL.Path)))
	})
	load := importing(t.Import, func(i int) routing.Entry { return routing.Entry{Path: "/" + itemKey(i), Route: route} })
	put := func(ctx context.Context, p redis.Pipeliner, i int) {
		p.HSetNX(ctx, routes, "/"+itemKey(i), toJSON(route))
	}
	return d.fillBoth(d.items, load, put), []wideCall{
		{"Lookup", bySize | byKey | byBody,
			func(x *turn) error { return errOf(t.Lookup(x, "/"+x.key)) },
			func(x *turn) error { return errOf(fromJSON[routing.Route](d.rdb.HGet(x, routes, "/"+x.key))) }},
		{"Handler", bySize | byKey | byBody,
			func(x *turn) error { return wideGet(x, own, "/"+x.key, http.StatusOK) },
			func(x *turn) error { return wideGet(x, recipe, "/"+x.key, http.StatusOK) }},
		{"All,1000", bySize,
			func(x *turn) error { return take(wideItems, t.All(x)) },
			func(x *turn) error {
				return d.scanPage(x, routes, func(_, record string) error { return json.Unmarshal([]byte(record), new(routing.Route)) })
			}},
		{"Set", bySize | byKey | byBody,
			func(x *turn) error { return t.Set(x, "/"+x.key, route) },
			func(x *turn) error { return set(x, "/"+x.key) }},
		{"Create+Delete", bySize | byBody,
			func(x *turn) error {
				path := "/" + d.fresh()
				return errors.Join(t.Create(x, path, route), t.Delete(x, path))
			},
			func(x *turn) error {
				path := "/" + d.fresh()
				return errors.Join(d.rdb.HSetNX(x, routes, path, toJSON(route)).Err(), d.rdb.HDel(x, routes, path).Err())
			}},
		{"Redirect", bySize | byKey,
			func(x *turn) error { return t.Redirect(x, "/"+d.fresh(), "/"+x.key, http.StatusFound) },
			func(x *turn) error {
				return errors.Join(d.rdb.HExists(x, routes, "/"+x.key).Err(), d.rdb.HSet(x, routes, "/"+d.fresh(), "/"+x.key).Err())
			}},
		{"Create+Rename", bySize | byBody,
			func(x *turn) error {
				path := "/" + d.fresh()
				return errors.Join(t.Create(x, path, route), t.Rename(x, path, path+"-new"))
			},
			func(x *turn) error {
				path := "/" + d.fresh()
				errSet := set(x, path)
				record, err := d.rdb.HGet(x, routes, path).Result()
				return errors.Join(errSet, err, d.rdb.HSet(x, routes, path+"-new", record, path, path+"-new").Err())
			}},
		d.importCall("Import", bySize|byBody, load, put),
	}
}

// wideNav has a menu of one page of links for each item, up to a million links.
func wideNav(d *wideData) (func(context.Context) error, []wideCall) {
	s, err := nav.New(d.rdb, "site", nil)
	d.err = err
	links := make([]nav.Link, widePage)
	for i := range links {
		links[i] = nav.Link{ID: itemKey(i), Title: names[i], URL: "/" + itemKey(i), Weight: i}
	}
	menus := min(d.items, 1_000_000/widePage)
	replace := func(x *turn) error { return s.Replace(x, x.key, links) }
	put := func(ctx context.Context, p redis.Pipeliner, i int) {
		var fields []string
		for _, link := range links {
			fields = append(fields, link.ID, string(toJSON(link)))
		}
		p.HSet(ctx, itemKey(i), fields)
	}
	store := func(x *turn) error { return d.tx(x, func(p redis.Pipeliner) { p.Del(x, x.key); put(x, p, x.i) }) }
	read := func(x *turn) ([]nav.Link, error) {
		all, err := fromHash[nav.Link](x, d.rdb, x.key)
		slices.SortFunc(all, func(a, b nav.Link) int { return cmp.Compare(a.Weight, b.Weight) })
		return all, err
	}
	tree := func(x *turn) error {
		all, err := read(x)
		below := map[string][]nav.Item{}
		for _, link := range all {
			below[link.Parent] = append(below[link.Parent], nav.Item{Link: link, Current: link.URL == links[1].URL})
		}
		return nonEmpty(below[""], err)
	}
	if menus < d.items {
		d.pick = func(int) int { return rand.IntN(menus) }
	}
	return d.fillBoth(menus, oneByOne(replace), put), []wideCall{
		{"Links", bySize | byKey,
			func(x *turn) error { return nonEmpty(s.Links(x, x.key)) },
			func(x *turn) error { return nonEmpty(read(x)) }},
		{"Menus", bySize | byKey,
			func(x *turn) error { return errOf(s.Menus(x, links[1].URL, x.key)) },
			tree},
		{"Put", bySize | byKey,
			func(x *turn) error { return s.Put(x, x.key, links[1]) },
			func(x *turn) error { return d.rdb.HSet(x, x.key, links[1].ID, toJSON(links[1])).Err() }},
		{"Move", bySize | byKey,
			func(x *turn) error { return s.Move(x, x.key, links[1].ID, links[0].ID, x.i) },
			func(x *turn) error {
				return editJSON(x, d.rdb, x.key, links[1].ID, func(l *nav.Link) { l.Parent, l.Weight = links[0].ID, x.i })
			}},
		{"Put+Remove", bySize | byKey,
			func(x *turn) error {
				link := nav.Link{ID: d.fresh(), Title: "New", URL: "/new"}
				return errors.Join(s.Put(x, x.key, link), s.Remove(x, x.key, link.ID))
			},
			func(x *turn) error {
				id := d.fresh()
				return errors.Join(d.rdb.HSet(x, x.key, id, toJSON(links[0])).Err(), d.rdb.HDel(x, x.key, id).Err())
			}},
		{"Replace", bySize | byKey,
			replace,
			store},
	}
}

func wideShorturl(d *wideData) (func(context.Context) error, []wideCall) {
	s, err := shorturl.New(d.rdb, "links", nil)
	if d.err = err; err != nil {
		return nil, nil
	}
	target := "https://example.com/" + d.body
	const codes = "{p}:codes"
	put := func(ctx context.Context, p redis.Pipeliner, code string) {
		p.HSet(ctx, "{p}:"+code, "url", target, "created", time.Now().Unix())
		p.ZAdd(ctx, codes, redis.Z{Member: code})
	}
	create := func(x *turn, code string) error { return d.tx(x, func(p redis.Pipeliner) { put(x, p, code) }) }
	visit := func(x context.Context, code string) error {
		return d.tx(x, func(p redis.Pipeliner) {
			p.HGet(x, "{p}:"+code, "url")
			p.HIncrBy(x, "{p}:"+code, "visits", 1)
			p.HIncrBy(x, "{p}:days:"+code, time.Now().Format(time.DateOnly), 1)
		})
	}
	own := s.Handler(nil)
	recipe := plainHandler(func(w http.ResponseWriter, r *http.Request) error {
		err := visit(r.Context(), r.URL.Path[1:])
		if err == nil {
			http.Redirect(w, r, target, http.StatusFound)
		}
		return err
	})
	add := func(x *turn) error { return errOf(s.Create(x, shorturl.Draft{URL: target, Code: x.key})) }
	return d.fillBoth(d.items, oneByOne(add), func(ctx context.Context, p redis.Pipeliner, i int) { put(ctx, p, itemKey(i)) }), []wideCall{
		{"Get", bySize | byKey,
			func(x *turn) error { return errOf(s.Get(x, x.key)) },
			func(x *turn) error { return d.rdb.HGetAll(x, "{p}:"+x.key).Err() }},
		{"Visit", bySize | byKey,
			func(x *turn) error { return errOf(s.Visit(x, x.key)) },
			func(x *turn) error { return visit(x, x.key) }},
		{"Handler", bySize | byKey,
			func(x *turn) error { return wideGet(x, own, "/"+x.key, http.StatusFound) },
			func(x *turn) error { return wideGet(x, recipe, "/"+x.key, http.StatusFound) }},
		{"Daily", bySize | byKey,
			func(x *turn) error { return nonEmpty(s.Daily(x, x.key, 7)) },
			func(x *turn) error {
				days, now := make([]string, 7), time.Now()
				for i := range days {
					days[i] = now.AddDate(0, 0, -i).Format(time.DateOnly)
				}
				return d.rdb.HMGet(x, "{p}:days:"+x.key, days...).Err()
			}},
		{"All,1000", bySize,
			func(x *turn) error { return take(wideItems, s.All(x)) },
			func(x *turn) error {
				all, err := d.rdb.ZRange(x, codes, 0, wideItems-1).Result()
				return errors.Join(nonEmpty(all, err), d.pipe(x, func(p redis.Pipeliner) {
					for _, code := range all {
						p.HGetAll(x, "{p}:"+code)
					}
				}))
			}},
		{"Edit", bySize | byKey,
			func(x *turn) error { return errOf(s.Edit(x, x.key, shorturl.Change{URL: &target})) },
			func(x *turn) error {
				return d.tx(x, func(p redis.Pipeliner) { p.HSet(x, "{p}:"+x.key, "url", target); p.HGetAll(x, "{p}:"+x.key) })
			}},
		{"Create+Delete", bySize,
			func(x *turn) error {
				link, err := s.Create(x, shorturl.Draft{URL: target})
				return errors.Join(err, s.Delete(x, link.Code))
			},
			func(x *turn) error {
				code := d.fresh()
				return errors.Join(create(x, code), d.tx(x, func(p redis.Pipeliner) { p.Del(x, "{p}:"+code, "{p}:days:"+code); p.ZRem(x, codes, code) }))
			}},
		{"Create", bySize,
			func(x *turn) error { return errOf(s.Create(x, shorturl.Draft{URL: target})) },
			func(x *turn) error { return create(x, d.fresh()) }},
	}
}
