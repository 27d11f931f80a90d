package leaderboard

import (
	"cmp"
	"context"
	"embed"
	"math"
	"strconv"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/redkit/redkit/internal/instance"
	"github.com/redkit/redkit/internal/period"
	"github.com/redkit/redkit/internal/script"
	"github.com/redkit/redkit/internal/stale"
	"github.com/redkit/redkit/keys"
)

//go:embed lua
var files embed.FS

var (
	lua         = script.Lua(files)
	boardIncr   = script.Write("leaderboard: Incr", lua("incr"), (*script.Reply).Float)
	boardAdd    = script.Write("leaderboard: Incr", lua("update"), (*script.Reply).Float)
	boardSet    = boardAdd.Named("leaderboard: Set")
	boardBest   = boardAdd.Named("leaderboard: KeepBest")
	boardRemove = script.Write("leaderboard: Remove", lua("remove"), (*script.Reply).None)
	boardData   = script.Write("leaderboard: SetData", lua("data"), (*script.Reply).None)
)

// maxSmallIncr is the largest amount that lua/incr.lua takes.
const maxSmallIncr = 1e12

var boards = instance.Declare("leaderboard: New", "leaderboard",
	keys.Layout{Template: "scores", Type: keys.SortedSet, Description: "Members, by score."},
	keys.Layout{Template: "data", Type: keys.Hash, Description: "The data of the members that have any."},
	keys.Layout{Template: "votes:<member>", Type: keys.Hash,
		Description: "For each voter, `<1 or -1> <time>`. The time of an imported vote is negated."},
	keys.Layout{Template: "rules", Type: keys.String, Description: "The rule for ties, unless they are shared."},
	instance.SettingsLayout,
	keys.Layout{Template: "distinct", Type: keys.SortedSet, Description: "With dense ties, each score that a member has."},
	keys.Layout{Template: "order", Type: keys.SortedSet, Description: "With first-wins ties, `<arrival><member>`, by score."},
	keys.Layout{Template: "arrivals", Type: keys.Hash, Description: "With first-wins ties, each member's 16-digit arrival."},
	keys.Layout{Template: "sequence", Type: keys.String, Description: "With first-wins ties, the count of arrivals."},
	keys.Layout{Template: "periods", Type: keys.SortedSet, Description: "Each `<period>:<date>` that has scores, by expiry."},
	keys.Layout{Template: "<period>:<date>:scores", Type: keys.SortedSet,
		Description: "`scores` for the day, week or month that starts on a date. It expires if a retention is set."},
	keys.Layout{Template: "<period>:<date>:distinct", Type: keys.SortedSet, Description: "The period's `distinct`."},
	keys.Layout{Template: "<period>:<date>:order", Type: keys.SortedSet, Description: "The period's `order`."},
	keys.Layout{Template: "<period>:<date>:arrivals", Type: keys.Hash, Description: "The period's `arrivals`."},
)

// Options adjusts [New]. LowestFirst, Ties, Zone and the set of Periods are stored
// with the board, and a call that depends on another value gets redkit.ErrConflict.
type Options struct {
	// Namespace goes before every key. It may not have a hash tag.
	Namespace keys.Space

	// LowestFirst makes the lowest score the best, as for lap times.
	LowestFirst bool

	// Ties says how equal scores are ranked. The default is [Shared].
	Ties Ties

	// Periods adds standings for each day, week or month, and says how long they
	// are kept after they end. A retention of 0 is for good.
	Periods map[Period]time.Duration

	// Zone is where the periods begin and end. The default is UTC.
	Zone *time.Location

	// MaxStale lets Top, Page and Range answer from process memory, with scores up
	// to this old. The Board's own Remove, SetData and imports show at once. The
	// default, 0, always asks Redis.
	MaxStale time.Duration
}

