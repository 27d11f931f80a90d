// Command documents stores JSON documents that refer to each other, and follows their changes.
package main

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/redkit/redkit/examples/demo"
	"github.com/redkit/redkit/keys"
)

var (
	errNotFound = errors.New("not found")
	errMissed   = errors.New("changes were missed: take a new cursor and read the documents again")
)

type store struct {
	rdb   redis.UniversalClient
	space keys.Space
}

// key has the collection as its hash tag, so a document and its change are one step.
func (s store) key(collection string, parts ...string) string {
	return s.space.Tagged(collection).Key(parts...)
}

// KEYS: this write's receipt, the document, the changes. ARGV: id, and JSON or nothing.
// The receipt keeps a write that go-redis re-sends from undoing a later one.
// Each change names the one before, so that a subscriber can tell a gap.
var putScript = redis.NewScript(`
if not redis.call('SET', KEYS[1], '1', 'NX', 'EX', 300) then
	return 0
end
if ARGV[2] == '' then
	redis.call('DEL', KEYS[2])
else
	redis.call('SET', KEYS[2], ARGV[2])
end
local last = redis.call('XREVRANGE', KEYS[3], '+', '-', 'COUNT', 1)[1]
redis.call('XADD', KEYS[3], 'MAXLEN', '~', 10000, '*', 'id', ARGV[1], 'after', last and last[1] or '0-0')
return 1`)

// put stores a document. In it, {"$ref": "/people/ann"} is a reference.
func (s store) put(ctx context.Context, collection, id, doc string) error {
	if !json.Valid([]byte(doc)) {
		return fmt.Errorf("document %q of %q is not JSON", id, collection)
	}
	return s.write(ctx, collection, id, doc)
}

func (s store) remove(ctx context.Context, collection, id string) error {
	return s.write(ctx, collection, id, "")
}

func (s store) write(ctx context.Context, collection, id, doc string) error {
	names := []string{s.key(collection, "receipt", rand.Text()), s.key(collection, "doc", id), s.key(collection, "changes")}
	return putScript.Run(ctx, s.rdb, names, id, doc).Err()
}

// get returns the JSON at /collection/id/field/..., where each part is escaped as
// by url.PathEscape. References are followed here and not in a script, as
// they lead to other slots.
func (s store) get(ctx context.Context, path string) (json.RawMessage, error) {
	next := path
	for range 32 {
		parts := strings.Split(strings.Trim(next, "/"), "/")
		if len(parts) < 2 {
			return nil, fmt.Errorf("path %q does not start with /collection/id", next)
		}
		names := make([]string, len(parts))
		for i, part := range parts {
			var err error
			if names[i], err = url.PathUnescape(part); err != nil {
				return nil, fmt.Errorf("path %q: %w", next, err)
			}
		}
		value, err := s.rdb.Get(ctx, s.key(names[0], "doc", names[1])).Bytes()
		if err != nil && !errors.Is(err, redis.Nil) {
			return nil, err
		}
		var ref string
		i := 2
		for ; json.Unmarshal(child(value, "$ref"), &ref) != nil && i < len(names); i++ {
			value = child(value, names[i])
		}
		if len(value) == 0 {
			return nil, fmt.Errorf("%s: %w", next, errNotFound)
		}
		if ref == "" {
			if i < len(names) {
				return nil, fmt.Errorf("%s has an empty reference: %w", next, errNotFound)
			}
			return value, nil
		}
		next = strings.TrimRight(ref, "/") + "/" + strings.Join(parts[i:], "/")
	}
	return nil, fmt.Errorf("%s: too many references, or a loop", path)
}

// child returns a field of an object or an element of an array, or nil.
func child(value json.RawMessage, name string) json.RawMessage {
	var object map[string]json.RawMessage
	if json.Unmarshal(value, &object) == nil {
		return object[name]
	}
	var array []json.RawMessage
	if i, err := strconv.Atoi(name); err == nil && json.Unmarshal(value, &array) == nil && i >= 0 && i < len(array) {
		return array[i]
	}
	return nil
}

// cursor returns the place of the latest change. Take it before reading documents.
func (s store) cursor(ctx context.Context, collection string) (string, error) {
	last, err := s.rdb.XRevRangeN(ctx, s.key(collection, "changes"), "+", "-", 1).Result()
	if len(last) == 0 {
		return "0-0", err
	}
	return last[0].ID, nil
}

// subscribe calls changed for each write after cursor, in order, until it returns
// false, ctx ends or Redis fails. The last cursor that it got resumes from there.
func (s store) subscribe(ctx context.Context, collection, cursor string, changed func(id, cursor string) bool) error {
	for ctx.Err() == nil {
		// The wait is short, as go-redis does not interrupt a read when ctx ends.
		args := &redis.XReadArgs{Streams: []string{s.key(collection, "changes"), cursor}, Count: 100, Block: time.Second}
		streams, err := s.rdb.XRead(ctx, args).Result()
		if errors.Is(err, redis.Nil) {
			continue
		} else if err != nil {
			return err
		}
		for _, change := range streams[0].Messages {
			if change.Values["after"] != cursor {
				return errMissed
			}
			if cursor = change.ID; !changed(fmt.Sprint(change.Values["id"]), cursor) {
				return nil
			}
		}
	}
	return ctx.Err()
}

func main() { demo.Run(run) }

func run(ctx context.Context, rdb redis.UniversalClient) error {
	s := store{rdb, keys.New("example-documents")}
	cursor, err := s.cursor(ctx, "people")
	if err != nil {
		return err
	}
	if err := errors.Join(
		s.put(ctx, "posts", "1", `{"title": "Hello", "author": {"$ref": "/people/ann"}}`),
		s.put(ctx, "people", "ann", `{"name": "Ann", "friends": [{"$ref": "/people/bob"}]}`),
		s.put(ctx, "people", "bob", `{"name": "Bob"}`),
		s.remove(ctx, "people", "cy"),
	); err != nil {
		return err
	}
	for _, path := range []string{"/posts/1/title", "/posts/1/author/name", "/posts/1/author/friends/0"} {
		value, err := s.get(ctx, path)
		if err != nil {
			return err
		}
		fmt.Printf("%s is %s\n", path, value)
	}
	if err := s.subscribe(ctx, "people", cursor, func(id, _ string) bool {
		fmt.Println("changed:", id)
		return id != "cy"
	}); err != nil {
		return err
	}
	_, err = keys.Purge(ctx, rdb, s.space, nil) // so that the next run starts afresh
	return err
}
