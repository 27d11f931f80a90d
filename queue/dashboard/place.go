package dashboard

import (
	"maps"
	"net/http"
	"net/url"
)

// A place is an address in the dashboard: a query string, which can hold any bytes.
// An empty tenant means the jobs that have none, and an absent one means all.
type place struct{ url.Values }

// With returns the place with one parameter set.
func (p place) With(key, value string) place {
	next := url.Values{}
	maps.Copy(next, p.Values)
	next.Set(key, value)
	return place{next}
}

// Only returns the place with just these of its parameters.
func (p place) Only(keys ...string) place {
	next := url.Values{}
	for _, key := range keys {
		if p.Has(key) {
			next.Set(key, p.Get(key))
		}
	}
	return place{next}
}

// View returns the page that the place shows, without any action or notice.
func (p place) View() place { return p.Only("queue", "tenant", "state", "at", "job") }

func (p place) String() string { return "?" + p.Encode() }

// redirect leaves the path to the browser. http.Redirect would fill it in from the
// request, which may have lost its prefix.
func (p place) redirect(w http.ResponseWriter) {
	w.Header().Set("Location", p.String())
	w.WriteHeader(http.StatusSeeOther)
}
