package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/redis/go-redis/v9"
)

// widePage is the length of a page, and of a list of keys.
const widePage = 10

// A turn is the context of one call, with the item that the case picked for it.
type turn struct {
	context.Context
	i         int
	key, user string
}

func itemKey(i int) string { return "item-" + strconv.Itoa(i) }

// A wideData is a case on its servers.
type wideData struct {
	wideCase
	rdb   redis.UniversalClient
	nodes []*redis.Client
	body  string
	made  atomic.Int64
	err   error // from a pattern's constructors
}

func newWideData(c wideCase, rdb *redis.Client) *wideData {
	c.callers, c.items = cmp.Or(c.callers, 64), cmp.Or(c.items, wideItems)
	if c.pick == nil {
		c.pick = rand.IntN
	}
	return &wideData{wideCase: c, rdb: rdb, nodes: []*redis.Client{rdb}, body: strings.Repeat("x", cmp.Or(c.bytes, 128))}
}

func (d *wideData) reset(ctx context.Context, fill func(context.Context) error) error {
	for _, node := range d.nodes {
		if err := node.FlushAll(ctx).Err(); err != nil {
			return err
		}
	}
	return fill(ctx)
}

// fresh returns a key that no item has.
func (d *wideData) fresh() string { return itemKey(d.items + int(d.made.Add(1))) }

// page returns a page of distinct keys, each with a prefix.
func (d *wideData) page(x *turn, prefix string) []string {
	keys := make([]string, widePage)
	for j := range keys {
		keys[j] = prefix + itemKey((x.i+j)%d.items)
	}
	return keys
}

// stock stores the plain code's items.
func (d *wideData) stock(ctx context.Context, put func(p redis.Pipeliner, i int)) error {
	p := d.rdb.Pipeline()
	for i := range d.items {
		if put(p, i); p.Len() >= 1000 || i == d.items-1 {
			if _, err := p.Exec(ctx); err != nil {
				return err
			}
		}
	}
	return nil
}

// each calls do for every item, for the patterns that have no Import.
func (d *wideData) each(ctx context.Context, do func(*turn) error) error {
	for i := range d.items {
		if err := do(&turn{ctx, i, itemKey(i), names[i]}); err != nil {
			return err
		}
	}
	return nil
}

func (d *wideData) tx(ctx context.Context, queue func(redis.Pipeliner)) error {
	return errOf(d.rdb.TxPipelined(ctx, func(p redis.Pipeliner) error { queue(p); return nil }))
}

// wideRecords reads JSON values from a hash, by the ids that a command returned.
func wideRecords[T any](ctx context.Context, rdb redis.Cmdable, hash string, ids *redis.StringSliceCmd) ([]T, error) {
	if err := nonEmpty(ids.Result()); err != nil {
		return nil, err
	}
	return fromJSONs[T](rdb.HMGet(ctx, hash, ids.Val()...))
}

func fromJSONs[T any](reply *redis.SliceCmd) ([]T, error) {
	all, err := make([]T, len(reply.Val())), reply.Err()
	for i, value := range reply.Val() {
		text, _ := value.(string)
		err = errors.Join(err, json.Unmarshal([]byte(text), &all[i]))
	}
	return all, err
}

func fromJSON[T any](reply *redis.StringCmd) (v T, err error) {
	data, err := reply.Bytes()
	if err == nil {
		err = json.Unmarshal(data, &v)
	}
	return v, err
}

// toJSON encodes the suite's own records, which cannot fail.
func toJSON[T any](v T) []byte {
	data, _ := json.Marshal(v)
	return data
}

// editJSON reads a record from a hash, changes it and writes it back, with no lock.
func editJSON[T any](ctx context.Context, rdb redis.Cmdable, hash, id string, change func(*T)) error {
	v, err := fromJSON[T](rdb.HGet(ctx, hash, id))
	if err != nil {
		return err
	}
	change(&v)
	return rdb.HSet(ctx, hash, id, toJSON(v)).Err()
}

func generate[T any](n int, item func(i int) T) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		for i := range n {
			if !yield(item(i), nil) {
				return
			}
		}
	}
}

// take reads n items, and fails if there are fewer.
func take[T any](n int, seq iter.Seq2[T, error]) error {
	got := 0
	for _, err := range seq {
		if got++; err != nil || got == n {
			return err
		}
	}
	return expect("items", got, n)
}

func errOf[T any](_ T, err error) error { return err }

func nonEmpty[T any](list []T, err error) error {
	if err == nil && len(list) == 0 {
		return errors.New("the list is empty")
	}
	return err
}

func nonEmptyPage[T, C any](list []T, _ C, err error) error { return nonEmpty(list, err) }

// wideGet serves a request for path, from the turn's own address.
func wideGet(x *turn, h http.Handler, path string, status int) error {
	r, err := http.NewRequestWithContext(x, http.MethodGet, path, nil)
	if err != nil {
		return err
	}
	r.RemoteAddr = "192.0." + strconv.Itoa(x.i>>8&255) + "." + strconv.Itoa(x.i&255) + ":1"
	w := &httptest.ResponseRecorder{Code: http.StatusOK}
	if h.ServeHTTP(w, r); w.Code != status {
		return fmt.Errorf("%s got status %d, want %d", path, w.Code, status)
	}
	return nil
}

// plainHandler answers 503 if serve fails.
func plainHandler(serve func(http.ResponseWriter, *http.Request) error) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if serve(w, r) != nil {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	})
}
