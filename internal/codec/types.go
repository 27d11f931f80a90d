package codec

import (
	"encoding"
	"encoding/json"
	"reflect"
	"slices"
	"sync"
)

// traits is what the codec needs to know about a type.
type traits struct {
	fields []int // of a struct: those that JSON carries
	opaque bool  // it is a struct whose fields are all unexported

	// Whether it has methods of its own for JSON, as time.Time does.
	encodes, pointerEncodes, decodes bool

	// JSON may leave out fields: an embedded type's format stands for the whole,
	// or two fields have one name.
	mayHideFields bool

	hasInterface    bool // there is one in it, at any depth
	needsInspection bool // some value of it, at any depth, may not come back
}

var known sync.Map // of *traits, by reflect.Type

func traitsOf(t reflect.Type) *traits {
	if found, ok := known.Load(t); ok {
		traits, _ := found.(*traits)
		return traits
	}
	found := ownTraits(t)
	for _, inner := range typesIn(t, nil) {
		own := ownTraits(inner)
		alwaysHasFormat := own.encodes && own.decodes
		hasHalfAFormat := !alwaysHasFormat && (own.pointerEncodes || own.decodes)
		found.hasInterface = found.hasInterface || inner.Kind() == reflect.Interface
		found.needsInspection = found.needsInspection || found.hasInterface || own.mayHideFields ||
			hasHalfAFormat || own.opaque && !alwaysHasFormat
	}
	known.Store(t, found)
	return found
}

// ownTraits returns the traits that do not depend on the types below t.
func ownTraits(t reflect.Type) *traits {
	return &traits{
		fields: carriedFields(t), opaque: isOpaque(t), mayHideFields: mayHideFields(t),
		encodes: encodes(t), pointerEncodes: encodes(reflect.PointerTo(t)), decodes: decodes(t),
	}
}

// typesIn adds to seen t, and the types that encoding/json goes through below it.
func typesIn(t reflect.Type, seen []reflect.Type) []reflect.Type {
	if slices.Contains(seen, t) {
		return seen
	}
	seen = append(seen, t)
	if decodes(t) {
		return seen
	}
	switch t.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Array, reflect.Map:
		return typesIn(t.Elem(), seen)
	}
	for _, field := range carriedFields(t) {
		seen = typesIn(t.Field(field).Type, seen)
	}
	return seen
}

func encodes(t reflect.Type) bool {
	return t.Implements(reflect.TypeFor[json.Marshaler]()) || t.Implements(reflect.TypeFor[encoding.TextMarshaler]())
}

func decodes(t reflect.Type) bool {
	pointer := reflect.PointerTo(t)
	return pointer.Implements(reflect.TypeFor[json.Unmarshaler]()) || pointer.Implements(reflect.TypeFor[encoding.TextUnmarshaler]())
}