// A Board ranks members by score. Its methods that read are those of [Standings],
// for all time.
type Board struct {
	standings

	slot        *script.Slot
	schema      *keys.Schema
	lowestFirst bool
	ties        Ties
	calendar    calendar
	clock       period.Clock
	hints       hints
	pages       *stale.Cache[pageKey, []Entry]
}

// New returns the board with this name.
func New(rdb redis.UniversalClient, name string, o *Options) (*Board, error) {
	opts := instance.Options(o)
	days, check := newCalendar(opts.Periods, cmp.Or(opts.Zone, time.UTC))
	// These are the options that lua/lib/rules.lua reads.
	days.rules = []script.Arg{
		script.Raw(strconv.FormatBool(opts.LowestFirst)), opts.Ties.setting(opts.LowestFirst), days.names(), days.zoneName(),
	}
	in, err := boards.Open(instance.Config{
		Client: rdb, Name: name, Namespace: opts.Namespace, Settings: days.rules,
		Checks: []script.Arg{script.Duration("MaxStale", opts.MaxStale, 0), check},
	})
	if err != nil {
		return nil, err
	}
	b := &Board{
		slot: in.Slots[0], schema: in.Schema, lowestFirst: opts.LowestFirst, ties: opts.Ties, calendar: days,
		pages: stale.New(opts.MaxStale, sizeOfPage),
	}
	b.board = b
	return b, nil
}

// Schema returns the board's keys, for [keys.Audit].
func (b *Board) Schema() *keys.Schema { return b.schema }

// Incr adds by to the score of member, which starts at 0, and returns the new
// score. It does the same in each present period. NaN, an infinity, or a result
// beyond ±2^53 is redkit.ErrInvalid, and changes nothing.
func (b *Board) Incr(ctx context.Context, member string, by float64) (score float64, err error) {
	if b.ties != Shared || len(b.calendar.kept) > 0 || math.Abs(by) > maxSmallIncr {
		return b.update(ctx, boardAdd, member, script.Float("by", by), "add")
	}
	score, err = boardIncr.Do(ctx, b.slot, script.ID("member", member), script.Float("by", by))
	if err == nil {
		b.hints.order.Renew()
	}
	return score, err
}

// Set replaces the score of member, for all time and in each present period.
func (b *Board) Set(ctx context.Context, member string, score float64) error {
	_, err := b.update(ctx, boardSet, member, boardScore("score", score), "set")
	return err
}

// KeepBest is Set where score is better than what member has, judged in each
// period by itself. It returns the best score of all time.
func (b *Board) KeepBest(ctx context.Context, member string, score float64) (best float64, err error) {
	return b.update(ctx, boardBest, member, boardScore("score", score), "best")
}

func (b *Board) update(ctx context.Context, op *script.Op[float64], member string, amount script.Arg, how string) (float64, error) {
	return inPresentPeriods(ctx, b, op, script.ID("member", member), amount, script.Raw(how))
}

func boardScore(field string, score float64) script.Arg {
	if math.Abs(score) > script.MaxExact && !math.IsInf(score, 0) {
		return script.Invalid("%s is %v, which is beyond 2^53", field, score)
	}
	return script.Float(field, score)
}

// SetData gives member up to 1 KiB of data, such as a title, that comes with each
// of its entries. "" removes it. It returns redkit.ErrNotFound unless member has a
// score.
func (b *Board) SetData(ctx context.Context, member, data string) error {
	defer b.pages.Edited()
	_, err := boardData.Do(ctx, b.slot, script.ID("member", member), script.Text("data", data, script.MaxID))
	return err
}

// Remove takes member off the board and all its periods, with its data and the
// votes on it. A member that is not there is no error.
func (b *Board) Remove(ctx context.Context, member string) error {
	defer b.pages.Edited()
	defer b.hints.order.End() // the stored one goes with the last member
	id := script.ID("member", member)
	_, err := boardRemove.Do(ctx, b.slot, id, boardBallots.key(b.slot, id))
	return err
}
