package chatwall

import (
	"context"

	"github.com/redkit/redkit/internal/script"
)

var (
	deletePost   = script.Write("chatwall: Delete", lua("delete"), (*script.Reply).None)
	deleteAuthor = script.Write("chatwall: DeleteByAuthor", lua("deleteauthor"), readDeletion)
	hideWall     = script.Write("chatwall: DeleteWall", lua("hide"), (*script.Reply).None)
	sweepTrash   = script.Write("chatwall: DeleteWall", lua("sweep"), (*script.Reply).Bool)
)

// Delete removes a post and its text from Redis. It returns redkit.ErrNotFound
// unless the post is on wall.
func (s *Store) Delete(ctx context.Context, wall string, id int64) error {
	_, err := deletePost.Do(ctx, s.slot, keyPart("wall", wall), script.Int(id), random())
	return err
}

// DeleteWall removes a wall with its posts, its log and its name. The first step empties
// the wall at once, however large it is, and sends its watchers a [Reset].
// Further short steps erase the text. Posts made meanwhile start a new wall of
// the same name, and stay. A wall that does not exist is no error.
//
// If it is cut short, the next DeleteWall of any wall finishes the erasing.
func (s *Store) DeleteWall(ctx context.Context, wall string) error {
	_, err := hideWall.Do(ctx, s.slot, keyPart("wall", wall), random())
	for more := true; more && err == nil; {
		more, err = sweepTrash.Do(ctx, s.slot)
	}
	return err
}

type deletion struct {
	posts int
	more  bool
}

func readDeletion(r *script.Reply) deletion { return deletion{r.Int(), r.Bool()} }

// DeleteByAuthor removes an author's posts from every wall, in short steps, and
// returns how many it removed, also with an error. Each gets a [Deleted] event.
// If it is cut short, call it again.
func (s *Store) DeleteByAuthor(ctx context.Context, author string) (int, error) {
	for total := 0; ; {
		got, err := deleteAuthor.Do(ctx, s.slot, keyPart("author", author), random())
		if total += got.posts; err != nil || !got.more {
			return total, err
		}
	}
}
