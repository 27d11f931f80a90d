package script

import (
	"maps"
	"slices"
	"strconv"
	"strings"
)

// Pack joins arguments into one, each as its length, a colon and its bytes. It
// carries lists to Lua's split, and is the format of stored records.
func Pack(fields ...Arg) Arg {
	size := 0
	for _, field := range fields {
		if field.err != nil {
			return field
		}
		size += len(field.value) + 4
	}
	var packed strings.Builder
	packed.Grow(size)
	for _, field := range fields {
		var digits [20]byte
		packed.Write(strconv.AppendInt(digits[:0], int64(len(field.value)), 10))
		packed.WriteByte(':')
		packed.WriteString(field.value)
	}
	return Raw(packed.String())
}

// Pairs packs a map of up to limit bytes, in the order of its keys.
func Pairs(field string, m map[string]string, limit int) Arg {
	if len(m) == 0 {
		return Arg{}
	}
	fields, size := make([]Arg, 0, 2*len(m)), 0
	for _, key := range slices.Sorted(maps.Keys(m)) {
		fields = append(fields, Raw(key), Raw(m[key]))
		size += len(key) + len(m[key])
	}
	if size > limit {
		return Invalid("%s is %d bytes; the limit is %d", field, size, limit)
	}
	return Pack(fields...)
}

// cut takes the first field off a packed string.
func cut(packed string) (field, rest string, ok bool) {
	size := 0
	for i := 0; i < len(packed) && size <= len(packed); i++ {
		switch c := packed[i]; {
		case c >= '0' && c <= '9':
			size = size*10 + int(c-'0')
		case c == ':' && i > 0 && size < len(packed)-i:
			return packed[i+1 : i+1+size], packed[i+1+size:], true
		default:
			return "", "", false
		}
	}
	return "", "", false
}
