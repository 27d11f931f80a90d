package keys

import (
	"fmt"
	"strings"

	"github.com/redkit/redkit"
)

// A Type is a Redis type, as the TYPE command names it.
type Type string

// The types that a Layout can have.
const (
	String    Type = "string"
	Hash      Type = "hash"
	List      Type = "list"
	Set       Type = "set"
	SortedSet Type = "zset"
	Stream    Type = "stream"
)

// A Layout declares a family of keys.
type Layout struct {
	// Template is words and <variables> between colons or dots, such as
	// "product:<id>:comments" or "chatwall.wall:<id>.viewers". One in braces is
	// a hash tag: "user:{<id>}:basket". In a template that has a dot, the dots
	// in values are escaped too.
	Template string

	Type Type

	// Expires says that every such key has a TTL.
	Expires bool

	Description string
}

// A Schema is the layouts of a space. No key matches more than one of them.
type Schema struct {
	spaces    []Space
	templates []*template
}

// NewSchema declares the keys below s. It refuses layouts that overlap.
func NewSchema(s Space, layouts ...Layout) (*Schema, error) {
	schema := &Schema{spaces: []Space{s}}
	for _, l := range layouts {
		t, err := parseTemplate(l)
		if err != nil {
			return nil, fmt.Errorf("keys: NewSchema: %w: template %q: %w", redkit.ErrInvalid, l.Template, err)
		}
		for _, earlier := range schema.templates {
			if t.overlaps(earlier) {
				return nil, fmt.Errorf("keys: NewSchema: %w: one key can match both %q and %q",
					redkit.ErrInvalid, earlier.Template, l.Template)
			}
		}
		schema.templates = append(schema.templates, t)
	}
	return schema, nil
}

// In returns a schema with the same layouts in other spaces, such as a
// tenant's. It builds keys in the first, and matches keys in all.
func (s *Schema) In(first Space, more ...Space) *Schema {
	return &Schema{spaces: append([]Space{first}, more...), templates: s.templates}
}

// Key builds the key of a declared layout, from one value for each variable.
func (s *Schema) Key(l Layout, values ...string) (string, error) {
	for _, t := range s.templates {
		if t.Template != l.Template {
			continue
		}
		if len(values) != len(t.variables) {
			return "", fmt.Errorf("keys: Key: %w: %q takes %d values, not %d",
				redkit.ErrInvalid, l.Template, len(t.variables), len(values))
		}
		return t.build(s.spaces[0].prefix, values), nil
	}
	return "", fmt.Errorf("keys: Key: %w: %q is not in the schema", redkit.ErrInvalid, l.Template)
}

// Match is the inverse of [Schema.Key]. It returns the layout of key and the
// values of its variables, in the template's order.
func (s *Schema) Match(key string) (l Layout, values []string, ok bool) {
	for _, space := range s.spaces {
		rest, inside := strings.CutPrefix(key, space.prefix)
		if !inside {
			continue
		}
		segments := strings.Split(rest, ":")
		for _, t := range s.templates {
			if values, ok = t.match(segments); ok {
				return t.Layout, values, true
			}
		}
	}
	return Layout{}, nil, false
}

// Markdown renders the schema as a table.
func (s *Schema) Markdown() string {
	cell := strings.NewReplacer("|", `\|`, "\r", "", "\n", " ").Replace
	var table strings.Builder
	table.WriteString("| Key | Type | Expires | Holds |\n|---|---|---|---|\n")
	for _, t := range s.templates {
		key, fence, expires := s.spaces[0].prefix+t.Template, "`", "no"
		for strings.Contains(key, fence) {
			fence += "`"
		}
		if len(fence) > 1 {
			key = " " + key + " "
		}
		if t.Expires {
			expires = "yes"
		}
		fmt.Fprintf(&table, "| %s | %s | %s | %s |\n", fence+cell(key)+fence, t.Type, expires, cell(t.Description))
	}
	return table.String()
}
