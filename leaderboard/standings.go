package leaderboard

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"math"
	"slices"
	"time"

	"github.com/redkit/redkit"
	"github.com/redkit/redkit/internal/cursor"
	"github.com/redkit/redkit/internal/script"
)

var (
	boardReadLua = script.Files(files, "board", "read")
	boardTop     = script.Read("leaderboard: Top", boardReadLua("page"), readWindow)
	boardPage    = boardTop.Named("leaderboard: Page")
	boardRange   = boardTop.Named("leaderboard: Range")
	boardAround  = script.Read("leaderboard: Around", boardReadLua("around"), readWindow)
	boardGet     = script.Read("leaderboard: Get", boardReadLua("get"), script.All(readEntry))
	boardGetMany = boardGet.Named("leaderboard: GetMany")
	boardCount   = script.Read("leaderboard: Count", boardReadLua("count"), (*script.Reply).Int)
	boardScan    = script.Read("leaderboard: All", boardReadLua("scan"), readBoardScan)
)

// Standings is a board in one day, week or month. See [Board.Current].
type Standings struct{ standings }

type standings struct {
	board  *Board
	period Period // "" for all time
	fixed  string // the period's text, unless it is the current one
	check  script.Arg
}

// Top returns the best n members, up to 1,000.
func (s standings) Top(ctx context.Context, n int) ([]Entry, error) {
	return s.page(ctx, boardTop, 0, n, script.Arg{}, script.Arg{})
}

// Page returns up to n members, after skipping the best offset.
func (s standings) Page(ctx context.Context, offset, n int) ([]Entry, error) {
	return s.page(ctx, boardPage, offset, n, script.Arg{}, script.Arg{})
}

// Range is Page among the members whose scores are from least to most. Either may
// be infinite.
func (s standings) Range(ctx context.Context, least, most float64, offset, n int) ([]Entry, error) {
	best, worst := bound("most", most), bound("least", least)
	if s.board.lowestFirst {
		best, worst = worst, best
	}
	if least > most {
		best = script.Invalid("least is %v, which is above most, %v", least, most)
	}
	return s.page(ctx, boardRange, offset, n, best, worst)
}

func bound(field string, score float64) script.Arg {
	if math.IsInf(score, 0) {
		score = math.Copysign(2*script.MaxExact, score)
	}
	return script.Float(field, score)
}

type pageKey struct {
	period             Period
	fixed, best, worst string
	offset, n          int
}

func sizeOfPage(_ pageKey, entries []Entry) int {
	size := 0
	for _, e := range entries {
		size += 48 + len(e.Member) + len(e.Data)
	}
	return size
}

func (s standings) page(ctx context.Context, op *script.Op[window], offset, n int, best, worst script.Arg) ([]Entry, error) {
	if err := script.Check(op.Name(), s.check, best, worst); err != nil {
		return nil, err
	}
	b := s.board
	entries, err := b.pages.Get(pageKey{s.period, s.fixed, best.Value(), worst.Value(), offset, n}, func() ([]Entry, time.Duration, error) {
		w, err := within(s, func(period script.Arg) (window, error) {
			return op.Do(ctx, b.slot, period, script.Range("offset", offset, 0, math.MaxInt32), script.Page("n", n), best, worst)
		})
		return w.ranked(b.ties), 0, err
	})
	if b.pages != nil {
		entries = slices.Clone(entries)
	}
	return entries, err
}

// Around returns member and up to each members on either side of it, best
// first, or redkit.ErrNotFound. each can be up to 500.
func (s standings) Around(ctx context.Context, member string, each int) ([]Entry, error) {
	w, err := within(s, func(period script.Arg) (window, error) {
		return boardAround.Do(ctx, s.board.slot, period, script.ID("member", member), script.Range("each", each, 0, script.MaxPage/2))
	})
	return w.ranked(s.board.ties), err
}

// Get returns the entry of member, or redkit.ErrNotFound.
func (s standings) Get(ctx context.Context, member string) (Entry, error) {
	entries, err := s.get(ctx, boardGet, script.Pack(script.ID("member", member)))
	if err != nil {
		return Entry{}, err
	}
	if len(entries) != 1 || entries[0].Rank == 0 {
		return Entry{}, fmt.Errorf("%s: %w: the member is not on the board", boardGet.Name(), redkit.ErrNotFound)
	}
	return entries[0], nil
}

// GetMany returns an entry for each of up to 1,000 members, in their order. One
// that is not on the board has a Rank of 0.
func (s standings) GetMany(ctx context.Context, members []string) ([]Entry, error) {
	return s.get(ctx, boardGetMany, boardMembers(members, func(member string) string { return member }))
}

func (s standings) get(ctx context.Context, op *script.Op[[]Entry], members script.Arg) ([]Entry, error) {
	return within(s, func(period script.Arg) ([]Entry, error) { return op.Do(ctx, s.board.slot, period, members) })
}

func boardMembers(members []string, form func(string) string) script.Arg {
	if len(members) > script.MaxPage {
		return script.Invalid("there are %d members; the limit is %d", len(members), script.MaxPage)
	}
	ids := make([]script.Arg, len(members))
	for i, member := range members {
		ids[i] = script.ID("a member", member).Map(form)
	}
	return script.Pack(ids...)
}

// Count returns the number of members.
func (s standings) Count(ctx context.Context) (int, error) {
	return within(s, func(period script.Arg) (int, error) { return boardCount.Do(ctx, s.board.slot, period) })
}

// All yields every member, in no set order, as for writing them to SQL. While
// others write, it misses none that stays on the board, and may yield one twice.
func (s standings) All(ctx context.Context) iter.Seq2[Entry, error] {
	return cursor.All(func(at string) ([]Entry, string, error) { return s.scan(ctx, at) })
}

type boardScanned[T any] struct {
	next  string // "" after the last page
	items []T
}

func readBoardCursor(r *script.Reply) string {
	if next := r.Text(); next != "0" {
		return next
	}
	return ""
}

func readBoardScan(r *script.Reply) boardScanned[Entry] {
	next, list := readBoardCursor(r), r.List()
	return boardScanned[Entry]{next, script.All(readEntry)(&list)}
}

func (s standings) scan(ctx context.Context, at string) ([]Entry, string, error) {
	page, err := within(s, func(period script.Arg) (boardScanned[Entry], error) {
		return boardScan.Do(ctx, s.board.slot, period, script.Raw(cmp.Or(at, "0")))
	})
	return page.items, page.next, err
}
