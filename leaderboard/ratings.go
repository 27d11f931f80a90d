package leaderboard

import (
	"cmp"
	"context"

	"github.com/redis/go-redis/v9"

	"github.com/redkit/redkit/internal/instance"
	"github.com/redkit/redkit/internal/script"
	"github.com/redkit/redkit/keys"
)

var (
	ratingsLua = script.Files(files, "ratings")
	rate       = script.Write("leaderboard: Rate", ratingsLua("rate"), (*script.Reply).None)
	summary    = script.Read("leaderboard: Get", ratingsLua("summary"), readSums)
)

var ratingSets = instance.Declare("leaderboard: NewRatings", "ratings",
	keys.Layout{Template: "scale", Type: keys.String, Description: "`<Min> <Max> <Step>`."},
	keys.Layout{Template: "sums", Type: keys.Hash,
		Description: "For each item, `<count> <steps> <high> <low>`, where high × 10¹² + low is the sum of the squares."},
	keys.Layout{Template: "ratings:<item>", Type: keys.Hash, Description: "For each voter, the steps above Min."},
)

// RatingsOptions adjusts [NewRatings].
type RatingsOptions struct {
	// Namespace goes before every key. It may not have a hash tag.
	Namespace keys.Space

	// Min, Max and Step are the scale, of up to 1,000,000 steps. If Min and Max
	// are both 0 they are 1 and 5. Step is 1 by default. The scale is stored with
	// the first rating, and calls with another one get redkit.ErrConflict.
	Min, Max, Step float64
}

// Ratings holds one rating for each voter and item.
type Ratings struct {
	slot   *script.Slot
	schema *keys.Schema
	scale  scale
}

// A Summary is how an item is rated.
type Summary struct {
	Item  string
	Count int
	Mean  float64

	// StdDev is the deviation of the population, as MySQL's STDDEV.
	StdDev float64
}

// NewRatings returns the ratings with this name.
func NewRatings(rdb redis.UniversalClient, name string, o *RatingsOptions) (*Ratings, error) {
	opts := instance.Options(o)
	s := scale{opts.Min, opts.Max, cmp.Or(opts.Step, 1)}
	if s.least == 0 && s.most == 0 {
		s.least, s.most = 1, 5
	}
	in, err := ratingSets.Open(instance.Config{
		Client: rdb, Name: name, Namespace: opts.Namespace, Settings: []script.Arg{s.setting()},
	})
	if err != nil {
		return nil, err
	}
	return &Ratings{slot: in.Slots[0], schema: in.Schema, scale: s}, nil
}

// Schema returns the keys of the ratings, for [keys.Audit].
func (r *Ratings) Schema() *keys.Schema { return r.schema }

// Rate sets or replaces the rating that voter gives item, so it is safe to
// retry. A value that is not on the scale is redkit.ErrInvalid.
func (r *Ratings) Rate(ctx context.Context, item, voter string, value float64) error {
	id := script.ID("item", item)
	_, err := rate.Do(ctx, r.slot, id, id.Map(keys.Escape), script.ID("voter", voter), r.scale.rating(value))
	return err
}

// Get returns how item is rated, in constant time. An item that nobody has
// rated has a Count of 0.
func (r *Ratings) Get(ctx context.Context, item string) (Summary, error) {
	of, err := summary.Do(ctx, r.slot, script.ID("item", item))
	if err != nil {
		return Summary{}, err
	}
	return r.scale.summary(item, of), nil
}
