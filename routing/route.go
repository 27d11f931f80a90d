package routing

import (
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/redkit/redkit/internal/script"
)

// RestParam is the name under which Request.PathValue gives the handler of a
// prefix route its [Match.Rest].
const RestParam = "*"

// maxDepth is the most segments in a prefix, as in lua/lib/prefixes.lua.
const maxDepth = 16

// A Route says what serves a path.
type Route struct {
	// Handler is a name in the map given to [Table.Handler]. It is required,
	// and takes up to 200 bytes.
	Handler string

	// Params are what the handler reads with Request.PathValue, such as the id
	// of a page. They take up to 64 KiB together.
	Params map[string]string

	// Prefix makes the route also serve the paths below its own, unless they
	// have an entry or a longer prefix. /docs covers /docs/a/b, but not /docs2.
	// A prefix has up to 16 segments.
	Prefix bool
}

func (r Route) record() script.Arg {
	if _, taken := r.Params[RestParam]; taken && r.Prefix {
		return script.Invalid("Params has %q, which a prefix route keeps for the rest of the path", RestParam)
	}
	return script.Pack(script.Filled("Handler", r.Handler, script.MaxName),
		script.Pairs("Params", r.Params, script.MaxBody), script.Bool(r.Prefix))
}

func (r Route) prefixAt(path script.Arg) script.Arg {
	if !r.Prefix {
		return script.Bool(false)
	}
	if reason := tooDeep("the path", path); reason != "" {
		return script.Invalid("%s", reason)
	}
	return script.Bool(true)
}

// tooDeep returns why path cannot be a prefix, or "".
func tooDeep(field string, path script.Arg) string {
	if depth := strings.Count(path.Value(), "/"); depth > maxDepth {
		return fmt.Sprintf("%s has %d segments; the limit for a prefix is %d", field, depth, maxDepth)
	}
	return ""
}

func redirectStatus(field string, status int) script.Arg {
	switch status {
	case 0, http.StatusMovedPermanently, http.StatusFound, http.StatusSeeOther,
		http.StatusTemporaryRedirect, http.StatusPermanentRedirect:
		return script.Int(status)
	}
	return script.Invalid("%s is %d; it must be 301, 302, 303, 307, 308 or 0", field, status)
}

// A record is a decoded route or redirect. It is shared, and never changes.
type record struct {
	handler string
	params  []string // names and values in turn
	prefix  bool
	status  int
	target  string
	rest    string // with its leading slash
	size    int
}

// What a record and each of its strings take in memory, besides their text.
const recordBytes, stringBytes = 112, 16

var errCorruptRoute = errors.New("corrupt record: a route cannot be read")

// unpackRoute undoes Route.record. It reports false for anything else, such as a redirect.
func unpackRoute(packed string) (*record, bool) {
	r := script.Unpack(packed)
	rec := &record{handler: r.Text()}
	for pairs := r.Record(); pairs.More(); {
		rec.params = append(rec.params, pairs.Text(), pairs.Text())
	}
	rec.prefix = r.Text() != ""
	rec.size = recordBytes + len(packed) + stringBytes*cap(rec.params)
	return rec, r.Err() == nil
}

// readRecord reads a route or a redirect from lua/lookup.lua or lua/list.lua.
func readRecord(r *script.Reply) *record {
	packed := r.Text()
	if packed == "" {
		status, target := r.Int(), r.Text()
		return &record{status: status, target: target, size: recordBytes + len(target)}
	}
	rec, isRoute := unpackRoute(packed)
	if !isRoute {
		r.Fail(errCorruptRoute)
	}
	return rec
}

func sizeOf(path string, rec *record) int {
	if rec == nil {
		return len(path)
	}
	return len(path) + rec.size + len(rec.rest)
}

func (rec *record) route() Route {
	route := Route{Handler: rec.handler, Prefix: rec.prefix}
	if len(rec.params) > 0 {
		route.Params = make(map[string]string, len(rec.params)/2)
		for i := 0; i < len(rec.params); i += 2 {
			route.Params[rec.params[i]] = rec.params[i+1]
		}
	}
	return route
}
