package leaderboard

import (
	"context"
	"iter"

	"github.com/redkit/redkit"
	"github.com/redkit/redkit/internal/cursor"
	"github.com/redkit/redkit/internal/importer"
	"github.com/redkit/redkit/internal/script"
	"github.com/redkit/redkit/keys"
)

var (
	ratingsImport    = script.Write("leaderboard: Import", ratingsLua("ratings_import"), (*script.Reply).Text)
	ratingsScanItems = script.Read("leaderboard: All", ratingsLua("ratings_scan"), ratingsReadPage(func(r *script.Reply) string {
		item, _ := r.Text(), r.Text()
		return item
	}))
	ratingsScanVoters = script.Read("leaderboard: All", ratingsLua("ratings_scan"), ratingsReadPage(func(r *script.Reply) ratingsVoter {
		return ratingsVoter{r.Text(), r.Int64()}
	}))
)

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
		return []script.Arg{id, id.Map(keys.Escape), script.ID("Voter", one.Voter), r.scale.rating(one.Value)}
	})
}

type ratingsVoter struct {
	id    string
	steps int64
}

type ratingsPage[T any] struct {
	next string
	rows []T
}

func ratingsReadPage[T any](row func(*script.Reply) T) func(*script.Reply) ratingsPage[T] {
	return func(r *script.Reply) ratingsPage[T] {
		next, rows := r.Text(), r.List()
		return ratingsPage[T]{next, script.All(row)(&rows)}
	}
}

// ratingsCursor is the next page of items, and the items whose voters are being read.
type ratingsCursor struct {
	next string
	open []ratingsOpenItem
}

type ratingsOpenItem struct{ item, next string }

// All yields every rating, in no order and in the form that Import takes. A
// rating that is there throughout is yielded, and may be more than once if
// ratings change meanwhile. An error is the last thing yielded.
func (r *Ratings) All(ctx context.Context) iter.Seq2[Rating, error] {
	return cursor.All(func(at *ratingsCursor) (ratings []Rating, _ *ratingsCursor, err error) {
		if at == nil {
			at = &ratingsCursor{}
		}
		if len(at.open) == 0 {
			items, err := ratingsScanItems.Do(ctx, r.slot, script.Raw("sums"), script.Raw(at.next))
			if err != nil {
				return nil, nil, err
			}
			at.next = items.next
			for _, item := range items.rows {
				at.open = append(at.open, ratingsOpenItem{item: item})
			}
		}
		if ratings, at.open, err = r.scanVoters(ctx, at.open); len(at.open) == 0 && at.next == "" {
			at = nil
		}
		return ratings, at, err
	})
}

// scanVoters reads a page of each item's ratings, and returns the items that have more.
func (r *Ratings) scanVoters(ctx context.Context, items []ratingsOpenItem) (ratings []Rating, more []ratingsOpenItem, err error) {
	var calls [][]script.Arg
	for _, open := range items {
		calls = append(calls, []script.Arg{script.Raw("ratings:" + keys.Escape(open.item)), script.Raw(open.next)})
	}
	pages, err := ratingsScanVoters.DoAll(ctx, r.slot, calls)
	for i, page := range pages {
		for _, voter := range page.Value.rows {
			ratings = append(ratings, Rating{items[i].item, voter.id, r.scale.value(voter.steps, 1)})
		}
		if page.Value.next != "" {
			more = append(more, ratingsOpenItem{items[i].item, page.Value.next})
		}
	}
	return ratings, more, err
}
