// Command clickthrough recommends the items that people click, in each category or region.
package main

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/redis/go-redis/v9"

	"github.com/redkit/redkit/examples/demo"
	"github.com/redkit/redkit/keys"
)

type recommender struct {
	rdb   redis.UniversalClient
	space keys.Space
}

// KEYS: the view, impressions, clicks, ranking. ARGV: 'shown' or 'clicked', then the items.
// The view remembers for an hour what it has counted, so a repeat counts nothing.
var countScript = redis.NewScript(`
local view, impressions, clicks, ranking = KEYS[1], KEYS[2], KEYS[3], KEYS[4]

-- The low end of the 95% Wilson interval for k clicks in n impressions.
local function wilson(k, n)
	if k == 0 then
		return 0
	end
	local z = 1.96
	return (k + z * z / 2 - z * math.sqrt(k * (n - k) / n + z * z / 4)) / (n + z * z)
end

for i = 2, #ARGV do
	local item = ARGV[i]
	local shown = redis.call('SADD', view, 'shown:' .. item)
	local clicked = ARGV[1] == 'clicked' and redis.call('SADD', view, 'clicked:' .. item) or 0
	local n = redis.call('HINCRBY', impressions, item, shown)
	local k = redis.call('HINCRBY', clicks, item, clicked)
	redis.call('ZADD', ranking, wilson(k, n), item)
end
redis.call('EXPIRE', view, 3600)
return 1`)

// shown counts an impression of each item. view is an id for this one showing of
// the page, such as crypto/rand.Text(), which goes into the page's links.
func (r recommender) shown(ctx context.Context, segment, view string, items ...string) error {
	return r.count(ctx, "shown", segment, view, items)
}

// clicked counts a click, and its impression if that has not arrived, so an item
// never has more clicks than impressions.
func (r recommender) clicked(ctx context.Context, segment, view, item string) error {
	return r.count(ctx, "clicked", segment, view, []string{item})
}

func (r recommender) count(ctx context.Context, event, segment, view string, items []string) error {
	if view == "" {
		return errors.New("the view id is empty")
	}
	s := r.space.Tagged(segment) // a segment's keys share a slot, and segments spread over a Cluster
	names := []string{s.Key("view", view), s.Key("impressions"), s.Key("clicks"), s.Key("ranking")}
	return countScript.Run(ctx, r.rdb, names, append([]string{event}, items...)).Err()
}

// top returns up to n items with their scores, the best first.
func (r recommender) top(ctx context.Context, segment string, n int64) ([]redis.Z, error) {
	if n <= 0 {
		return nil, nil // Redis would read a stop of -1 as "all"
	}
	return r.rdb.ZRevRangeWithScores(ctx, r.space.Tagged(segment).Key("ranking"), 0, n-1).Result()
}

func main() { demo.Run(run) }

func run(ctx context.Context, rdb redis.UniversalClient) error {
	r := recommender{rdb, keys.New("example-clickthrough")}
	for _, item := range []struct {
		name          string
		clicks, views int
	}{{"1 in 1", 1, 1}, {"300 in 1,000", 300, 1000}, {"0 in 10", 0, 10}} {
		for i := range item.views {
			view := strconv.Itoa(i)
			err := r.shown(ctx, "books", view, item.name)
			if err == nil && i < item.clicks {
				err = r.clicked(ctx, "books", view, item.name)
			}
			if err != nil {
				return err
			}
		}
	}
	best, err := r.top(ctx, "books", 3)
	if err != nil {
		return err
	}
	for _, item := range best {
		fmt.Printf("%.3f for %s\n", item.Score, item.Member)
	}
	_, err = keys.Purge(ctx, rdb, r.space, nil) // so that the next run starts afresh
	return err
}
