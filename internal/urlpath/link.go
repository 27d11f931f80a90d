package urlpath

import (
	"net/url"
	"strings"
	"unicode"
	"unicode/utf8"

	whatwgerrors "github.com/nlnwa/whatwg-url/errors"
	whatwg "github.com/nlnwa/whatwg-url/url"

	"github.com/redkit/redkit/internal/script"
)

const maxLink = 4 << 10

// Link is an http or https URL that a browser can open, a path on the same
// site, or empty. It loses its padding and is otherwise kept as written, so
// that what is stored does not depend on the version of a parser. [Location]
// and [URI] print it.
func Link(field, link string) script.Arg {
	link = Trim(link)
	switch {
	case link == "" || len(link) > maxLink:
		return script.Text(field, link, maxLink)
	case strings.ContainsFunc(link, unicode.IsControl):
		return script.Invalid("%s has a control character", field)
	case isSitePath(link):
		return script.Raw(link)
	}
	scheme, authority, rest := split(link)
	// Browsers end a host at a backslash, and html/template does not.
	if !isWeb(scheme) || authority == "" || strings.Contains(authority, `\`) {
		return script.Invalid("%s must start with http://host, https://host or a single /", field)
	}
	u, err := parse(link)
	if err != nil {
		return script.Invalid("%s is malformed: %s", field, whatwgerrors.Type(err))
	}
	// To a browser, https://https://a.example is a page of the host "https".
	hostIsScheme := strings.HasSuffix(authority, ":") && strings.HasPrefix(rest, "//")
	if hostIsScheme || isWeb(u.Host()) {
		return script.Invalid("%s has a second scheme in place of its host", field)
	}
	return script.Raw(link)
}

// Location returns a stored URL as a browser prints it: in ASCII, with its host
// in punycode. One that no browser can open stays as it is written.
func Location(link string) string {
	link = Trim(link)
	u, err := parse(link)
	if err != nil {
		return link
	}
	return u.Href(false)
}

// URI returns a stored link as an absolute URI of RFC 3986, which allows fewer
// characters than browsers do. A path is resolved against site.
func URI(site, link string) string {
	if link = Trim(link); link == "" {
		return ""
	}
	if isSitePath(link) {
		// Not by a shared base URL, which the parser writes to.
		scheme, authority, _ := split(site)
		link = scheme + "://" + authority + link
	}
	scheme, authority, rest := split(Location(link))
	page, fragment, hasFragment := strings.Cut(rest, "#")
	uri := scheme + "://" + escape(authority, "[]") + escape(page, "/?")
	if hasFragment {
		uri += "#" + escape(fragment, "/?")
	}
	return uri
}

// WrittenHost returns the host name of a URL that Link accepts, in lower case
// and not in punycode. Feeds make GUIDs of it, so it must never change.
func WrittenHost(link string) string {
	u, err := url.Parse(strings.Trim(link, " \t\r\n"))
	if err != nil {
		u, err = url.Parse(URI("", link))
	}
	if err != nil {
		return ""
	}
	return strings.ToLower(u.Hostname())
}

func parse(link string) (*whatwg.Url, error) {
	if !utf8.ValidString(link) {
		// The parser would turn these bytes into U+FFFD, which is another page.
		link = escape(link, `/\?#[]%`)
	}
	return whatwg.Parse(link)
}

// split cuts a URL into its scheme, its host with any user and port, and the rest.
func split(link string) (scheme, authority, rest string) {
	scheme, link, _ = strings.Cut(link, "://")
	if end := strings.IndexAny(link, "/?#"); end >= 0 {
		return scheme, link[:end], link[end:]
	}
	return scheme, link, ""
}

func isWeb(scheme string) bool {
	scheme = strings.ToLower(scheme)
	return scheme == "http" || scheme == "https"
}

// isSitePath leaves out //host and /\host, which browsers read as another site.
func isSitePath(link string) bool {
	return strings.HasPrefix(link, "/") && !strings.HasPrefix(link, "//") && !strings.HasPrefix(link, `/\`)
}
