package codec

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"reflect"
)

// maxDepth is how deeply encoding/json lets a value nest when it decodes.
const maxDepth = 10_000

// An inspection looks for what encoding/json accepts and does not bring back.
type inspection struct {
	largeFloats map[string]bool // those in interfaces, as JSON writes them
}

// inspect checks v. Inside an interface it has only to reach its JSON form.
func (in *inspection) inspect(v reflect.Value, depth int, inInterface bool) error {
	if !v.IsValid() {
		return nil
	}
	traits := traitsOf(v.Type())
	switch {
	case !traits.needsInspection:
		return nil
	case depth > maxDepth:
		return fmt.Errorf("it is nested more than %d deep", maxDepth)
	case v.Kind() == reflect.Pointer:
		return in.inspect(v.Elem(), depth+1, inInterface)
	case v.Kind() == reflect.Interface:
		if v.NumMethod() > 0 && !v.IsNil() {
			return fmt.Errorf("JSON cannot bring back the value in the interface %v", v.Type())
		}
		in.noteFloat(reflect.Indirect(v.Elem()))
		return in.inspect(v.Elem(), depth+1, true)
	}
	// encoding/json calls a pointer's method only where it has an address.
	hasFormat := traits.encodes || traits.pointerEncodes && v.CanAddr()
	if traits.opaque && !hasFormat && !v.IsZero() {
		return fmt.Errorf("%v has no exported field, so JSON would carry none of it", v.Type())
	}
	if !inInterface && (traits.mayHideFields || hasFormat != traits.decodes) {
		if err := tryRoundTrip(v); err != nil {
			return fmt.Errorf("%v does not come back from JSON: %w", v.Type(), err)
		}
	}
	if hasFormat {
		return nil
	}
	for part := range parts(v, traits) {
		if err := in.inspect(part, depth+1, inInterface); err != nil {
			return err
		}
	}
	return nil
}

// tryRoundTrip encodes and decodes v alone, and reports what that loses.
func tryRoundTrip(v reflect.Value) error {
	if !v.CanInterface() {
		return nil // an embedded struct, which is tried as a part of the one around it
	}
	sent, back := v, reflect.New(v.Type())
	if v.CanAddr() {
		sent = v.Addr()
	}
	text, err := json.Marshal(sent.Interface())
	if err == nil {
		err = json.Unmarshal(text, back.Interface())
	}
	if err != nil {
		return err
	}
	if traitsOf(v.Type()).opaque && !v.IsZero() && back.Elem().IsZero() {
		return errors.New("it has no method that decodes it")
	}
	for _, member := range members(v.Type(), nil) {
		if isSet(v, member) && !isSet(back.Elem(), member) {
			return fmt.Errorf("the field %s is left out", member.Name)
		}
	}
	return nil
}

func isSet(v reflect.Value, member reflect.StructField) bool {
	field, err := v.FieldByIndexErr(member.Index)
	if err != nil {
		return false // behind a nil pointer
	}
	if field.Kind() == reflect.Slice || field.Kind() == reflect.Map {
		return field.Len() > 0
	}
	return !field.IsZero()
}

func (in *inspection) noteFloat(v reflect.Value) {
	if !v.IsValid() || !v.CanFloat() || math.Abs(v.Float()) <= maxExact || math.Abs(v.Float()) >= 1e21 {
		return
	}
	if in.largeFloats == nil {
		in.largeFloats = map[string]bool{}
	}
	text, _ := json.Marshal(v.Interface()) // it has been encoded once already
	in.largeFloats[string(text)] = true
}

// parts yields the fields of a struct, or the elements of a slice, array or map.
func parts(v reflect.Value, t *traits) func(yield func(reflect.Value) bool) {
	return func(yield func(reflect.Value) bool) {
		if v.Kind() == reflect.Struct {
			for _, field := range t.fields {
				if !yield(v.Field(field)) {
					return
				}
			}
			return
		}
		for _, element := range v.Seq2() {
			if !yield(element) {
				return
			}
		}
	}
}
