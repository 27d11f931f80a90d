package codec

import (
	"cmp"
	"reflect"
	"slices"
	"strings"
)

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

func pointee(t reflect.Type) reflect.Type {
	if t.Kind() == reflect.Pointer {
		return t.Elem()
	}
	return t
}

func structOrEmpty(t reflect.Type) reflect.Type {
	if t = pointee(t); t.Kind() != reflect.Struct {
		return reflect.TypeFor[struct{}]()
	}
	return t
}

func isOpaque(t reflect.Type) bool {
	if t.Kind() != reflect.Struct || t.NumField() == 0 {
		return false
	}
	return !slices.ContainsFunc(reflect.VisibleFields(t), reflect.StructField.IsExported)
}

// members returns the fields of a struct as JSON sees them, with those of embedded
// structs in their place. Each has its JSON name, and its whole path as its Index.
func members(t reflect.Type, above []reflect.Type) (all []reflect.StructField) {
	if slices.Contains(above, t) {
		return nil
	}
	for _, i := range carriedFields(t) {
		field := t.Field(i)
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		embedded := structOrEmpty(field.Type)
		if !field.Anonymous || name != "" || len(carriedFields(embedded)) == 0 {
			field.Name = cmp.Or(name, field.Name)
			all = append(all, field)
			continue
		}
		for _, inner := range members(embedded, append(above, t)) {
			inner.Index = append([]int{i}, inner.Index...)
			all = append(all, inner)
		}
	}
	return all
}

func mayHideFields(t reflect.Type) bool {
	fields := carriedFields(t)
	for _, i := range fields {
		if field := t.Field(i); field.Anonymous && len(fields) > 1 && encodes(reflect.PointerTo(pointee(field.Type))) {
			return true
		}
	}
	names := map[string]bool{}
	for _, member := range members(t, nil) {
		if names[member.Name] {
			return true
		}
		names[member.Name] = true
	}
	return false
}
