package keys

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// A word is the text between two separators of a template.
type word struct {
	text     string // the literal, or the variable's name
	variable bool
	tagged   bool
}

// A template is a parsed Layout: segments between colons, of words between dots.
type template struct {
	Layout
	segments  [][]word
	variables []string
	dotted    bool
}

var variablePattern = regexp.MustCompile(`^<(\w+)>$`)

func parseTemplate(l Layout) (*template, error) {
	t := &template{Layout: l, dotted: strings.Contains(l.Template, ".")}
	if !slices.Contains([]Type{String, Hash, List, Set, SortedSet, Stream}, l.Type) {
		return nil, fmt.Errorf("%q is not a Redis type", l.Type)
	}
	for segment := range strings.SplitSeq(l.Template, ":") {
		var words []word
		for text := range strings.SplitSeq(segment, ".") {
			var w word
			w.text, w.tagged = untag(text)
			if name := variablePattern.FindStringSubmatch(w.text); name != nil {
				if slices.Contains(t.variables, name[1]) {
					return nil, fmt.Errorf("%s is there twice", w.text)
				}
				w.text, w.variable = name[1], true
				t.variables = append(t.variables, w.text)
			} else if Escape(w.text) != w.text || strings.ContainsAny(w.text, "<>") {
				return nil, fmt.Errorf("%q is not a plain word, a <variable>, or one of them in braces", text)
			}
			words = append(words, w)
		}
		t.segments = append(t.segments, words)
	}
	return t, nil
}

func untag(text string) (inner string, tagged bool) {
	if len(text) >= 2 && text[0] == '{' && text[len(text)-1] == '}' {
		return text[1 : len(text)-1], true
	}
	return text, false
}

func (t *template) escape(value string) string {
	if t.dotted {
		return escapeDots(value)
	}
	return Escape(value)
}

func (t *template) build(prefix string, values []string) string {
	var buffer [128]byte
	key := append(buffer[:0], prefix...)
	for _, segment := range t.segments {
		for _, w := range segment {
			text := w.text
			if w.variable {
				text, values = t.escape(values[0]), values[1:]
			}
			if w.tagged {
				text = "{" + text + "}"
			}
			key = append(append(key, text...), '.')
		}
		key[len(key)-1] = ':'
	}
	return string(key[:len(key)-1])
}

// match returns the values of the variables in a key that was split at colons.
func (t *template) match(segments []string) (values []string, ok bool) {
	if len(segments) != len(t.segments) {
		return nil, false
	}
	for i, words := range t.segments {
		texts := segments[i : i+1]
		if t.dotted {
			texts = strings.Split(segments[i], ".")
		}
		if len(texts) != len(words) {
			return nil, false
		}
		for j, w := range words {
			text, tagged := untag(texts[j])
			if ok = text == w.text; w.variable {
				text, ok = unescape(text, t.escape)
				values = append(values, text)
			}
			if !ok || tagged != w.tagged {
				return nil, false
			}
		}
	}
	return values, true
}

// overlaps reports whether some key matches both templates.
func (t *template) overlaps(u *template) bool {
	return slices.EqualFunc(t.segments, u.segments, func(a, b []word) bool {
		return t.swallows(a, b) || u.swallows(b, a) || slices.EqualFunc(a, b, func(v, w word) bool {
			return v.tagged == w.tagged && (v.variable || w.variable || v.text == w.text)
		})
	})
}

// swallows reports whether own is a variable whose values, dots and all, can
// spell the segment other.
func (t *template) swallows(own, other []word) bool {
	return !t.dotted && own[0].variable && !own[0].tagged &&
		!slices.ContainsFunc(other, func(w word) bool { return w.tagged })
}
