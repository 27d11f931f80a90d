package chatwall

import (
	"context"
	"fmt"
	"net/url"
	"time"

	"github.com/redkit/redkit/internal/instance"
	"github.com/redkit/redkit/internal/script"
)

var (
	post   = script.Write("chatwall: Post", script.Idempotency+writeLua("post"), readReceipt)
	move   = script.Write("chatwall: Move", writeLua("move"), (*script.Reply).None)
	recent = script.Read("chatwall: Recent", readLua("recent"), readSnapshot)

	fetchRest  = script.Read("chatwall: Recent", readLua("fetch"), readFetched)
	fetchFirst = fetchRest.Named("chatwall: Post")
)

const (
	fetchSize = 256 // posts asked of one call of fetch.lua
	minRecord = 32  // bytes, at the least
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

type snapshot struct {
	position Position
	records  string
	rest     []script.Arg // ids
}

func readSnapshot(r *script.Reply) snapshot {
	got := snapshot{position: Position(r.Text()), records: r.Text()}
	for r.More() {
		got.rest = append(got.rest, script.Raw(r.Text()))
	}
	return got
}

// Recent returns the last n posts of a wall, up to 1,000, oldest first, and the
// position from which [Store.Watch] yields every change to them.
//
// The posts and the position are chosen in one atomic step. Several hundred KiB
// of text take further steps, so as not to hold Redis up. A post that leaves the
// wall between those is left out, and Watch still reports that it left.
func (s *Store) Recent(ctx context.Context, wall string, n int) ([]Post, Position, error) {
	got, err := recent.Do(ctx, s.slot, keyPart("wall", wall), script.Page("n", n).Map(func(n string) string { return "-" + n }))
	if err != nil {
		return nil, "", err
	}
	posts, err := appendPosts(make([]Post, 0, min(n, len(got.records)/minRecord)), wall, got.records)
	if err != nil {
		return nil, "", fmt.Errorf("chatwall: Recent: %w", err)
	}
	if posts, err = s.fetch(ctx, fetchRest, posts, wall, got.rest); err != nil {
		return nil, "", err
	}
	return posts, got.position, nil
}

type fetched struct {
	ids     int
	records string
}

func readFetched(r *script.Reply) fetched { return fetched{r.Int(), r.Text()} }

// fetch adds to posts those among ids that are on the wall, in bounded steps.
func (s *Store) fetch(ctx context.Context, op *script.Op[fetched], posts []Post, wall string, ids []script.Arg) ([]Post, error) {
	for len(ids) > 0 {
		got, err := op.Do(ctx, s.slot, keyPart("wall", wall), script.Pack(ids[:min(len(ids), fetchSize)]...))
		if err != nil {
			return nil, err
		}
		if posts, err = appendPosts(posts, wall, got.records); err != nil {
			return nil, fmt.Errorf("chatwall: reading posts: %w", err)
		}
		ids = ids[min(got.ids, len(ids)):]
	}
	return posts, nil
}
