package main

import (
	"net/url"
	"strings"
	"time"
	"unicode"
)

// A tip is a short article. It has a page, a headline and votes.
type tip struct {
	ID, Title, Author, Body string
	Date                    time.Time
}

// tipPath is where a tip is first published. It redirects if the tip moves.
func tipPath(id string) string { return "/tips/" + url.PathEscape(id) }

// newTip makes the id from the content, so that a form sent twice gives one tip,
// and a reused title does not replace another's page.
func newTip(title, author, body string) tip {
	words := strings.FieldsFunc(strings.ToLower(title), func(r rune) bool {
		return !unicode.In(r, unicode.Letter, unicode.Mark, unicode.Digit)
	})
	words = append(words[:min(len(words), 6)], fingerprint(title, author, body))
	return tip{ID: strings.Join(words, "-"), Title: title, Author: author, Body: body}
}
