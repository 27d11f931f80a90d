package chatwall

import (
	"context"
	"maps"
	"strconv"
	"time"

	"github.com/redkit/redkit/internal/instance"
	"github.com/redkit/redkit/internal/script"
)

const (
	maxMeta  = 8 << 10
	mapSize  = 320 // bytes that a small map takes, roughly
	pairSize = 48  // and each entry beside its text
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

	// Meta is optional, and takes up to 8 KiB of keys and values.
	Meta map[string]string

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
	Meta    map[string]string // the caller's own; nil if there is none
	Created time.Time
	Edited  time.Time // zero until the first edit
	Version int       // 1, and one more for each edit
}

// readPost reads a record, as store.lua describes it, except for its wall.
func readPost(r *script.Reply) Post {
	p := Post{ID: r.Int64(), Created: r.Time(), Version: r.Int()}
	if edited := r.Text(); edited != "" {
		micros, err := strconv.ParseInt(edited, 10, 64)
		if err != nil {
			r.Fail(err)
		}
		p.Edited = time.UnixMicro(micros).UTC()
	}
	_ = r.Text() // wall
	p.Author, p.Meta, p.Body = readKeyPart(r), r.Pairs(), r.Text()
	return p
}

func metadata(meta map[string]string) script.Arg { return script.Pairs("Meta", meta, maxMeta) }

// size is roughly the bytes that a post's text and metadata take in memory.
func (p Post) size() int {
	size := len(p.Author) + len(p.Body)
	if p.Meta != nil {
		size += mapSize
	}
	for key, value := range p.Meta {
		size += pairSize + len(key) + len(value)
	}
	return size
}

// ownMeta gives each post a map of its own, which a caller may change.
func ownMeta(posts []Post) []Post {
	for i := range posts {
		if posts[i].Meta != nil {
			posts[i].Meta = maps.Clone(posts[i].Meta)
		}
	}
	return posts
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

// receiptNames returns the names under which an idempotency key may be remembered,
// with a space between. New ones go under the first, which is a hash, so that it
// shows no wall or author after those are deleted.
func receiptNames(key string) string {
	hashed, readable := instance.Hashed(key), instance.AnyKey(key).Value()
	if readable == hashed {
		return hashed
	}
	return hashed + " " + readable
}

type receipt struct {
	id      int64 // negative for an earlier post
	created time.Time
}

func readReceipt(r *script.Reply) receipt { return receipt{r.Int64(), r.Time()} }

// Post adds a post to the end of a wall.
//
// For a repeated IdempotencyKey it returns the first post, or redkit.ErrNotFound
// once that is deleted. If it has moved to another wall, its text is not shown:
// the result has its ID and time, and d's text.
func (s *Store) Post(ctx context.Context, wall string, d Draft) (Post, error) {
	on, author := keyPart("wall", wall), keyPart("Author", d.Author)
	once := script.Text("IdempotencyKey", d.IdempotencyKey, script.MaxID)
	if once.Value() != "" {
		once = script.Pack(on, author, once).Map(receiptNames)
	}
	version, edited := script.Raw("1"), script.Raw("")
	record := script.Pack(version, edited, on, author, metadata(d.Meta), script.Filled("Body", d.Body, s.maxBody))
	got, err := post.Do(ctx, s.slot, on, author, once, random(), record)
	if err != nil {
		return Post{}, err
	}
	p := Post{ID: max(got.id, -got.id), Wall: wall, Author: d.Author, Body: d.Body, Created: got.created, Version: 1}
	if len(d.Meta) > 0 {
		p.Meta = maps.Clone(d.Meta)
	}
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
