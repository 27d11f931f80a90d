package codec

import (
	"crypto/sha256"
	"encoding"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"reflect"
	"slices"
	"sync"
)

// traits is what the codec needs to know about a type.
type traits struct {
	fields          []int // of a struct: those that JSON carries
	opaque          bool  // it is a struct whose fields are all unexported
	hasInterface    bool  // there is one in it, at any depth
	needsInspection bool  // there is an interface or an opaque struct in it
}

var known sync.Map // of *traits, by reflect.Type

func traitsOf(t reflect.Type) *traits {
	if found, ok := known.Load(t); ok {
		traits, _ := found.(*traits)
		return traits
	}
	found := &traits{fields: carriedFields(t), opaque: isOpaque(t)}
	for _, inner := range typesIn(t, nil) {
		found.hasInterface = found.hasInterface || inner.Kind() == reflect.Interface
		found.needsInspection = found.needsInspection || found.hasInterface || isOpaque(inner)
	}
	known.Store(t, found)
	return found
}

// typesIn adds to seen t, and the types that encoding/json goes through below it.
func typesIn(t reflect.Type, seen []reflect.Type) []reflect.Type {
	if slices.Contains(seen, t) || hasOwnFormat(t) {
		return seen
	}
	seen = append(seen, t)
	switch t.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Array, reflect.Map:
		return typesIn(t.Elem(), seen)
	}
	for _, field := range carriedFields(t) {
		seen = typesIn(t.Field(field).Type, seen)
	}
	return seen
}

// hasOwnFormat reports whether t has methods that decode it, as time.Time does.
func hasOwnFormat(t reflect.Type) bool {
	pointer := reflect.PointerTo(t)
	return pointer.Implements(reflect.TypeFor[json.Unmarshaler]()) || pointer.Implements(reflect.TypeFor[encoding.TextUnmarshaler]())
}

func carriedFields(t reflect.Type) (fields []int) {
	if t.Kind() != reflect.Struct {
		return nil
	}
	for i := range t.NumField() {
		field := t.Field(i)
		// The exported fields of an embedded struct count, whatever its own name.
		promotes := field.Anonymous && len(reflect.VisibleFields(structOrEmpty(field.Type))) > 0
		if (field.IsExported() || promotes) && field.Tag.Get("json") != "-" {
			fields = append(fields, i)
		}
	}
	return fields
}

func structOrEmpty(t reflect.Type) reflect.Type {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if t.Kind() != reflect.Struct {
		return reflect.TypeFor[struct{}]()
	}
	return t
}

func isOpaque(t reflect.Type) bool {
	if t.Kind() != reflect.Struct || t.NumField() == 0 || hasOwnFormat(t) {
		return false
	}
	return !slices.ContainsFunc(reflect.VisibleFields(t), reflect.StructField.IsExported)
}

// Shape returns a short hash of how T looks in JSON: the names, tags and kinds
// of its fields, at every depth. Renaming a type leaves it as it is.
func Shape[T any]() string {
	hash := sha256.New()
	describe(hash, reflect.TypeFor[T](), nil)
	return base64.RawURLEncoding.EncodeToString(hash.Sum(nil)[:6])
}

func describe(w io.Writer, t reflect.Type, above []reflect.Type) {
	if level := slices.Index(above, t); level >= 0 {
		_, _ = fmt.Fprint(w, "level ", level)
		return
	}
	above = append(above, t)
	_, _ = fmt.Fprint(w, t.Kind(), "(")
	if hasOwnFormat(t) {
		_, _ = fmt.Fprint(w, t.Name())
	}
	switch t.Kind() {
	case reflect.Map:
		describe(w, t.Key(), above)
		describe(w, t.Elem(), above)
	case reflect.Array:
		_, _ = fmt.Fprint(w, t.Len())
		describe(w, t.Elem(), above)
	case reflect.Pointer, reflect.Slice:
		describe(w, t.Elem(), above)
	}
	for _, i := range carriedFields(t) {
		field := t.Field(i)
		_, _ = fmt.Fprintf(w, "%s %t %q ", field.Name, field.Anonymous, field.Tag.Get("json"))
		describe(w, field.Type, above)
	}
	_, _ = fmt.Fprint(w, ")")
}
