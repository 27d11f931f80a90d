package chatwall

import (
	"context"
	"net/url"
	"time"

	"github.com/redkit/redkit/internal/instance"
	"github.com/redkit/redkit/internal/script"
)

var (
	post       = script.Write("chatwall: Post", script.Idempotency+writeLua("post"), readReceipt)
	move       = script.Write("chatwall: Move", writeLua("move"), (*script.Reply).None)
	fetchFirst = fetchRest.Named("chatwall: Post")
)

// A Draft is a post to be made. Author and Body may hold any bytes, but may not
// be empty.
type Draft struct {
	Author string
	Body   string

	// IdempotencyKey makes the post safe to retry. A draft with the same key and
	// author, on the same wall within Options.IdempotencyWindow, adds nothing.
	IdempotencyKey string
}

// A Post is a message on a wall.
type Post struct {
	ID      int64 // unique in the store, and higher for later posts
	Wall    string
	Author  string
	Body    string
	Created time.Time
}

// readPost reads a record, as store.lua describes it, except for its wall.
func readPost(r *script.Reply) Post {
	p := Post{ID: r.Int64(), Created: r.Time()}
	_, _, _ = r.Text(), r.Text(), r.Text() // version, edited, wall
	author, err := url.PathUnescape(r.Text())
	if err != nil {
		r.Fail(err)
	}
	_ = r.Text() // metadata
	p.Author, p.Body = author, r.Text()
	return p
}

// appendPosts adds to posts those in the joined records of a wall.
func appendPosts(posts []Post, wall, records string) ([]Post, error) {
	r := script.Unpack(records)
	for r.More() {
		p := readPost(&r)
		p.Wall = wall
		posts = append(posts, p)
	}
	return posts, r.Err()
}

type receipt struct {
	id      int64 // negative for an earlier post
	created time.Time
}

func readReceipt(r *script.Reply) receipt { return receipt{r.Int64(), r.Time()} }

// Post adds a post to the end of a wall.
//
// For a repeated IdempotencyKey it returns the first post. If that has left the
// wall, its text is not shown: the result has its ID and time, and d's body.
func (s *Store) Post(ctx context.Context, wall string, d Draft) (Post, error) {
	on, author := keyPart("wall", wall), keyPart("Author", d.Author)
	once := script.Text("IdempotencyKey", d.IdempotencyKey, script.MaxID)
	if once.Value() != "" {
		once = script.Pack(on, author, once).Map(func(key string) string { return instance.AnyKey(key).Value() })
	}
	version, edited, metadata := script.Raw("1"), script.Raw(""), script.Raw("")
	record := script.Pack(version, edited, on, author, metadata, script.Filled("Body", d.Body, s.maxBody))
	got, err := post.Do(ctx, s.slot, on, author, once, random(), record)
	if err != nil {
		return Post{}, err
	}
	p := Post{ID: max(got.id, -got.id), Wall: wall, Author: d.Author, Body: d.Body, Created: got.created}
	if got.id > 0 {
		return p, nil
	}
	first, err := s.fetch(ctx, fetchFirst, nil, wall, []script.Arg{script.Int(p.ID)})
	if err != nil {
		return Post{}, err
	}
	if len(first) > 0 {
		p = first[0]
	}
	return p, nil
}

// Move takes a post from wall to toWall, where it keeps its id and so its place
// in time. It returns redkit.ErrNotFound unless the post is on wall, so only one
// of several racing moves succeeds. A move to the same wall changes nothing.
func (s *Store) Move(ctx context.Context, wall string, id int64, toWall string) error {
	_, err := move.Do(ctx, s.slot, keyPart("wall", wall), script.Int(id), keyPart("toWall", toWall), random())
	return err
}
