package leaderboard

import (
	"cmp"
	"context"
	"iter"
	"time"

	"github.com/redkit/redkit"
	"github.com/redkit/redkit/internal/cursor"
	"github.com/redkit/redkit/internal/importer"
	"github.com/redkit/redkit/internal/script"
	"github.com/redkit/redkit/keys"
)

var (
	boardImport      = script.Write("leaderboard: Import", boardWriteLua("import"), (*script.Reply).Text)
	boardImportVotes = script.Write("leaderboard: ImportVotes", boardWriteLua("import_votes"), (*script.Reply).Text)
	boardVoters      = script.Read("leaderboard: AllVotes", boardReadLua("voters"), readVoters)
)

// Import adds members with their scores and data to the all-time standings, as
// [redkit.ImportOptions] describes. Rank is ignored; under [FirstWins], ties are in
// the order of the input. Import the voters too, with [Board.ImportVotes].
func (b *Board) Import(ctx context.Context, entries iter.Seq2[Entry, error], o *redkit.ImportOptions) (redkit.ImportReport, error) {
	defer b.pages.Edited()
	return importer.Run(ctx, boardImport, b.slot, entries, o, func(e Entry) []script.Arg {
		return []script.Arg{script.ID("Member", e.Member), boardScore("Score", e.Score), script.Text("Data", e.Data, script.MaxID)}
	})
}

// A Vote is one voter's vote on a member.
type Vote struct {
	Member, Voter string
	Value         int       // 1 or -1
	Cast          time.Time // optional, and from 1970 on

	// Counted says that the member's score has this vote in it already, as when the
	// scores were imported first. Otherwise importing the vote moves the score.
	Counted bool
}

// ImportVotes adds votes, so that nobody gets to vote again, as
// [redkit.ImportOptions] describes. They count in no period.
func (b *Board) ImportVotes(ctx context.Context, votes iter.Seq2[Vote, error], o *redkit.ImportOptions) (redkit.ImportReport, error) {
	defer b.pages.Edited()
	return importer.Run(ctx, boardImportVotes, b.slot, votes, o, func(v Vote) []script.Arg {
		id, value, cast := script.ID("Member", v.Member), script.Int(v.Value), script.Time("Cast", v.Cast)
		if v.Value != 1 && v.Value != -1 {
			value = script.Invalid("Value is %d; it must be 1 or -1", v.Value)
		}
		if v.Cast.IsZero() {
			cast = script.Int(0)
		} else if v.Cast.Unix() < 0 {
			cast = script.Invalid("Cast is before 1970")
		}
		return []script.Arg{id, id.Map(keys.Escape), script.ID("Voter", v.Voter), value, cast, script.Bool(v.Counted)}
	})
}

func readVoters(r *script.Reply) boardScanned[Vote] {
	return boardScanned[Vote]{readBoardCursor(r), script.All(func(r *script.Reply) Vote {
		v := Vote{Voter: r.Text(), Value: r.Int(), Counted: true}
		if cast := r.Int64(); cast != 0 {
			v.Cast = time.UnixMicro(max(cast, -cast)).UTC()
		}
		return v
	})(r)}
}

// A ballotBox is a member whose votes are being read.
type ballotBox struct{ member, cursor string }

// AllVotes yields every vote, as All does every member.
func (b *Board) AllVotes(ctx context.Context) iter.Seq2[Vote, error] {
	return func(yield func(Vote, error) bool) {
		var open []ballotBox
		var members string // the cursor among them
		cursor.All(func(bool) (votes []Vote, more bool, err error) {
			if len(open) == 0 {
				var entries []Entry
				if entries, members, err = b.scan(ctx, members); err != nil {
					return nil, false, err
				}
				for _, e := range entries {
					open = append(open, ballotBox{member: e.Member})
				}
			}
			votes, open, err = b.readBoxes(ctx, open)
			return votes, len(open) > 0 || members != "", err
		})(yield)
	}
}

// readBoxes reads a page from each box, and returns those that have more.
func (b *Board) readBoxes(ctx context.Context, boxes []ballotBox) (votes []Vote, open []ballotBox, err error) {
	calls := make([][]script.Arg, len(boxes))
	for i, box := range boxes {
		calls[i] = []script.Arg{script.Raw(keys.Escape(box.member)), script.Raw(cmp.Or(box.cursor, "0"))}
	}
	pages, err := boardVoters.DoAll(ctx, b.slot, calls)
	for i, page := range pages {
		for _, v := range page.Value.items {
			v.Member = boxes[i].member
			votes = append(votes, v)
		}
		if page.Value.next != "" {
			open = append(open, ballotBox{boxes[i].member, page.Value.next})
		}
	}
	return votes, open, err
}
