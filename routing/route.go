package routing

import (
	"fmt"

	"github.com/redkit/redkit/internal/script"
)

// A Route says what serves a path.
type Route struct {
	// Handler is a name in the map given to [Table.Handler]. It is required,
	// and takes up to 200 bytes.
	Handler string

	// Params are what the handler reads with Request.PathValue, such as the id
	// of a page. They take up to 64 KiB together.
	Params map[string]string
}

func (r Route) record() script.Arg {
	return script.Pack(
		script.Filled("Handler", r.Handler, script.MaxName), script.Pairs("Params", r.Params, script.MaxBody))
}

// A Match is what a path leads to: a route, or else a redirect.
type Match struct {
	// Route is zero for a redirect. Its Params are the caller's to change.
	Route Route

	// Path is the path that matched, in canonical form.
	Path string

	// RedirectTo is the canonical path that the route has moved to, or empty.
	RedirectTo string
}

// readMatch reads a record from lua/lookup.lua.
func readMatch(path, record string) (match Match, status int, err error) {
	if record == "" {
		return Match{}, 0, errNoRoute
	}
	match.Path = path
	r := script.Unpack(record)
	if match.Route.Handler = r.Text(); match.Route.Handler != "" {
		match.Route.Params = r.Pairs()
	} else {
		status, match.RedirectTo = r.Int(), r.Text()
	}
	if r.Err() != nil {
		return Match{}, 0, fmt.Errorf("%s: %w", lookupName, r.Err())
	}
	return match, status, nil
}
