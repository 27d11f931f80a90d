package leaderboard

import (
	"context"
	"iter"

	"github.com/redkit/redkit"
	"github.com/redkit/redkit/internal/importer"
	"github.com/redkit/redkit/internal/script"
)

var ratingsImport = script.Write("leaderboard: Import", lua("ratings_import"), (*script.Reply).Text)

// A Rating is what one voter gave one item.
type Rating struct {
	Item, Voter string
	Value       float64
}

// Import adds ratings with their voters, so that nobody counts twice, as
// [redkit.ImportOptions] describes.
func (r *Ratings) Import(ctx context.Context, ratings iter.Seq2[Rating, error], o *redkit.ImportOptions) (redkit.ImportReport, error) {
	defer r.tops.Edited()
	return importer.Run(ctx, ratingsImport, r.slot, ratings, o, func(one Rating) []script.Arg {
		id := script.ID("Item", one.Item)
		return []script.Arg{id, ratingsBallots.key(r.slot, id), script.ID("Voter", one.Voter), r.scale.rating(one.Value)}
	})
}

// All yields every rating, in no order and in the form that Import takes. A
// rating that is there throughout is yielded, and may be more than once if
// ratings change meanwhile. An error is the last thing yielded.
func (r *Ratings) All(ctx context.Context) iter.Seq2[Rating, error] {
	return allBallots(ctx, &ratingsBallots, r.slot, func(item string, one ballot) Rating {
		return Rating{item, one.voter, r.scale.value(one.value, 1)}
	})
}
