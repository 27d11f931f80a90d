// Package cursor turns a paged read into an iterator.
package cursor

import "iter"

// All yields the items of every page. fetch gets the zero cursor first, and
// returns it after the last page. An error is the last thing yielded.
func All[T any, C comparable](fetch func(at C) (items []T, next C, err error)) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		var at, end C
		for {
			items, next, err := fetch(at)
			if err != nil {
				yield(*new(T), err)
				return
			}
			for _, item := range items {
				if !yield(item, nil) {
					return
				}
			}
			if at = next; at == end {
				return
			}
		}
	}
}
