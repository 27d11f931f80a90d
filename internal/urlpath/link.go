package urlpath

import (
	"errors"
	"net/url"
	"strings"
	"unicode"

	"github.com/redkit/redkit/internal/script"
)

const maxLink = 4 << 10

// Link is an http or https URL, a path on the same site, or empty. It loses
// the spaces around it, and is otherwise kept as written.
func Link(field, link string) script.Arg {
	link = strings.Trim(link, padding)
	if link == "" || len(link) > maxLink {
		return script.Text(field, link, maxLink)
	}
	if strings.ContainsFunc(link, unicode.IsControl) {
		return script.Invalid("%s has a control character", field)
	}
	u, err := url.Parse(link)
	if err != nil {
		return script.Invalid("%s is malformed: %v", field, errors.Unwrap(err))
	}
	onWeb := (u.Scheme == "http" || u.Scheme == "https") && u.Hostname() != ""
	// Browsers read both //host and /\host as another site.
	onSite := link[0] == '/' && !strings.HasPrefix(link, "//") && !strings.HasPrefix(link, `/\`)
	if !onWeb && !onSite {
		return script.Invalid("%s must start with http://host, https://host or a single /", field)
	}
	return script.Raw(link)
}
