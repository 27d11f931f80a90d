package topstory

import (
	"context"
	"iter"

	"github.com/redkit/redkit"
	"github.com/redkit/redkit/internal/importer"
	"github.com/redkit/redkit/internal/script"
)

var (
	importStory = script.Write("topstory: Import", lua("import"), (*script.Reply).Text)
	reserveIDs  = script.Write("topstory: ReserveIDs", lua("reserve"), (*script.Reply).None)
)

// Import stores stories with their own ids, as [redkit.ImportOptions] describes.
// Each needs an ID from 1 to 2^52, a Headline and a Date. New stories continue
// above the highest id.
//
// An id that holds a different story is a conflict, and so is a story too old
// for retention. A story that was deleted is added again. On a live site, call
// [Feed.ReserveIDs] first.
func (f *Feed) Import(ctx context.Context, stories iter.Seq2[Story, error], o *redkit.ImportOptions) (redkit.ImportReport, error) {
	defer f.edited()
	return importer.Run(ctx, importStory, f.slot, stories, o, func(s Story) []script.Arg {
		date := script.Time("Date", s.Date)
		if s.Date.IsZero() {
			date = script.Invalid("Date is not set")
		}
		return []script.Arg{
			script.Range("ID", s.ID, 1, script.MaxGivenID).Map(padded), date,
			headlineArg(s.Headline), urlArg(s.URL), f.descriptionArg(s.Description), detailsArg(s.Edited, s.Meta),
		}
	})
}

// ReserveIDs makes Add give ids above upTo, which leaves the rest for
// [Feed.Import]. Call it before the site adds its first story. It never lowers
// the counter, so it is safe to call at every start.
func (f *Feed) ReserveIDs(ctx context.Context, upTo int64) error {
	_, err := reserveIDs.Do(ctx, f.slot, script.Range("upTo", upTo, 0, script.MaxGivenID))
	return err
}
