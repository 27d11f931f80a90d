package chatwall

import (
	"cmp"
	"context"
	"iter"
	"math"

	"github.com/redkit/redkit"
	"github.com/redkit/redkit/internal/importer"
	"github.com/redkit/redkit/internal/script"
)

var (
	importPost = script.Write("chatwall: Import", lua("import"), (*script.Reply).Text)
	reserveIDs = script.Write("chatwall: ReserveIDs", lua("reserve"), (*script.Reply).None)
)

// Import stores posts with their own ids and times, as [redkit.ImportOptions]
// describes. Each needs an ID from 1 to 2^52, a Wall, an Author, a Body and a
// Created time, which is kept to the microsecond. A Version of 0 means 1. Walls
// are in the order of ids, and new posts continue above the highest.
//
// An id that holds a different post is a conflict, and so is a post too old for
// a wall that is at Options.MaxPosts. A post that was deleted is added again.
// Watchers get [Posted] for a post at the end of its wall, and [MovedIn] for any
// other. On a live site, call [Store.ReserveIDs] first.
func (s *Store) Import(ctx context.Context, posts iter.Seq2[Post, error], o *redkit.ImportOptions) (redkit.ImportReport, error) {
	return importer.Run(ctx, importPost, s.slot, posts, o, func(p Post) []script.Arg {
		id, wall, author := script.Range("ID", p.ID, 1, script.MaxGivenID), keyPart("Wall", p.Wall), keyPart("Author", p.Author)
		created := script.Time("Created", p.Created)
		if p.Created.IsZero() {
			created = script.Invalid("Created is not set")
		}
		record := script.Pack(id, created, script.Range("Version", cmp.Or(p.Version, 1), 1, math.MaxInt32), script.Time("Edited", p.Edited),
			wall, author, metadata(p.Meta), script.Filled("Body", p.Body, s.maxBody))
		return []script.Arg{id, wall, author, record, random()}
	})
}

// ReserveIDs makes every later post get an id above upTo, which leaves the ids
// up to it for [Store.Import]. Call it before the site takes its first post:
// posts that exist keep their ids. It never lowers the counter, so it is safe to
// call at every start.
func (s *Store) ReserveIDs(ctx context.Context, upTo int64) error {
	_, err := reserveIDs.Do(ctx, s.slot, script.Range("upTo", upTo, 0, script.MaxGivenID))
	return err
}
