package main

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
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
	fill := func(ctx context.Context) error {
		all := generate(d.items, func(i int) routing.Entry { return routing.Entry{Path: "/" + itemKey(i), Route: route} })
		record := toJSON(route)
		return errors.Join(errOf(t.Import(ctx, all, nil)), d.stock(ctx, func(p redis.Pipeliner, i int) { p.HSet(ctx, routes, "/"+itemKey(i), record) }))
	}
	return fill, []wideCall{
		{"Lookup", bySize | byKey | byBody,
			func(x *turn) error { return errOf(t.Lookup(x, "/"+x.key)) },
			func(x *turn) error { return errOf(fromJSON[routing.Route](d.rdb.HGet(x, routes, "/"+x.key))) }},
		{"Handler", bySize | byKey | byBody,
			func(x *turn) error { return wideGet(x, own, "/"+x.key, http.StatusOK) },
			func(x *turn) error { return wideGet(x, recipe, "/"+x.key, http.StatusOK) }},
		{"All,1000", bySize,
			func(x *turn) error { return take(wideItems, t.All(x)) },
			func(x *turn) error {
				pairs, _, err := d.rdb.HScan(x, routes, 0, "", wideItems).Result()
				for i := 1; i < len(pairs) && err == nil; i += 2 {
					err = json.Unmarshal([]byte(pairs[i]), new(routing.Route))
				}
				return nonEmpty(pairs, err)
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
			func(x *turn) error { return d.rdb.HSet(x, routes, "/"+d.fresh(), "/"+x.key).Err() }},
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
	}
}

// wideNav has a menu of one page of links for each item.
func wideNav(d *wideData) (func(context.Context) error, []wideCall) {
	s, err := nav.New(d.rdb, "site", nil)
	d.err = err
	links := make([]nav.Link, widePage)
	for i := range links {
		links[i] = nav.Link{ID: itemKey(i), Title: names[i], URL: "/" + itemKey(i), Weight: i}
	}
	replace := func(x *turn) error { return s.Replace(x, x.key, links) }
	store := func(x *turn) error {
		return d.tx(x, func(p redis.Pipeliner) {
			p.Del(x, x.key)
			for _, link := range links {
				p.HSet(x, x.key, link.ID, toJSON(link))
			}
		})
	}
	read := func(x *turn) error {
		all, err := d.rdb.HVals(x, x.key).Result()
		for _, record := range all {
			err = errors.Join(err, json.Unmarshal([]byte(record), new(nav.Link)))
		}
		return nonEmpty(all, err)
	}
	fill := func(ctx context.Context) error {
		return d.each(ctx, func(x *turn) error { return errors.Join(replace(x), store(x)) })
	}
	return fill, []wideCall{
		{"Links", byKey,
			func(x *turn) error { return nonEmpty(s.Links(x, x.key)) },
			read},
		{"Menus", byKey,
			func(x *turn) error { return errOf(s.Menus(x, links[1].URL, x.key)) },
			read},
		{"Put", byKey,
			func(x *turn) error { return s.Put(x, x.key, links[1]) },
			func(x *turn) error { return d.rdb.HSet(x, x.key, links[1].ID, toJSON(links[1])).Err() }},
		{"Move", byKey,
			func(x *turn) error { return s.Move(x, x.key, links[1].ID, links[0].ID, x.i) },
			func(x *turn) error {
				return editJSON(x, d.rdb, x.key, links[1].ID, func(l *nav.Link) { l.Parent, l.Weight = links[0].ID, x.i })
			}},
		{"Put+Remove", byKey,
			func(x *turn) error {
				link := nav.Link{ID: d.fresh(), Title: "New", URL: "/new"}
				return errors.Join(s.Put(x, x.key, link), s.Remove(x, x.key, link.ID))
			},
			func(x *turn) error {
				id := d.fresh()
				return errors.Join(d.rdb.HSet(x, x.key, id, toJSON(links[0])).Err(), d.rdb.HDel(x, x.key, id).Err())
			}},
		{"Replace", byKey,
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
	create := func(x *turn, code string) error {
		return d.rdb.HSet(x, "{p}:"+code, "url", target, "created", time.Now().Unix()).Err()
	}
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
	fill := func(ctx context.Context) error {
		return d.each(ctx, func(x *turn) error {
			return errors.Join(errOf(s.Create(x, shorturl.Draft{URL: target, Code: x.key})), create(x, x.key))
		})
	}
	return fill, []wideCall{
		{"Get", byKey,
			func(x *turn) error { return errOf(s.Get(x, x.key)) },
			func(x *turn) error { return d.rdb.HGetAll(x, "{p}:"+x.key).Err() }},
		{"Visit", byKey,
			func(x *turn) error { return errOf(s.Visit(x, x.key)) },
			func(x *turn) error { return visit(x, x.key) }},
		{"Handler", byKey,
			func(x *turn) error { return wideGet(x, own, "/"+x.key, http.StatusFound) },
			func(x *turn) error { return wideGet(x, recipe, "/"+x.key, http.StatusFound) }},
		{"Daily", byKey,
			func(x *turn) error { return nonEmpty(s.Daily(x, x.key, 7)) },
			func(x *turn) error { return d.rdb.HGetAll(x, "{p}:days:"+x.key).Err() }},
		{"All,1000", 0,
			func(x *turn) error { return take(wideItems, s.All(x)) },
			func(x *turn) error {
				return d.tx(x, func(p redis.Pipeliner) {
					for i := range wideItems {
						p.HGetAll(x, "{p}:"+itemKey(i))
					}
				})
			}},
		{"Edit", byKey,
			func(x *turn) error { return errOf(s.Edit(x, x.key, shorturl.Change{URL: &target})) },
			func(x *turn) error { return d.rdb.HSet(x, "{p}:"+x.key, "url", target).Err() }},
		{"Create+Delete", 0,
			func(x *turn) error {
				link, err := s.Create(x, shorturl.Draft{URL: target})
				return errors.Join(err, s.Delete(x, link.Code))
			},
			func(x *turn) error {
				code := d.fresh()
				return errors.Join(create(x, code), d.rdb.Del(x, "{p}:"+code).Err())
			}},
		{"Create", 0,
			func(x *turn) error { return errOf(s.Create(x, shorturl.Draft{URL: target})) },
			func(x *turn) error { return create(x, d.fresh()) }},
	}
}
