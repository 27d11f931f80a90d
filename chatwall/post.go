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
	post       = script.Write("chatwall: Post", lua("post"), readReceipt)
	postInFull = script.Write("chatwall: Post", lua("postfull"), readReceipt)
	move       = script.Write("chatwall: Move", lua("move"), (*script.Reply).None)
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

// readPost reads a record, except for its wall.
func readPost(r *script.Reply) Post {
	p, _ := readRecord(r)
	return p
}

// readRecord reads a record, as lua/lib/record.lua describes it. The wall stays escaped.
func readRecord(r *script.Reply) (p Post, wall string) {
	p = Post{ID: r.Int64(), Created: r.Time(), Version: r.Int()}
	if edited := r.Text(); edited != "" {
		micros, err := strconv.ParseInt(edited, 10, 64)
		if err != nil {
			r.Fail(err)
		}
		p.Edited = time.UnixMicro(micros).UTC()
	}
	wall = r.Text()
	p.Author, p.Meta, p.Body = readKeyPart(r), r.Pairs(), r.Text()
	return p, wall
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

// receiptKeys returns the keys under which an idempotency key may be remembered. New
// ones go under the hashed key, which shows no wall or author after those are deleted.
// The readable key is empty if it is the same.
func (s *Store) receiptKeys(wall, author, key script.Arg) (hashed, readable script.Arg) {
	if key.Value() == "" {
		return key, script.Arg{}
	}
	scoped := script.Pack(wall, author, key)
	hashed = s.key("once:", scoped.Map(instance.Hashed))
	if readable = s.key("once:", instance.AnyKey(scoped.Value())); readable.Value() == hashed.Value() {
		return hashed, script.Arg{}
	}
	return hashed, readable
}

// A receipt is the reply to a post.
type receipt struct {
	id      int64
	created time.Time
	repeat  bool // the post is an earlier one
}

func readReceipt(r *script.Reply) receipt {
	id := r.Int64()
	if r.More() {
		return receipt{id, r.Time(), true}
	}
	return receipt{id, r.Clock(), false}
}

// add stores a draft, with the smaller script if that will do.
func (s *Store) add(ctx context.Context, wall string, d Draft) (receipt, error) {
	on, author := keyPart("wall", wall), keyPart("Author", d.Author)
	version, edited := script.Raw("1"), script.Raw("")
	record := script.Pack(version, edited, on, author, metadata(d.Meta), script.Filled("Body", d.Body, s.maxBody))
	if d.IdempotencyKey == "" && !s.capped {
		return post.Do(ctx, s.slot, on, author, random(), record)
	}
	hashed, readable := s.receiptKeys(on, author, script.Text("IdempotencyKey", d.IdempotencyKey, script.MaxID))
	return postInFull.Do(ctx, s.slot, on, author, random(), record, hashed, readable, s.idempotencyWindow)
}

// Post adds a post to the end of a wall.
//
// For a repeated IdempotencyKey it returns the first post, or redkit.ErrNotFound
// once that is deleted. If it has moved to another wall, its text is not shown:
// the result has its ID and time, and d's text.
func (s *Store) Post(ctx context.Context, wall string, d Draft) (Post, error) {
	got, err := s.add(ctx, wall, d)
	if err != nil {
		return Post{}, err
	}
	p := Post{ID: got.id, Wall: wall, Author: d.Author, Body: d.Body, Created: got.created, Version: 1}
	if len(d.Meta) > 0 {
		p.Meta = maps.Clone(d.Meta)
	}
	if !got.repeat {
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
