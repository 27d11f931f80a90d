package topstory_test

import (
	"cmp"
	"encoding/json"
	"encoding/xml"
	"html"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/redkit/redkit"
	"github.com/redkit/redkit/internal/testenv"
	"github.com/redkit/redkit/redkittest"
	"github.com/redkit/redkit/topstory"
)

var (
	formats = []topstory.Format{topstory.RSS, topstory.Atom, topstory.JSON}
	channel = topstory.Channel{Title: "News", SiteURL: "https://example.com", SelfURL: "/feed"}
)

type link struct {
	Href string `xml:"href,attr"`
	Rel  string `xml:"rel,attr"`
	Text string `xml:",chardata"`
}

// An item is a story in any of the formats.
type item struct {
	ID      string `xml:"id" json:"id"`
	GUID    string `xml:"guid"`
	Title   string `xml:"title" json:"title"`
	Text    string `xml:"content" json:"content_text"`
	HTML    string `xml:"description"`
	Link    link   `xml:"link"`
	URL     string `json:"url"`
	Date    string `xml:"published" json:"date_published"`
	PubDate string `xml:"pubDate"`
}

func parse(t *testing.T, format topstory.Format, body []byte) (self string, items []item) {
	t.Helper()
	var doc struct {
		Self     string `json:"feed_url"`
		Items    []item `xml:"http://www.w3.org/2005/Atom entry" json:"items"`
		Links    []link `xml:"http://www.w3.org/2005/Atom link"`
		RSSItems []item `xml:"channel>item"`
		RSSLinks []link `xml:"http://www.w3.org/2005/Atom channel>link"`
	}
	require.True(t, utf8.Valid(body))
	if format == topstory.JSON {
		require.NoError(t, json.Unmarshal(body, &doc))
		require.NotNil(t, doc.Items)
	} else {
		require.NoError(t, xml.Unmarshal(body, &doc))
	}
	for _, l := range append(doc.Links, doc.RSSLinks...) {
		if l.Rel == "self" {
			doc.Self = l.Href
		}
	}
	for _, i := range append(doc.Items, doc.RSSItems...) {
		i.ID, i.URL = cmp.Or(i.ID, i.GUID), cmp.Or(i.URL, i.Link.Href, i.Link.Text)
		items = append(items, i)
	}
	return doc.Self, items
}

func request(h http.Handler, method, etag string) *httptest.ResponseRecorder {
	w, r := httptest.NewRecorder(), httptest.NewRequest(method, "/feed", nil)
	r.Header.Set("If-None-Match", etag)
	h.ServeHTTP(w, r)
	return w
}

func TestETagHoldsUntilTheDocumentChanges(t *testing.T) {
	for _, format := range formats {
		t.Run(format.ContentType(), func(t *testing.T) {
			testenv.Run(t, func(t *testing.T, env *testenv.Env) {
				feed, etag := newFeed(t, env, topstory.Options{}), ""
				h, err := feed.Handler(format, channel, &topstory.HandlerOptions{Stories: 2, Within: 2 * time.Hour})
				require.NoError(t, err)
				changed := func(n int) []item {
					t.Helper()
					w := request(h, http.MethodGet, etag)
					require.Equal(t, http.StatusOK, w.Code)
					etag = w.Header().Get("ETag")
					assert.Equal(t, http.StatusNotModified, request(h, http.MethodGet, etag).Code)
					head := request(h, http.MethodHead, "")
					assert.Equal(t, w.Header(), head.Header())
					assert.Zero(t, head.Body.Len())
					self, items := parse(t, format, w.Body.Bytes())
					assert.Equal(t, "https://example.com/feed", self)
					require.Len(t, items, n)
					return items
				}
				changed(0)
				story := add(t, feed, topstory.Draft{Headline: "Q&A: 1 < 2", URL: "/a b?q=é f"})
				first := changed(1)[0]
				assert.Equal(t, story.Headline, first.Title)
				assert.Equal(t, "https://example.com/a%20b?q=%C3%A9%20f", first.URL)
				assert.Contains(t, []string{"2026-01-05T12:00:00.123457Z", "Mon, 05 Jan 2026 12:00:00 +0000"}, first.Date+first.PubDate)

				_, err = feed.Edit(t.Context(), story.ID, topstory.Change{Headline: new("edited"), URL: new("/b")})
				require.NoError(t, err)
				assert.Equal(t, first.ID, changed(1)[0].ID)

				add(t, feed, topstory.Draft{Headline: "due", Date: env.Now().Add(time.Hour)})
				env.Advance(time.Minute)
				assert.Equal(t, http.StatusNotModified, request(h, http.MethodGet, etag).Code)
				env.Advance(59 * time.Minute)
				due := changed(2)[0]
				assert.NotEqual(t, first.ID, due.ID)
				assert.Empty(t, due.URL)
				add(t, feed, topstory.Draft{Headline: "third"})
				changed(2)
				env.Advance(2 * time.Hour)
				changed(0)
			})
		})
	}
}

