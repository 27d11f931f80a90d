// Command attributes answers "does this offer have free shipping?" for a page of
// offers in one round trip, from sets that follow a SQL table.
package main

import (
	"context"
	"fmt"
	"iter"
	"slices"

	"github.com/redis/go-redis/v9"

	"github.com/redkit/redkit/examples/demo"
	"github.com/redkit/redkit/keys"
)

var attributes = []string{"free-shipping", "on-sale"}

// An offer is a row of the table. Every UPDATE adds 1 to its version, and a
// deleted offer stays as a row with no attributes.
type offer struct {
	ID         string
	Version    int64
	Attributes []string
}

// An index has a set of offer ids for each attribute, and each offer's version.
type index struct {
	rdb   redis.UniversalClient
	space keys.Space
}

func newIndex(rdb redis.UniversalClient, space keys.Space) index {
	return index{rdb, space.Tagged("offers")} // one slot, so that an offer changes in one step
}

// KEYS: the versions, then each set. ARGV: id, version, then 1 or 0 for each set.
// An equal version is applied again, which repairs the sets and fills a new one.
var applyScript = redis.NewScript(`
local id, version = ARGV[1], ARGV[2]
local stored = redis.call('HGET', KEYS[1], id)
if stored and tonumber(stored) > tonumber(version) then
	return 0
end
redis.call('HSET', KEYS[1], id, version)
for i = 2, #KEYS do
	redis.call(ARGV[i + 1] == '1' and 'SADD' or 'SREM', KEYS[i], id)
end
return 1`)

// apply copies a row to Redis, unless Redis has a newer one. Call it after each commit.
func (x index) apply(ctx context.Context, o offer) error {
	if err := known(o.Attributes...); err != nil {
		return err
	}
	names, args := []string{x.space.Key("versions")}, []any{o.ID, o.Version}
	for _, attribute := range attributes {
		names = append(names, x.space.Key("with", attribute))
		args = append(args, slices.Contains(o.Attributes, attribute))
	}
	return applyScript.Run(ctx, x.rdb, names, args...).Err()
}

// reconcile applies every row. Call it at the start, and on a schedule to catch
// a process that died between its commit and apply. Writers need not stop.
func (x index) reconcile(ctx context.Context, rows iter.Seq2[offer, error]) error {
	for o, err := range rows {
		if err != nil {
			return err
		}
		if err := x.apply(ctx, o); err != nil {
			return err
		}
	}
	return nil
}

// have reports for each offer of a page whether it has the attribute.
func (x index) have(ctx context.Context, attribute string, page ...string) ([]bool, error) {
	if err := known(attribute); err != nil || len(page) == 0 {
		return nil, err
	}
	return x.rdb.SMIsMember(ctx, x.space.Key("with", attribute), page).Result()
}

// known refuses a misspelt attribute, which Redis would take for an empty set.
func known(names ...string) error {
	for _, name := range names {
		if !slices.Contains(attributes, name) {
			return fmt.Errorf("attribute %q is not one of %q", name, attributes)
		}
	}
	return nil
}

// selectOffers stands in for SELECT id, version, free_shipping, on_sale FROM offers.
func selectOffers(yield func(offer, error) bool) {
	for _, o := range []offer{
		{"kettle", 1, []string{"free-shipping"}},
		{"piano", 1, []string{"on-sale"}},
		{"socks", 1, []string{"free-shipping", "on-sale"}},
	} {
		if !yield(o, nil) {
			return
		}
	}
}

func main() { demo.Run(run) }

func run(ctx context.Context, rdb redis.UniversalClient) error {
	offers := newIndex(rdb, keys.New("example-attributes"))
	// The socks lose their free shipping just after a reconcile has read the table.
	if err := offers.apply(ctx, offer{"socks", 2, []string{"on-sale"}}); err != nil {
		return err
	}
	if err := offers.reconcile(ctx, selectOffers); err != nil {
		return err
	}
	page := []string{"kettle", "piano", "socks"}
	free, err := offers.have(ctx, "free-shipping", page...)
	if err != nil {
		return err
	}
	for i, id := range page {
		fmt.Printf("%s ships free: %t\n", id, free[i])
	}
	_, err = keys.Purge(ctx, rdb, offers.space, nil) // so that the next run starts afresh
	return err
}
