// Package urlpath gives each URL path one spelling, and checks and prints links.
package urlpath

import (
	"net/url"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/redkit/redkit/internal/script"
)

// maxSpelling bounds the work on a path before its canonical length is known.
const maxSpelling = 16 * script.MaxID

// literal holds the bytes that a segment shows as they are: RFC 3986's pchar.
// A backslash is not among them, because browsers read it as a slash.
var literal = func() (table [256]bool) {
	for _, c := range []byte("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-._~!$&'()*+,;=:@") {
		table[c] = true
	}
	return table
}()

// Canonical returns the one spelling of path, which may be percent-encoded or
// not. The result is ASCII, has no empty or dot segment, and so names a page of
// the same site wherever it is used as a link. Decoded, it takes up to 1 KiB.
func Canonical(field, path string, keepCase bool) script.Arg {
	if len(path) <= script.MaxID && isPlain(path, keepCase) {
		return script.Raw(path)
	}
	path = Trim(path)
	switch {
	case path == "" || len(path) > maxSpelling:
		return script.Filled(field, path, script.MaxID)
	case path[0] != '/':
		return script.Invalid("%s must start with /, with no scheme or host", field)
	case strings.ContainsAny(path, "?#"):
		return script.Invalid("%s has a query or a fragment; write a literal ? as %%3F and # as %%23", field)
	}
	var segments []string
	for segment := range strings.SplitSeq(path, "/") {
		switch segment = normalize(decode(segment), keepCase); segment {
		case "", ".":
		case "..":
			segments = segments[:max(len(segments)-1, 0)]
		default:
			segments = append(segments, encode(segment))
		}
	}
	path = "/" + strings.Join(segments, "/")
	if size := len(path) - 2*strings.Count(path, "%"); size > script.MaxID {
		return script.Invalid("%s is %d bytes; the limit is %d", field, size, script.MaxID)
	}
	return script.Raw(path)
}

// Spelling returns path with its case, Unicode form, escapes and trailing slash
// as written. Like a canonical path, it is ASCII and cannot name another site.
func Spelling(path string) string {
	var segments []string
	isDirectory := false
	for segment := range strings.SplitSeq(Trim(path), "/") {
		isDirectory = true
		switch decode(segment) {
		case "", ".":
		case "..":
			segments = segments[:max(len(segments)-1, 0)]
		default:
			segments, isDirectory = append(segments, escape(segment, "")), false
		}
	}
	if isDirectory {
		segments = append(segments, "")
	}
	return "/" + strings.Join(segments, "/")
}

// Requested returns the path of a request as the client spelt it. EscapedPath
// alone turns %2F into a separator if the path also has a raw byte such as |.
func Requested(u *url.URL) string {
	if u.RawPath != "" && decode(u.RawPath) == u.Path {
		return u.RawPath
	}
	return u.EscapedPath()
}

// isPlain recognises most canonical paths without allocating.
func isPlain(path string, keepCase bool) bool {
	for i := range len(path) {
		if c := path[i]; c == '/' {
			if i+1 == len(path) || path[i+1] == '/' || path[i+1] == '.' {
				return path == "/"
			}
		} else if i == 0 || !literal[c] || !keepCase && isUpper(c) {
			return false
		}
	}
	return path != ""
}

func isUpper(c byte) bool { return 'A' <= c && c <= 'Z' }

// decode undoes percent-encoding once. A % that starts no escape is itself.
func decode(s string) string {
	decoded := make([]byte, 0, len(s))
	for i := 0; i < len(s); i++ {
		c := s[i]
		if escaped, ok := escapeAt(s, i); ok {
			c, i = escaped, i+2
		}
		decoded = append(decoded, c)
	}
	return string(decoded)
}

// escapeAt returns the byte that a percent-escape at s[i] stands for.
func escapeAt(s string, i int) (c byte, ok bool) {
	if s[i] != '%' || i+2 >= len(s) {
		return 0, false
	}
	n, err := strconv.ParseUint(s[i+1:i+3], 16, 8)
	return byte(n), err == nil
}

const hex = "0123456789ABCDEF"

// encode percent-encodes a decoded segment, in which every % is itself.
func encode(segment string) string {
	encoded := make([]byte, 0, len(segment))
	for _, c := range []byte(segment) {
		if literal[c] {
			encoded = append(encoded, c)
		} else {
			encoded = append(encoded, '%', hex[c>>4], hex[c&15])
		}
	}
	return string(encoded)
}

// escape percent-encodes the bytes that are neither literal nor in keep. The
// escapes that s has stay as they are.
func escape(s, keep string) string {
	encoded := make([]byte, 0, len(s))
	for i, c := range []byte(s) {
		if _, isEscape := escapeAt(s, i); literal[c] || isEscape || strings.IndexByte(keep, c) >= 0 {
			encoded = append(encoded, c)
		} else {
			encoded = append(encoded, '%', hex[c>>4], hex[c&15])
		}
	}
	return string(encoded)
}

// normalize returns a segment in NFC, and in lower case unless keepCase. One
// that is not UTF-8 is in an unknown encoding, so it keeps its other bytes.
func normalize(segment string, keepCase bool) string {
	switch text := utf8.ValidString(segment); {
	case text && keepCase:
		return norm.NFC.String(segment)
	case text:
		return norm.NFC.String(strings.Map(fold, norm.NFD.String(segment)))
	case keepCase:
		return segment
	}
	lower := []byte(segment)
	for i, c := range lower {
		if isUpper(c) {
			lower[i] += 'a' - 'A'
		}
	}
	return string(lower)
}

// fold maps all cases of a letter to one, such as Σ, σ and ς to σ. The Turkish
// dotless ı is a letter of its own, although its capital is I.
func fold(r rune) rune {
	if r == 'ı' {
		return r
	}
	return unicode.ToLower(unicode.ToUpper(r))
}
