package shorturl

import (
	"crypto/rand"
	"regexp"
	"strings"
	"time"

	"github.com/redkit/redkit/internal/script"
	"github.com/redkit/redkit/internal/urlpath"
)

// A Draft is a link to create.
type Draft struct {
	// URL is the target: http or https, up to 4 KiB. Spaces and invisible marks
	// around it are dropped.
	URL string

	// Code is 1 to 64 ASCII letters, digits, hyphens and underscores. Letter
	// case does not matter. The default is 16 characters with 80 random bits.
	Code string

	// Expires is when the link ends. The default is never.
	Expires time.Time

	// MaxVisits ends the link after so many visits. The default, 0, is no cap.
	MaxVisits int64

	// IdempotencyKey makes Create safe to retry. For 24 hours, another Create
	// with this key returns the first link, or redkit.ErrNotFound once that is
	// deleted.
	IdempotencyKey string
}

// A Change is an edit of a link. A nil field stays as it is.
type Change struct {
	URL       *string
	Expires   *time.Time // the zero Time for never; a past one ends the link
	MaxVisits *int64     // 0 for no cap; earlier visits count towards it
}

// A Link is a stored link.
type Link struct {
	Code      string // in lower case
	URL       string
	Created   time.Time
	Expires   time.Time // zero for never
	MaxVisits int64     // 0 for no cap
	Visits    int64     // the total
	Ended     bool      // it has expired or reached its cap
}

var codePattern = regexp.MustCompile(`^[A-Za-z0-9_-]{1,64}$`)

func codeArg(code string) script.Arg {
	if code = urlpath.Trim(code); !codePattern.MatchString(code) {
		return script.Invalid("the code must be 1 to 64 ASCII letters, digits, hyphens and underscores")
	}
	return script.Raw(strings.ToLower(code))
}

func randomCode() string { return rand.Text()[:16] }

func targetArg(url string) script.Arg {
	if scheme, _, _ := strings.Cut(strings.ToLower(urlpath.Trim(url)), "://"); scheme != "http" && scheme != "https" {
		return script.Invalid("URL must start with http:// or https://")
	}
	return urlpath.Link("URL", url)
}

func capArg(visits int64) script.Arg { return script.Range("MaxVisits", visits, 0, script.MaxExact) }

// fields packs the names and values of the hash fields that c sets.
func (c Change) fields() script.Arg {
	var fields []script.Arg
	if c.URL != nil {
		fields = append(fields, script.Raw("url"), targetArg(*c.URL))
	}
	if c.Expires != nil {
		fields = append(fields, script.Raw("expires"), script.Time("Expires", *c.Expires))
	}
	if c.MaxVisits != nil {
		fields = append(fields, script.Raw("cap"), capArg(*c.MaxVisits))
	}
	return script.Pack(fields...)
}

// readLink reads what describe returns in lua/lib/link.lua.
func readLink(r *script.Reply) Link {
	link := Link{Code: r.Text(), Ended: r.Bool(), URL: r.Text(), Created: r.Time()}
	if !r.Nil() {
		link.Expires = r.Time()
	}
	link.MaxVisits, link.Visits = r.Int64(), r.Int64()
	return link
}

func readListedLink(r *script.Reply) Link {
	fields := r.List()
	return readLink(&fields)
}
