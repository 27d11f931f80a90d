package codec

import (
	"encoding/json"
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

func (in *inspection) inspect(v reflect.Value, depth int) error {
	if !v.IsValid() {
		return nil
	}
	traits := traitsOf(v.Type())
	switch {
	case !traits.needsInspection:
		return nil
	case depth > maxDepth:
		return fmt.Errorf("it is nested more than %d deep", maxDepth)
	case traits.opaque && !v.IsZero():
		return fmt.Errorf("%v has no exported field, so JSON would carry none of it", v.Type())
	}
	switch v.Kind() {
	case reflect.Interface:
		if v.NumMethod() > 0 && !v.IsNil() {
			return fmt.Errorf("JSON cannot bring back the value in the interface %v", v.Type())
		}
		in.noteFloat(reflect.Indirect(v.Elem()))
		return in.inspect(v.Elem(), depth+1)
	case reflect.Pointer:
		return in.inspect(v.Elem(), depth+1)
	}
	for part := range parts(v, traits) {
		if err := in.inspect(part, depth+1); err != nil {
			return err
		}
	}
	return nil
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
