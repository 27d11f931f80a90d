package leaderboard

import (
	"context"
	"embed"
	"slices"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/redkit/redkit/internal/instance"
	"github.com/redkit/redkit/internal/script"
	"github.com/redkit/redkit/internal/stale"
	"github.com/redkit/redkit/keys"
)

//go:embed lua
var files embed.FS

var (
	boardLua = script.Files(files, "board")
	incr     = script.Write("leaderboard: Incr", boardLua("incr"), (*script.Reply).Float)
	vote     = script.Write("leaderboard: Vote", boardLua("vote"), readVote)
	top      = script.Read("leaderboard: Top", boardLua("top"), readWindow)
	get      = script.Read("leaderboard: Get", boardLua("get"), readEntry)
	around   = script.Read("leaderboard: Around", boardLua("around"), readWindow)
)

var boards = instance.Declare("leaderboard: New", "leaderboard",
	keys.Layout{Template: "scores", Type: keys.SortedSet, Description: "Members, by score."},
	keys.Layout{Template: "votes:<member>", Type: keys.Hash,
		Description: "For each voter, `<1 or -1> <time of the vote>`."},
)

// Options adjusts [New].
type Options struct {
	// Namespace goes before every key. It may not have a hash tag.
	Namespace keys.Space

	// MaxStale lets Top answer from process memory, with scores up to this old.
	// The default, 0, always asks Redis.
	MaxStale time.Duration
}

// A Board ranks members by score, highest first.
type Board struct {
	slot   *script.Slot
	schema *keys.Schema
	tops   *stale.Cache[int, []Entry]
}

// New returns the board with this name.
func New(rdb redis.UniversalClient, name string, o *Options) (*Board, error) {
	opts := instance.Options(o)
	in, err := boards.Open(instance.Config{
		Client: rdb, Name: name, Namespace: opts.Namespace,
		Checks: []script.Arg{script.Duration("MaxStale", opts.MaxStale, 0)},
	})
	if err != nil {
		return nil, err
	}
	return &Board{slot: in.Slots[0], schema: in.Schema, tops: stale.New(opts.MaxStale, sizeOfEntries)}, nil
}

// Schema returns the board's keys, for [keys.Audit].
func (b *Board) Schema() *keys.Schema { return b.schema }

// Incr adds by to the score of member, which starts at 0, and returns the new
// score. NaN, an infinity, or a result beyond ±2^53 is redkit.ErrInvalid.
func (b *Board) Incr(ctx context.Context, member string, by float64) (score float64, err error) {
	return incr.Do(ctx, b.slot, script.ID("member", member), script.Float("by", by))
}

// A VoteResult is what a vote replaced, and the member's score after it.
type VoteResult struct {
	Previous int // 1, -1, or 0 for none
	Score    float64
}

func readVote(r *script.Reply) VoteResult { return VoteResult{Previous: r.Int(), Score: r.Float()} }

// Vote sets the one vote that voter has on member: 1, -1, or 0 to withdraw it.
// The score moves by the difference, so a repeated vote changes nothing and is
// safe to retry.
func (b *Board) Vote(ctx context.Context, member, voter string, v int) (VoteResult, error) {
	id := script.ID("member", member)
	return vote.Do(ctx, b.slot, id, id.Map(keys.Escape), script.ID("voter", voter), script.Range("v", v, -1, 1))
}

// Top returns the best n members, up to 1,000.
func (b *Board) Top(ctx context.Context, n int) ([]Entry, error) {
	entries, err := b.tops.Get(n, func() ([]Entry, time.Duration, error) {
		entries, err := top.Do(ctx, b.slot, script.Page("n", n))
		return entries, 0, err
	})
	if b.tops != nil {
		entries = slices.Clone(entries)
	}
	return entries, err
}

// Get returns the score and rank of member, or redkit.ErrNotFound.
func (b *Board) Get(ctx context.Context, member string) (Entry, error) {
	return get.Do(ctx, b.slot, script.ID("member", member))
}

// Around returns member and up to each members on either side of it, best
// first, or redkit.ErrNotFound. each can be up to 500.
func (b *Board) Around(ctx context.Context, member string, each int) ([]Entry, error) {
	return around.Do(ctx, b.slot, script.ID("member", member), script.Range("each", each, 0, script.MaxPage/2))
}
