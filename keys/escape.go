package keys

import (
	"net/url"
	"strings"
)

// special holds the bytes that a part never shows: the separator, the braces of
// a hash tag, what SCAN reads as a glob, and what redis-cli would have to quote.
var special = func() (table [256]bool) {
	for c := range byte(' ' + 1) {
		table[c] = true
	}
	for _, c := range []byte("%:{}*?[]\\\"\x7f") {
		table[c] = true
	}
	return table
}()

// Escape returns part as it stands in a key. Control characters, spaces and
// any of %:{}*?[]\" become %XX, as does a leading ~. The empty part is a lone %.
// Use it for an id that a Lua script joins to a prefix.
func Escape(part string) string {
	if part == "" {
		return "%"
	}
	const hex = "0123456789ABCDEF"
	var escaped []byte
	copied := 0
	for i := range len(part) {
		if c := part[i]; special[c] || i == 0 && c == '~' {
			escaped = append(escaped, part[copied:i]...)
			escaped = append(escaped, '%', hex[c>>4], hex[c&15])
			copied = i + 1
		}
	}
	if escaped == nil {
		return part
	}
	return string(escaped) + part[copied:]
}

// escapeDots is Escape for templates in which a dot separates too.
func escapeDots(part string) string {
	return strings.ReplaceAll(Escape(part), ".", "%2E")
}

// unescape inverts escape, and accepts only what escape can return.
func unescape(escaped string, escape func(string) string) (string, bool) {
	if escaped == "%" {
		return "", true
	}
	part, err := url.PathUnescape(escaped)
	return part, err == nil && escape(part) == escaped
}
