package topstory

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/redkit/redkit/internal/instance"
	"github.com/redkit/redkit/internal/script"
	"github.com/redkit/redkit/internal/urlpath"
)

var serve = latest.Named("topstory: Handler")

// A Channel describes a feed to its readers. Its text is plain, not HTML.
type Channel struct {
	// Title is required.
	Title string

	// Description and Author, which the formats require, default to Title.
	Description, Author string

	// SiteURL is the site's http or https address, and is required. Paths are
	// resolved against it. Its host name is part of every GUID.
	SiteURL string

	// SelfURL is where the handler is served, as a URL or a path. It is required.
	SelfURL string
}

// HandlerOptions adjusts [Feed.Handler].
type HandlerOptions struct {
	// Stories is the most stories to serve, up to 1,000. The default is 20, or
	// 1,000 if Within is set.
	Stories int

	// Within serves only the stories younger than this. The default, 0, sets no
	// limit.
	Within time.Duration

	// OnError, if set, hears why a request got 503.
	OnError func(*http.Request, error)
}

type handler struct {
	feed    *Feed
	format  Format
	channel Channel
	host    string
	query   query
	onError func(*http.Request, error)
}

// Handler serves the newest stories to feed readers, for GET and HEAD. Its ETag
// is a hash of the document, so a reader gets 304 until that changes. It answers
// 503 when Redis fails.
func (f *Feed) Handler(format Format, c Channel, o *HandlerOptions) (http.Handler, error) {
	opts, n := instance.Options(o), 20
	if opts.Within > 0 {
		n = script.MaxPage
	}
	n = cmp.Or(opts.Stories, n)
	site, self := urlpath.Link("SiteURL", c.SiteURL), urlpath.Link("SelfURL", c.SelfURL)
	host := urlpath.WrittenHost(c.SiteURL)
	if err := script.Check(serve.Name(),
		script.Require(format.ContentType() != "", "the format must be RSS, Atom or JSON"),
		script.Require(strings.TrimSpace(c.Title) != "", "Title is empty"),
		site, script.Require(host != "", "SiteURL must be an http or https URL, such as https://example.com"),
		self, script.Require(self.Value() != "", "SelfURL is empty"),
		script.Page("Stories", n), script.Duration("Within", opts.Within, 0),
	); err != nil {
		return nil, err
	}
	c.Description, c.Author = cmp.Or(c.Description, c.Title), cmp.Or(c.Author, c.Title)
	c.SiteURL = urlpath.URI("", site.Value())
	c.SelfURL = urlpath.URI(c.SiteURL, self.Value())
	return &handler{f, format, c, host, query{n: n, within: opts.Within}, opts.OnError}, nil
}

func (h *handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.Method != http.MethodGet && r.Method != http.MethodHead {
		w.Header().Set("Allow", "GET, HEAD")
		http.Error(w, "A feed takes GET or HEAD.", http.StatusMethodNotAllowed)
		return
	}
	var body []byte
	stories, _, err := h.feed.stories.read(r.Context(), serve, h.query)
	if err == nil {
		body, err = h.format.encode(h.channel, h.entries(stories))
	}
	if err != nil {
		if h.onError != nil {
			h.onError(r, err)
		}
		http.Error(w, "The feed is unavailable.", http.StatusServiceUnavailable)
		return
	}
	sum := sha256.Sum256(body)
	w.Header().Set("ETag", fmt.Sprintf(`"%x"`, sum[:16]))
	w.Header().Set("Content-Type", h.format.ContentType()+"; charset=utf-8")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	if w.Header().Get("Cache-Control") == "" {
		w.Header().Set("Cache-Control", "no-cache")
	}
	// No Last-Modified: it misses deletes, and edits within one second.
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(body))
}

func (h *handler) entries(stories []Story) []entry {
	entries := make([]entry, len(stories))
	for i, s := range stories {
		s.URL = urlpath.URI(h.channel.SiteURL, s.URL)
		entries[i] = entry{Story: s, guid: h.guid(s.ID), updated: s.Date}
		if s.Edited.After(s.Date) {
			entries[i].updated = s.Edited
		}
	}
	return entries
}

// guid is a version 8 UUID, made of nothing that an edit can change.
func (h *handler) guid(id int64) string {
	u := sha256.Sum256(fmt.Appendf(nil, "%s %s %d", h.host, h.feed.identity, id))
	u[6], u[8] = u[6]&0x0f|0x80, u[8]&0x3f|0x80
	return fmt.Sprintf("urn:uuid:%x-%x-%x-%x-%x", u[:4], u[4:6], u[6:8], u[8:10], u[10:16])
}
