package chatwall

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"math"
	"strconv"

	"github.com/redkit/redkit"
	"github.com/redkit/redkit/internal/cursor"
	"github.com/redkit/redkit/internal/script"
	"github.com/redkit/redkit/keys"
)

const wallsPerPage = 200

var (
	getPost     = script.Commands("chatwall: Get", readLookup)
	fetchOne    = fetchRest.Named("chatwall: Get")
	postsAfter  = script.Read("chatwall: After", lua("range"), readExcerpt)
	postsBefore = postsAfter.Named("chatwall: Before")
	countPosts  = script.Commands("chatwall: Count", (*script.Reply).Int)
	listWalls   = script.Commands("chatwall: Walls", func(r *script.Reply) []string {
		names := r.List()
		return script.All(readKeyPart)(&names)
	})
)

// A lookup is whether a post was on a wall, and then what its record held.
type lookup struct {
	wasOnWall bool
	post      Post
	wall      string // escaped, or "" if there was no record
}

func readLookup(r *script.Reply) lookup {
	if r.Nil() {
		return lookup{}
	}
	_ = r.Float() // the score
	if !r.Nil() {
		if record := r.Record(); record.More() {
			p, wall := readRecord(&record)
			return lookup{true, p, wall}
		}
	}
	return lookup{wasOnWall: true}
}

// Get returns a post, or redkit.ErrNotFound unless it is on wall.
func (s *Store) Get(ctx context.Context, wall string, id int64) (Post, error) {
	on, member := keyPart("wall", wall), script.Int(id)
	if err := script.Check(fetchOne.Name(), on); err != nil {
		return Post{}, err
	}
	// The wall is read first. A record that still names it is then either current,
	// or as it stood when the wall was deleted, during this call.
	got, err := getPost.Do(ctx, s.slot,
		script.NewCommand("ZSCORE", s.key("wall:", on).Value(), member.Value()),
		script.NewCommand("HGET", s.slot.Prefix()+"posts", member.Value()))
	if err != nil {
		return Post{}, err
	}
	if got.wall == on.Value() {
		got.post.Wall = wall
		return got.post, nil
	}
	if got.wasOnWall {
		// A write came between the commands, or the record is a large one. Those are
		// left to the script, whose budget keeps many from holding up other calls.
		posts, err := s.fetch(ctx, fetchOne, nil, wall, []script.Arg{member})
		if err != nil {
			return Post{}, err
		}
		if len(posts) > 0 {
			return posts[0], nil
		}
	}
	return Post{}, fmt.Errorf("%s: %w: post %d is not on the wall", fetchOne.Name(), redkit.ErrNotFound, id)
}

// After returns the first n posts with ids above id, up to 1,000, oldest first.
// Start from 0, and pass the last ID of each page to get the next. Only an empty
// page means the end. No post with that id need exist, so pages neither repeat
// nor skip while others write.
//
// Edited and moved posts keep their ids. To hear of those, use [Store.Watch].
func (s *Store) After(ctx context.Context, wall string, id int64, n int) ([]Post, error) {
	return s.beside(ctx, postsAfter, wall, script.Range("id", id, 0, math.MaxInt64), n)
}

// Before returns the last n posts with ids below id, up to 1,000, oldest first.
// To scroll back, pass the first ID from [Store.Recent], and then of each page,
// until one is empty.
func (s *Store) Before(ctx context.Context, wall string, id int64, n int) ([]Post, error) {
	return s.beside(ctx, postsBefore, wall, script.Range("id", id, 1, math.MaxInt64), n)
}

func (s *Store) beside(ctx context.Context, op *script.Op[excerpt], wall string, id script.Arg, n int) ([]Post, error) {
	got, err := op.Do(ctx, s.slot, s.key("wall:", keyPart("wall", wall)), id.Map(exclusive), script.Page("n", n), script.Bool(op == postsBefore))
	if err != nil {
		return nil, err
	}
	posts, err := appendPosts([]Post{}, wall, got.records)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", op.Name(), err)
	}
	return s.fetch(ctx, fetchRest.Named(op.Name()), posts, wall, got.rest)
}

// exclusive is the bound of a range that leaves out a score or a member.
func exclusive(bound string) string { return "(" + bound }

// Count returns the number of posts on a wall.
func (s *Store) Count(ctx context.Context, wall string) (int, error) {
	key := s.key("wall:", keyPart("wall", wall))
	if err := script.Check("chatwall: Count", key); err != nil {
		return 0, err
	}
	return countPosts.Do(ctx, s.slot, script.NewCommand("ZCARD", key.Value()))
}

// Walls yields the name of each wall once. A wall is listed from its first post
// until [Store.DeleteWall], even while it is empty. An error is the last thing
// yielded.
func (s *Store) Walls(ctx context.Context) iter.Seq2[string, error] {
	return cursor.All(func(from string) ([]string, string, error) {
		walls, err := listWalls.Do(ctx, s.slot,
			script.NewCommand("ZRANGEBYLEX", s.slot.Prefix()+"walls", cmp.Or(from, "-"), "+", "LIMIT", "0", strconv.Itoa(wallsPerPage)))
		if len(walls) < wallsPerPage {
			return walls, "", err
		}
		return walls, exclusive(keys.Escape(walls[len(walls)-1])), nil
	})
}
