package chatwall

import (
	"context"
	"fmt"
	"iter"
	"math"

	"github.com/redkit/redkit"
	"github.com/redkit/redkit/internal/cursor"
	"github.com/redkit/redkit/internal/script"
)

const wallsPerPage = 200

var (
	getPost     = fetchRest.Named("chatwall: Get")
	postsAfter  = script.Read("chatwall: After", readLua("range"), readExcerpt)
	postsBefore = postsAfter.Named("chatwall: Before")
	countPosts  = script.Read("chatwall: Count", script.Files(files)("store", "count"), (*script.Reply).Int)
	listWalls   = script.Read("chatwall: Walls", script.Files(files)("walls"), script.All(readKeyPart))
)

// Get returns a post, or redkit.ErrNotFound unless it is on wall.
func (s *Store) Get(ctx context.Context, wall string, id int64) (Post, error) {
	posts, err := s.fetch(ctx, getPost, nil, wall, []script.Arg{script.Int(id)})
	if err != nil {
		return Post{}, err
	}
	if len(posts) == 0 {
		return Post{}, fmt.Errorf("%s: %w: post %d is not on the wall", getPost.Name(), redkit.ErrNotFound, id)
	}
	return posts[0], nil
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
	got, err := op.Do(ctx, s.slot, keyPart("wall", wall), id, script.Page("n", n), script.Bool(op == postsBefore))
	if err != nil {
		return nil, err
	}
	posts, err := appendPosts([]Post{}, wall, got.records)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", op.Name(), err)
	}
	return s.fetch(ctx, fetchRest.Named(op.Name()), posts, wall, got.rest)
}

// Count returns the number of posts on a wall.
func (s *Store) Count(ctx context.Context, wall string) (int, error) {
	return countPosts.Do(ctx, s.slot, keyPart("wall", wall))
}

// Walls yields the name of each wall once. A wall is listed from its first post
// until [Store.DeleteWall], even while it is empty. An error is the last thing
// yielded.
func (s *Store) Walls(ctx context.Context) iter.Seq2[string, error] {
	return cursor.All(func(after string) ([]string, string, error) {
		walls, err := listWalls.Do(ctx, s.slot, script.Raw(after), script.Int(wallsPerPage))
		if len(walls) < wallsPerPage {
			return walls, "", err
		}
		return walls, keyPart("wall", walls[len(walls)-1]).Value(), nil
	})
}
