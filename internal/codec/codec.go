// Package codec stores users' values as JSON, for the queue and the cache. A
// value comes back equal, or Encode refuses it.
//
// As ever in JSON, unexported fields and those tagged "-" are no part of a value,
// and what an interface holds comes back in its JSON form: a struct as a map,
// and a number as a float64. An integer too large for that is an int64 or a uint64.
package codec

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
)

// Encode returns value as JSON, or the reason that it would not come back equal.
func Encode[T any](value T) ([]byte, error) {
	text, err := json.Marshal(&value)
	if err != nil {
		return nil, err
	}
	var found inspection
	if traitsOf(reflect.TypeFor[T]()).needsInspection {
		if err := found.inspect(reflect.ValueOf(&value).Elem(), 0, false); err != nil {
			return nil, err
		}
	}
	if len(found.largeFloats) > 0 {
		text = markFloats(text, found.largeFloats)
	}
	if len(found.largeFloats) > 0 || bytes.Contains(text, replacement) {
		return text, readBack[T](text)
	}
	return text, nil
}

// replacement is what encoding/json writes for a byte that is not UTF-8. It writes
// a real U+FFFD with no escape.
var replacement = []byte(`\ufffd`)

// readBack checks that text decodes, and that no byte in it was replaced. Text
// that only looks so, as in a json.RawMessage, is written the same way again.
func readBack[T any](text []byte) error {
	value, err := Decode[T](text)
	if err != nil {
		return fmt.Errorf("it does not read back from JSON: %w", err)
	}
	again, err := json.Marshal(&value)
	if err == nil && bytes.Count(again, replacement) != bytes.Count(text, replacement) {
		return errors.New("a string is not valid UTF-8, which JSON cannot carry; use a []byte")
	}
	return err
}

// Decode reads what Encode wrote.
func Decode[T any](text []byte) (value T, err error) {
	if !traitsOf(reflect.TypeFor[T]()).hasInterface || !mayHaveLargeInteger(text) {
		err = json.Unmarshal(text, &value)
		return value, err
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	if err = decoder.Decode(&value); err == nil {
		restoreNumbers(reflect.ValueOf(&value).Elem())
	}
	return value, err
}
