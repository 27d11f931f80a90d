package leaderboard

import (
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
	boardTop     = script.Read("leaderboard: Top", lua("page"), readWindow)
	boardPage    = boardTop.Named("leaderboard: Page")
	boardRange   = boardTop.Named("leaderboard: Range")
	boardAround  = script.Read("leaderboard: Around", lua("around"), readWindow)
	boardGet     = script.Read("leaderboard: Get", lua("get"), script.All(readEntry))
	boardGetMany = boardGet.Named("leaderboard: GetMany")
	boardCount   = script.Read("leaderboard: Count", lua("count"), (*script.Reply).Int)
	boardScan    = script.Read("leaderboard: All", lua("scan"), readBoardScan)
)

// A pageOp is the script that reads any page, and the commands that can read the first.
type pageOp struct {
	*script.Op[window]
	plain *script.Plain[plainReply[window]] // nil for a range of scores
}

// Standings is a board in one day, week or month. See [Board.Current].
type Standings struct{ standings }

type standings struct {
	board  *Board
	period Period // "" for all time
	check  script.Arg

	// Unless the period is the current one: the scripts' options for it, and its Unix start.
	fixed *script.Options
	start int64
}

// Top returns the best n members, up to 1,000.
func (s standings) Top(ctx context.Context, n int) ([]Entry, error) {
	return s.page(ctx, pageOp{boardTop, plainTop}, 0, n, script.Arg{}, script.Arg{})
}

// Page returns up to n members, after skipping the best offset.
func (s standings) Page(ctx context.Context, offset, n int) ([]Entry, error) {
	return s.page(ctx, pageOp{boardPage, plainPage}, offset, n, script.Arg{}, script.Arg{})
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
	return s.page(ctx, pageOp{Op: boardRange}, offset, n, best, worst)
}

func bound(field string, score float64) script.Arg {
	if math.IsInf(score, 0) {
		score = math.Copysign(2*script.MaxExact, score)
	}
	return script.Float(field, score)
}

type pageKey struct {
	period      Period
	fixed       bool
	start       int64
	best, worst string
	offset, n   int
}

func sizeOfPage(_ pageKey, entries []Entry) int {
	size := 0
	for _, e := range entries {
		size += 48 + len(e.Member) + len(e.Data)
	}
	return size
}

func (s standings) page(ctx context.Context, op pageOp, offset, n int, best, worst script.Arg) ([]Entry, error) {
	if err := script.Check(op.Name(), s.check, best, worst); err != nil {
		return nil, err
	}
	b := s.board
	key := pageKey{s.period, s.fixed != nil, s.start, best.Value(), worst.Value(), offset, n}
	entries, err := b.pages.Get(key, func() ([]Entry, time.Duration, error) {
		if op.plain != nil && offset == 0 && s.isOneSet() {
			w, err := b.top(ctx, op, n)
			return w.ranked(b.ties), 0, err
		}
		w, err := within(ctx, s, op.Op, script.Range("offset", offset, 0, math.MaxInt32), script.Page("n", n), best, worst)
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
	w, err := within(ctx, s, boardAround, script.ID("member", member), script.Range("each", each, 0, script.MaxPage/2))
	return w.ranked(s.board.ties), err
}

// Get returns the entry of member, or redkit.ErrNotFound.
func (s standings) Get(ctx context.Context, member string) (Entry, error) {
	entries, err := s.get(ctx, boardGet, []string{member})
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
	return s.get(ctx, boardGetMany, members)
}

func (s standings) get(ctx context.Context, op *script.Op[[]Entry], members []string) ([]Entry, error) {
	entries, err := within(ctx, s, op, idList("member", members, packed))
	for i := range entries {
		entries[i].Member = members[i]
	}
	return entries, err
}

// Count returns the number of members.
func (s standings) Count(ctx context.Context) (int, error) {
	if b := s.board; s.isOneSet() {
		n, answered, err := readPlainly(ctx, b, plainCount, script.NewCommand("ZCARD", b.key("scores")), script.NewCommand("EXISTS", b.key("rules")))
		if answered {
			return n, err
		}
	}
	return within(ctx, s, boardCount)
}

// All yields every member, in no set order, as for writing them to SQL. While
// others write, it misses none that stays on the board, and may yield one twice.
// It keeps to the period in which it starts.
func (s standings) All(ctx context.Context) iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		s := s
		cursor.All(func(at string) ([]Entry, string, error) {
			page, err := within(ctx, s, boardScan, script.Cursor(at))
			if s.period != "" && s.fixed == nil && page.next != "" {
				s = s.fixedAt(page.at)
			}
			return append(page.items, page.whole.ranked(s.board.ties)...), page.next, err
		})(yield)
	}
}

// boardScanned is a page of entries, or the whole of a small board.
type boardScanned struct {
	scanned[Entry]
	whole window
	at    time.Time
}

func readBoardScan(r *script.Reply) boardScanned {
	if r.IsList() {
		whole := r.List()
		return boardScanned{whole: readWindow(&whole)}
	}
	next, members, list := r.Cursor(), r.List(), r.List()
	entries := script.All(readEntry)(&list)
	for i := range entries {
		entries[i].Member = members.Text()
	}
	return boardScanned{scanned: scanned[Entry]{next, entries}, at: r.Clock()}
}
