package keys

import "strings"

// A Space is a prefix for keys. The zero Space has none. Spaces are values:
// they can be compared, and used from any goroutine.
type Space struct {
	prefix string // empty, or ends with a colon
}

// New returns the space of the keys that start with parts.
func New(parts ...string) Space { return Space{}.Sub(parts...) }

// Sub returns the space below s whose keys go on with parts.
func (s Space) Sub(parts ...string) Space {
	for _, part := range parts {
		s.prefix += Escape(part) + ":"
	}
	return s
}

// Tagged returns the space below s whose keys go on with the hash tag {id}.
// They share a Cluster slot, so one script or transaction can use them all.
// Redis reads only the first tag in a key.
func (s Space) Tagged(id string) Space {
	return Space{s.prefix + "{" + Escape(id) + "}:"}
}

// Key returns the key made of the space's prefix and parts, which may hold any
// bytes. See [Escape].
func (s Space) Key(parts ...string) string {
	if len(parts) == 0 {
		return s.String()
	}
	var buffer [128]byte
	key := append(buffer[:0], s.prefix...)
	for _, part := range parts {
		key = append(append(key, Escape(part)...), ':')
	}
	return string(key[:len(key)-1])
}

// Parse returns the parts from which [Space.Key] builds key, or false if there
// are none.
func (s Space) Parse(key string) ([]string, bool) {
	if key == s.String() {
		return nil, true
	}
	rest, ok := strings.CutPrefix(key, s.prefix)
	if !ok {
		return nil, false
	}
	parts := strings.Split(rest, ":")
	for i, escaped := range parts {
		if parts[i], ok = unescape(escaped, Escape); !ok {
			return nil, false
		}
	}
	return parts, true
}

// Prefix returns what the keys below the space start with, such as "shop:". It
// holds no glob, so Prefix()+"*" is a pattern for SCAN or an ACL rule.
func (s Space) Prefix() string { return s.prefix }

// String returns the prefix without its last colon.
func (s Space) String() string { return strings.TrimSuffix(s.prefix, ":") }

func (s Space) contains(key string) bool {
	return strings.HasPrefix(key, s.prefix) || key == s.String()
}
