package topstory

import (
	"encoding/base64"
	"encoding/binary"

	"github.com/redkit/redkit/internal/script"
)

// A Cursor is a place in the archive. It is opaque, safe in a URL, and stays
// good whatever is added or deleted. The empty Cursor is the top.
type Cursor string

// A place is the date and id of the last story read, or zero for the top.
type place struct{ date, id int64 }

func (p place) cursor() Cursor {
	if p == (place{}) {
		return ""
	}
	raw := binary.BigEndian.AppendUint64(nil, uint64(p.date))
	return Cursor(base64.RawURLEncoding.EncodeToString(binary.BigEndian.AppendUint64(raw, uint64(p.id))))
}

func (c Cursor) place() (place, script.Arg) {
	if c == "" {
		return place{}, script.Arg{}
	}
	var p place
	if raw, err := base64.RawURLEncoding.DecodeString(string(c)); err == nil && len(raw) == 16 {
		p = place{int64(binary.BigEndian.Uint64(raw)), int64(binary.BigEndian.Uint64(raw[8:]))}
	}
	return p, script.Require(p.id > 0, "the cursor is not one that a page returned")
}
