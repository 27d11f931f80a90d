package main

import (
	"context"
	"errors"

	"github.com/redis/go-redis/v9"

	"github.com/redkit/redkit/keys"
)

// wideKeys has no large case, as its calls look at every key.
func wideKeys(d *wideData) (func(context.Context) error, []wideCall) {
	space := keys.New("shop").Cache()
	schema, err := keys.NewSchema(space.Space(), keys.Layout{Template: "item:<id>", Type: keys.String})
	d.err = err
	fill := func(ctx context.Context) error {
		return d.stock(ctx, 0, d.items, func(ctx context.Context, p redis.Pipeliner, i int) {
			p.Set(ctx, space.Key("item", itemKey(i)), d.body, 0)
		})
	}
	// scan sends commands for each key of the space, on every master.
	scan := func(x *turn, each func(p redis.Pipeliner, i int, key string)) error {
		return forEach(x, len(d.nodes), len(d.nodes), func(node *turn) error {
			for cursor := uint64(0); ; {
				found, next, err := d.nodes[node.i].Scan(x, cursor, space.Space().Prefix()+"*", 1000).Result()
				p := d.nodes[node.i].Pipeline()
				for i, key := range found {
					each(p, i, key)
				}
				if cursor, err = next, errors.Join(err, errOf(p.Exec(x))); cursor == 0 || err != nil {
					return err
				}
			}
		})
	}
	purge := func(x *turn) error {
		if d.cluster { // one command cannot name keys in several slots
			return scan(x, func(p redis.Pipeliner, _ int, key string) { p.Unlink(x, key) })
		}
		var all []string
		return errors.Join(scan(x, func(_ redis.Pipeliner, _ int, key string) { all = append(all, key) }), d.rdb.Unlink(x, all...).Err())
	}
	audit := wideCall{"Audit,1000", singly,
		func(x *turn) error {
			report, err := keys.Audit(x, d.rdb, space.Space(), schema)
			if err != nil {
				return err
			}
			return expect("keys", report.Usage[0].Keys, d.items)
		},
		func(x *turn) error {
			return scan(x, func(p redis.Pipeliner, i int, key string) {
				if p.Type(x, key); i < 100/len(d.nodes) {
					p.MemoryUsage(x, key)
				}
			})
		}}
	return fill, d.usingUp(supply{1, fill, fill}, audit,
		wideCall{"Purge,1000", singly, func(x *turn) error { return exactly(d.items)(keys.Purge(x, d.rdb, space.Space(), nil)) }, purge},
		wideCall{"CacheSpace.Purge,1000", singly, func(x *turn) error { return exactly(d.items)(space.Purge(x, d.rdb, nil)) }, purge})
}
