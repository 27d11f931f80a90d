package leaderboard

import (
	"context"
	"iter"
	"time"

	"github.com/redkit/redkit"
	"github.com/redkit/redkit/internal/importer"
	"github.com/redkit/redkit/internal/script"
)

var (
	boardImport      = script.Write("leaderboard: Import", lua("import"), (*script.Reply).Text)
	boardImportVotes = script.Write("leaderboard: ImportVotes", lua("import_votes"), (*script.Reply).Text)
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
		switch {
		case v.Cast.IsZero():
			cast = script.Int(0)
		case v.Cast.Unix() < 0:
			cast = script.Invalid("Cast is before 1970")
		case !cast.Refused():
			// An imported vote is in no period's score, so its time is stored as one before them all.
			cast = script.Int(-v.Cast.UnixMicro())
		}
		return []script.Arg{id, boardBallots.key(b.slot, id), script.ID("Voter", v.Voter), value, cast, script.Bool(v.Counted)}
	})
}

// AllVotes yields every vote, as All does every member.
func (b *Board) AllVotes(ctx context.Context) iter.Seq2[Vote, error] {
	return allBallots(ctx, &boardBallots, b.slot, func(member string, one ballot) Vote {
		v := Vote{Member: member, Voter: one.voter, Value: int(one.value), Counted: true}
		if one.cast != 0 {
			v.Cast = time.UnixMicro(max(one.cast, -one.cast)).UTC()
		}
		return v
	})
}
