package codec

import (
	"encoding/json"
	"reflect"
	"regexp"
	"strconv"
	"strings"
)

// maxExact is the largest integer up to which a float64 holds all.
const maxExact = 1 << 53

// mayHaveLargeInteger reports whether text has as many digits in a row as maxExact.
func mayHaveLargeInteger(text []byte) bool {
	digits := 0
	for _, c := range text {
		if c < '0' || c > '9' {
			digits = 0
		} else if digits++; digits == len("9007199254740992") {
			return true
		}
	}
	return false
}

var stringOrNumber = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|-?\d[\d.eE+-]*`)

// markFloats adds a fraction to the given numbers, which are floats that would
// otherwise read as large integers.
func markFloats(text []byte, floats map[string]bool) []byte {
	return stringOrNumber.ReplaceAllFunc(text, func(token []byte) []byte {
		if floats[string(token)] {
			return []byte(string(token) + ".0")
		}
		return token
	})
}

// restoreNumbers replaces each json.Number that the decoder put in an interface.
func restoreNumbers(v reflect.Value) {
	if !v.IsValid() || !traitsOf(v.Type()).hasInterface {
		return
	}
	switch v.Kind() {
	case reflect.Interface:
		if number, ok := reflect.TypeAssert[json.Number](v); ok {
			v.Set(numberValue(number))
		} else {
			restoreNumbers(v.Elem())
		}
	case reflect.Pointer:
		restoreNumbers(v.Elem())
	case reflect.Struct:
		for _, field := range traitsOf(v.Type()).fields {
			restoreNumbers(v.Field(field))
		}
	case reflect.Slice, reflect.Array:
		for i := range v.Len() {
			restoreNumbers(v.Index(i))
		}
	case reflect.Map:
		// A map's elements cannot be changed in place.
		element := reflect.New(v.Type().Elem()).Elem()
		for key, stored := range v.Seq2() {
			element.Set(stored)
			restoreNumbers(element)
			v.SetMapIndex(key, element)
		}
	}
}

// numberValue returns a float64, unless number is an integer too large for one.
func numberValue(number json.Number) reflect.Value {
	text := number.String()
	if n, err := strconv.ParseInt(text, 10, 64); err == nil && (n > maxExact || n < -maxExact) {
		return reflect.ValueOf(n)
	}
	if n, err := strconv.ParseUint(text, 10, 64); err == nil && n > maxExact {
		return reflect.ValueOf(n)
	}
	f, err := number.Float64()
	isInteger := !strings.ContainsAny(text, ".eE")
	if err != nil || isInteger && strconv.FormatFloat(f, 'f', -1, 64) != text {
		return reflect.ValueOf(number)
	}
	return reflect.ValueOf(f)
}
