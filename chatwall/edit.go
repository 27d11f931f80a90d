package chatwall

import (
	"context"
	"math"

	"github.com/redkit/redkit/internal/script"
)

var edit = script.Write("chatwall: Edit", lua("edit"), func(r *script.Reply) Post {
	record := r.Record()
	return readPost(&record)
})

// A Change is an edit to be made. It needs a Body, a Meta, or both.
type Change struct {
	// Body replaces the post's body, unless it is empty.
	Body string

	// Meta replaces all the post's metadata, unless it is nil. An empty map removes it.
	Meta map[string]string

	// IfVersion, unless it is 0, is the Version that the post must still have.
	IfVersion int
}

// Edit changes a post, raises its Version by one, and returns it. The old text
// is not kept. It returns redkit.ErrNotFound unless the post is on wall, and
// redkit.ErrConflict if c.IfVersion is out of date.
func (s *Store) Edit(ctx context.Context, wall string, id int64, c Change) (Post, error) {
	if err := script.Check(edit.Name(), script.Require(c.Body != "" || c.Meta != nil, "the change has no Body and no Meta")); err != nil {
		return Post{}, err
	}
	body := script.Text("Body", c.Body, s.maxBody)
	if c.Body != "" {
		body = script.Pack(body)
	}
	p, err := edit.Do(ctx, s.slot, keyPart("wall", wall), script.Int(id), script.Range("IfVersion", c.IfVersion, 0, math.MaxInt),
		body, script.Bool(c.Meta != nil), metadata(c.Meta), random())
	if err != nil {
		return Post{}, err
	}
	p.Wall = wall
	return p, nil
}
