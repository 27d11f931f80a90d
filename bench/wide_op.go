package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"net/http"
	"net/http/httptest"
	"net/netip"
)

// An op is one side's way to make a call. This file has the parts that the tables build ops from.
type op func(*turn) error

// steps runs ops on one turn, until one fails.
func steps(ops ...op) op {
	return func(x *turn) error {
		for _, do := range ops {
			if err := do(x); err != nil {
				return err
			}
		}
		return nil
	}
}

// noArgs calls a method that takes only a context.
func noArgs[T any](method func(context.Context) (T, error)) op {
	return func(x *turn) error { return errOf(method(x)) }
}

// ofKey calls a method with the turn's key.
func ofKey[T any](method func(context.Context, string) (T, error)) op {
	return func(x *turn) error { return errOf(method(x, x.key)) }
}

// onePage asks a method for a page, which must not be empty.
func onePage[T any](method func(context.Context, int) ([]T, error)) op {
	return func(x *turn) error { return nonEmpty(method(x, widePage)) }
}

// first reads n items of a method's iterator.
func first[T any](n int, method func(context.Context) iter.Seq2[T, error]) op {
	return func(x *turn) error { return take(n, method(x)) }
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

// exactly returns a check on a call's count.
func exactly(want int) func(int, error) error {
	return func(got int, err error) error { return cmp.Or(err, expect("items", got, want)) }
}

func errOf[T any](_ T, err error) error { return err }

func nonEmpty[T any](list []T, err error) error {
	if err == nil && len(list) == 0 {
		return errors.New("the list is empty")
	}
	return err
}

func nonEmptyPage[T, C any](list []T, _ C, err error) error { return nonEmpty(list, err) }

// must is for what does no I/O, such as a constructor. It fails only if a table is wrong.
func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func toJSON[T any](v T) string { return string(must(json.Marshal(v))) }

// records decodes the JSON values of the last plain reply.
func records[T any](x *turn) ([]T, error) {
	all := make([]T, len(x.reply))
	for i, text := range x.reply {
		if err := json.Unmarshal([]byte(text), &all[i]); err != nil {
			return nil, err
		}
	}
	return all, nil
}

// decoded makes the plain side pay for decoding, as redkit does.
func decoded[T any](read op) op {
	return steps(read, func(x *turn) error { return nonEmpty(records[T](x)) })
}

// request serves a request from the turn's own address. Its path may name variables.
func (d *wideData) request(h http.Handler, method, path string, status int) op {
	pathOf := d.text(path)
	return func(x *turn) error { return serve(x, h, method, pathOf(x), status) }
}

func (d *wideData) get(h http.Handler, path string) op {
	return d.request(h, http.MethodGet, path, http.StatusOK)
}

func serve(x *turn, h http.Handler, method, path string, status int) error {
	r, err := http.NewRequestWithContext(x, method, path, nil)
	if err != nil {
		return err
	}
	r.RemoteAddr = netip.AddrPortFrom(netip.AddrFrom4([4]byte{10, byte(x.i >> 16), byte(x.i >> 8), byte(x.i)}), 1).String()
	w := &httptest.ResponseRecorder{Code: http.StatusOK}
	if h.ServeHTTP(w, r); w.Code != status {
		return fmt.Errorf("%s got status %d, want %d", path, w.Code, status)
	}
	return nil
}

// A responder writes the plain side's answer to a request.
type responder func(x *turn, w http.ResponseWriter, r *http.Request) error

// served runs do and then respond inside a request, so that the plain side pays for HTTP too.
func served(do op, status int, respond responder) op {
	return func(x *turn) (err error) {
		handler := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if err = do(x); err == nil {
				err = respond(x, w, r)
			}
		})
		errStatus := serve(x, handler, http.MethodGet, "/?queue=bench&job="+x.key, status)
		return cmp.Or(err, errStatus)
	}
}

// redirected serves a request that runs do, and sends the browser to another page.
func redirected(do op) op {
	return served(do, http.StatusSeeOther, func(_ *turn, w http.ResponseWriter, r *http.Request) error {
		http.Redirect(w, r, "?"+r.URL.Query().Encode(), http.StatusSeeOther)
		return nil
	})
}

// emptyPage stands for an application's own handler.
var emptyPage = http.HandlerFunc(func(http.ResponseWriter, *http.Request) {})
