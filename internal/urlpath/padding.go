package urlpath

import (
	"strings"
	"unicode"
)

// Trim drops what copying and pasting leaves around an address.
func Trim(address string) string { return strings.TrimFunc(address, isPadding) }

// isPadding is for spaces and invisible marks. Joiners are not among them,
// because some scripts end words with one.
func isPadding(r rune) bool {
	const softHyphen, zeroWidthSpace, wordJoiner, byteOrderMark = '\u00ad', '\u200b', '\u2060', '\ufeff'
	switch r {
	case softHyphen, zeroWidthSpace, wordJoiner, byteOrderMark:
		return true
	}
	return unicode.IsSpace(r) || r > unicode.MaxASCII && unicode.Is(unicode.Bidi_Control, r)
}