func TestHandlerFailures(t *testing.T) {
	rdb := redis.NewClient(&redis.Options{Addr: redkittest.New(t).Server.Addr()})
	require.NoError(t, rdb.Close())
	feed, err := topstory.New(rdb, "news", nil)
	require.NoError(t, err)
	for cause, c := range map[string]topstory.Channel{
		"Title":   {SiteURL: "https://example.com", SelfURL: "/feed"},
		"SiteURL": {Title: "a", SiteURL: "example.com", SelfURL: "/feed"},
		"SelfURL": {Title: "a", SiteURL: "https://example.com"},
	} {
		_, err := feed.Handler(topstory.RSS, c, nil)
		assert.ErrorIs(t, err, redkit.ErrInvalid)
		assert.ErrorContains(t, err, cause)
	}
	_, err = feed.Handler(0, channel, nil)
	assert.ErrorContains(t, err, "format")

	var heard error
	h, err := feed.Handler(topstory.RSS, channel, &topstory.HandlerOptions{OnError: func(_ *http.Request, err error) { heard = err }})
	require.NoError(t, err)
	assert.Equal(t, http.StatusMethodNotAllowed, request(h, http.MethodPost, "").Code)
	assert.Equal(t, http.StatusServiceUnavailable, request(h, http.MethodGet, "").Code)
	assert.ErrorIs(t, heard, redis.ErrClosed)
}

// inXML is text as XML 1.0 can hold it.
func inXML(text string) string {
	return strings.Map(func(r rune) rune {
		if r < ' ' && r != '\t' && r != '\n' && r != '\r' || r == 0xFFFE || r == 0xFFFF {
			return utf8.RuneError
		}
		return r
	}, text)
}

func FuzzFeedContent(f *testing.F) {
	for _, text := range []string{"]]>", "\x00\x1b\uffff", "\xff\xed\xa0\x80", "<b>a</b> &amp; <br>\r\n", "</title></item>", `"\`} {
		f.Add(text, text, "/p?"+strings.Trim(text, "\x00\x1b"))
	}
	f.Add("a", "", "javascript:alert(1)")
	rdb := redkittest.New(f).Client
	f.Fuzz(func(t *testing.T, headline, description, url string) {
		require.NoError(t, rdb.FlushAll(t.Context()).Err())
		feed, err := topstory.New(rdb, "news", &topstory.Options{MaxStale: time.Hour})
		require.NoError(t, err)
		if _, err := feed.Add(t.Context(), topstory.Draft{Headline: headline, Description: description, URL: url}); err != nil {
			require.ErrorIs(t, err, redkit.ErrInvalid)
			return
		}
		c := channel
		c.Title, c.Description = headline, description
		for _, format := range formats {
			h, err := feed.Handler(format, c, nil)
			require.NoError(t, err)
			_, items := parse(t, format, request(h, http.MethodGet, "").Body.Bytes())
			require.Len(t, items, 1)
			got := items[0]
			assert.Regexp(t, `^(https?://[!-~]+)?$`, got.URL)
			switch format {
			case topstory.JSON:
				assert.Equal(t, []string{string([]rune(headline)), string([]rune(description))}, []string{got.Title, got.Text})
			case topstory.Atom:
				assert.Equal(t, []string{inXML(headline), inXML(description)}, []string{got.Title, got.Text})
			case topstory.RSS:
				assert.NotRegexp(t, `<[A-Za-z/!?]`, got.Title)
				assert.Contains(t, []string{got.Title, html.UnescapeString(got.Title)}, inXML(headline))
				text := strings.ReplaceAll(got.HTML, "<br>\n", "\n")
				assert.NotContains(t, text, "<")
				assert.Equal(t, inXML(description), html.UnescapeString(text))
			}
		}
	})
}
