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
	"sync"
	"sync/atomic"

	"github.com/redis/go-redis/v9"

	"github.com/redkit/redkit"
)

const (
	widePage    = 10  // the length of a page, and of a list of keys
	wideFillers = 256 // callers who fill a pattern that has no Import
)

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

	supplies   map[string]supply // by call
	background sync.WaitGroup    // what a fill has started, which ends with its context
}

func newWideData(c wideCase, rdb *redis.Client) *wideData {
	c.callers, c.items = cmp.Or(c.callers, wideCallers), cmp.Or(c.items, wideItems)
	if c.pick == nil {
		c.pick = rand.IntN
	}
	return &wideData{wideCase: c, rdb: rdb, nodes: []*redis.Client{rdb}, body: strings.Repeat("x", cmp.Or(c.bytes, 128)), supplies: map[string]supply{}}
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

// usingUp notes that the calls use up s.
func (d *wideData) usingUp(s supply, calls ...wideCall) []wideCall {
	for _, call := range calls {
		d.supplies[call.name] = s
	}
	return calls
}

// A putter queues the plain code's commands that store item i.
type putter func(ctx context.Context, p redis.Pipeliner, i int)

// An importer is a pattern's Import, for n items from the given one on.
type importer func(ctx context.Context, from, n int) error

func importing[T any](store func(context.Context, iter.Seq2[T, error], *redkit.ImportOptions) (redkit.ImportReport, error), item func(i int) T) importer {
	return func(ctx context.Context, from, n int) error {
		report, err := store(ctx, generated(n, func(i int) T { return item(from + i) }), nil)
		return cmp.Or(err, expect("imported items", report.Added, n))
	}
}

// oneByOne is the importer of a pattern that has no Import.
func oneByOne(do func(*turn) error) importer {
	return func(ctx context.Context, from, n int) error {
		return forEach(ctx, n, wideFillers, func(x *turn) error { return do(newTurn(x, from+x.i)) })
	}
}

// stock stores n of the plain code's items.
func (d *wideData) stock(ctx context.Context, from, n int, put putter) error {
	p := d.rdb.Pipeline()
	for i := range n {
		if put(ctx, p, from+i); p.Len() >= 1000 || i == n-1 {
			if _, err := p.Exec(ctx); err != nil {
				return err
			}
		}
	}
	return nil
}

// fillBoth stores n items for each side, at the same time.
func (d *wideData) fillBoth(n int, own importer, put putter) func(context.Context) error {
	return func(ctx context.Context) error {
		plain := make(chan error, 1)
		go func() { plain <- d.stock(ctx, 0, n, put) }()
		return errors.Join(own(ctx, 0, n), <-plain)
	}
}

// importCall imports 100 new items, or 2 large ones.
func (d *wideData) importCall(name string, traits trait, own importer, put putter) wideCall {
	n := 100
	if d.bytes > 0 {
		n = 2
	}
	from := func() int { return 1<<30 + int(d.made.Add(int64(n))) - n }
	return wideCall{name, traits,
		func(x *turn) error { return own(x, from(), n) },
		func(x *turn) error { return d.stock(x, from(), n, put) }}
}

// raise is the plain code's ReserveIDs.
var raise = redis.NewScript(`if tonumber(redis.call('GET', KEYS[1]) or 0) < tonumber(ARGV[1]) then redis.call('SET', KEYS[1], ARGV[1]) end return 1`)

func (d *wideData) reserveCall(reserve func(context.Context, int64) error) wideCall {
	return wideCall{"ReserveIDs", 0,
		func(x *turn) error { return reserve(x, int64(d.items+x.i)) },
		func(x *turn) error { return raise.Run(x, d.rdb, []string{"{p}:id"}, x.i).Err() }}
}

func newTurn(ctx context.Context, i int) *turn { return &turn{ctx, i, itemKey(i), names[i%len(names)]} }

// forEach shares the first n items among some callers.
func forEach(ctx context.Context, n, callers int, do func(*turn) error) error {
	var next atomic.Int64
	var group sync.WaitGroup
	errs := make([]error, min(n, callers))
	for c := range errs {
		group.Go(func() {
			ctx, cancel := context.WithCancel(ctx)
			defer cancel()
			for i := int(next.Add(1)); i <= n && errs[c] == nil; i = int(next.Add(1)) {
				errs[c] = do(newTurn(ctx, i-1))
			}
		})
	}
	group.Wait()
	return cmp.Or(errs...)
}

func (d *wideData) pipe(ctx context.Context, queue func(redis.Pipeliner)) error {
	return errOf(d.rdb.Pipelined(ctx, func(p redis.Pipeliner) error { queue(p); return nil }))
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

func fromHash[T any](ctx context.Context, rdb redis.Cmdable, hash string) ([]T, error) {
	records, err := rdb.HVals(ctx, hash).Result()
	all := make([]T, len(records))
	for i, record := range records {
		err = errors.Join(err, json.Unmarshal([]byte(record), &all[i]))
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

// scanPage reads about 1,000 fields of a hash.
func (d *wideData) scanPage(ctx context.Context, hash string, parse func(field, value string) error) error {
	pairs, _, err := d.rdb.HScan(ctx, hash, 0, "", wideItems).Result()
	for i := 1; i < len(pairs) && err == nil; i += 2 {
		err = parse(pairs[i-1], pairs[i])
	}
	return nonEmpty(pairs, err)
}

// exactly returns a check on a call's count.
func exactly(want int) func(int, error) error {
	return func(got int, err error) error { return cmp.Or(err, expect("items", got, want)) }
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

func wideGet(x *turn, h http.Handler, path string, status int) error {
	return wideServe(x, h, http.MethodGet, path, status)
}

// wideServe serves a request for path, from the turn's own address.
func wideServe(x *turn, h http.Handler, method, path string, status int) error {
	r, err := http.NewRequestWithContext(x, method, path, nil)
	if err != nil {
		return err
	}
	r.RemoteAddr = "10." + strconv.Itoa(x.i>>16&255) + "." + strconv.Itoa(x.i>>8&255) + "." + strconv.Itoa(x.i&255) + ":1"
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
