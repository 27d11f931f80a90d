package leaderboard

import (
	"cmp"
	"context"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/redkit/redkit/internal/instance"
	"github.com/redkit/redkit/internal/script"
	"github.com/redkit/redkit/internal/stale"
	"github.com/redkit/redkit/keys"
)

var (
	rate            = script.Write("leaderboard: Rate", lua("rate"), (*script.Reply).None)
	ratingsWithdraw = rate.Named("leaderboard: Withdraw")
	ratingsRemove   = script.Write("leaderboard: Remove", lua("ratings_remove"), (*script.Reply).None)
	ratingsGet      = script.Read("leaderboard: Get", lua("summary"), readSums)
	plainSummary    = script.Commands("leaderboard: Get", readScaledSums)
	ratingsGetMany  = script.Read("leaderboard: GetMany", lua("summary"), script.All(readSums))
	ratingsBallots  = newBallots("leaderboard: RatingsBy", "leaderboard: All", "ratings", "HSCAN", "sums")
)

var ratingSets = instance.Declare("leaderboard: NewRatings", "ratings",
	keys.Layout{Template: "scale", Type: keys.String, Description: "`<Min> <Max> <Step>`."},
	keys.Layout{Template: "sums", Type: keys.Hash,
		Description: "For each item, `<count> <steps> <high> <low>`, where high × 10¹² + low is the sum of the squares."},
	keys.Layout{Template: "ratings:<item>", Type: keys.Hash, Description: "For each voter, the steps above Min."},
	keys.Layout{Template: "means", Type: keys.SortedSet, Description: "The items, by their mean in steps above Min."},
	keys.Layout{Template: "adjusted", Type: keys.SortedSet, Description: "The items, by their confidence-adjusted score, from 0 to 1."},
)

// RatingsOptions adjusts [NewRatings].
type RatingsOptions struct {
	// Namespace goes before every key. It may not have a hash tag.
	Namespace keys.Space

	// Min, Max and Step are the scale, of up to 1,000,000 steps. If Min and Max
	// are both 0 they are 1 and 5. Step is 1 by default. The scale is stored with
	// the first rating, and calls with another one get redkit.ErrConflict.
	Min, Max, Step float64

	// MaxStale lets Top and TopByMean answer from process memory, with ratings up to
	// this old. This value's own Remove and Import show at once. The default, 0,
	// always asks Redis.
	MaxStale time.Duration
}

// Ratings holds one rating for each voter and item.
type Ratings struct {
	slot      *script.Slot
	schema    *keys.Schema
	scale     scale
	scaleText string // as it is stored
	tops      *stale.Cache[ratingsList, []RatingsEntry]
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
	last, _ := s.steps(s.most)
	in, err := ratingSets.Open(instance.Config{
		Client: rdb, Name: name, Namespace: opts.Namespace,
		Settings: []script.Arg{s.setting(), script.Int(int64(last))},
		Checks:   []script.Arg{script.Duration("MaxStale", opts.MaxStale, 0)},
	})
	if err != nil {
		return nil, err
	}
	return &Ratings{
		slot: in.Slots[0], schema: in.Schema, scale: s, scaleText: s.setting().Value(),
		tops: stale.New(opts.MaxStale, ratingsListSize),
	}, nil
}

// Schema returns the keys of the ratings, for [keys.Audit].
func (r *Ratings) Schema() *keys.Schema { return r.schema }

// Rate sets or replaces the rating that voter gives item, so it is safe to
// retry. A value that is not on the scale is redkit.ErrInvalid.
func (r *Ratings) Rate(ctx context.Context, item, voter string, value float64) error {
	id := script.ID("item", item)
	_, err := rate.Do(ctx, r.slot, id, ratingsBallots.key(r.slot, id), script.ID("voter", voter), r.scale.rating(value))
	return err
}

// Withdraw takes back the rating that voter gave item, if there is one.
func (r *Ratings) Withdraw(ctx context.Context, item, voter string) error {
	id := script.ID("item", item)
	_, err := ratingsWithdraw.Do(ctx, r.slot, id, ratingsBallots.key(r.slot, id), script.ID("voter", voter), script.Raw(""))
	return err
}

// Remove deletes item with all of its ratings, if it has any.
func (r *Ratings) Remove(ctx context.Context, item string) error {
	defer r.tops.Edited()
	id := script.ID("item", item)
	_, err := ratingsRemove.Do(ctx, r.slot, id, ratingsBallots.key(r.slot, id))
	return err
}

// Get returns how item is rated, in constant time. An item that nobody has
// rated has a Count of 0.
func (r *Ratings) Get(ctx context.Context, item string) (Summary, error) {
	id := script.ID("item", item)
	if err := script.Check(ratingsGet.Name(), id); err != nil {
		return Summary{}, err
	}
	prefix := r.slot.Prefix()
	found, err := plainSummary.Do(ctx, r.slot, script.NewCommand("HGET", prefix+"sums", item), script.NewCommand("GET", prefix+"scale"))
	if err == nil && found.scale != r.scaleText && found != (scaledSums{}) {
		// The scale is another one, or it went between the two commands. The script tells which.
		found.sums, err = ratingsGet.Do(ctx, r.slot, script.Pack(id))
	}
	if err != nil {
		return Summary{}, err
	}
	return r.scale.summary(item, found.sums), nil
}

// scaledSums is an item's sums and the stored scale. Either is zero if there is none.
type scaledSums struct {
	sums  sums
	scale string
}

func readScaledSums(r *script.Reply) scaledSums {
	found := scaledSums{sums: readSums(r)}
	if !r.Nil() {
		found.scale = r.Text()
	}
	return found
}

// GetMany is Get for up to 1,000 items at one instant, in the order given.
func (r *Ratings) GetMany(ctx context.Context, items []string) ([]Summary, error) {
	all, err := ratingsGetMany.Do(ctx, r.slot, idList("item", items, packed))
	if err != nil {
		return nil, err
	}
	summaries := make([]Summary, len(all))
	for i, of := range all {
		summaries[i] = r.scale.summary(items[i], of)
	}
	return summaries, nil
}

// RatingsBy returns the ratings that voter gave to any of up to 1,000 items.
// Items that voter has not rated are not in the map.
func (r *Ratings) RatingsBy(ctx context.Context, voter string, items []string) (map[string]float64, error) {
	return castBy(ctx, &ratingsBallots, r.slot, voter, "item", items, func(steps int64) float64 { return r.scale.value(steps, 1) })
}
