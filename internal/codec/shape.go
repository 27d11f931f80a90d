package codec

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"io"
	"reflect"
	"slices"
)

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
	if decodes(t) {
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
