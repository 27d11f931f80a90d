package topstory_test

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/redkit/redkit"
	"github.com/redkit/redkit/internal/testenv"
	"github.com/redkit/redkit/topstory"
)

func onlyItem(t *testing.T, feed *topstory.Feed, format topstory.Format, c topstory.Channel) (self string, only item) {
	t.Helper()
	h, err := feed.Handler(format, c, nil)
	require.NoError(t, err)
	self, items := parse(t, format, request(h, http.MethodGet, "").Body.Bytes())
	require.Len(t, items, 1)
	return self, items[0]
}

func TestFeedLinksAreValidAndNameTheSamePage(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		feed := newFeed(t, env, topstory.Options{})
		story := add(t, feed, topstory.Draft{Headline: "a"})
		for pasted, want := range map[string]string{
			"/wiki/AC%2FDC_é":          "https://example.com/wiki/AC%2FDC_%C3%A9",
			"/a[1]?ids[]=1":            "https://example.com/a%5B1%5D?ids%5B%5D=1",
			"https://bücher.example/a": "https://xn--bcher-kva.example/a",
			"/50%-off?a=^|%#b#c":       "https://example.com/50%25-off?a=%5E%7C%25#b%23c",
			"http://[::1]:8080/[a]":    "http://[::1]:8080/%5Ba%5D",
			"/caf\xe9":                 "https://example.com/caf%E9",
			"/.//other.example":        "https://example.com//other.example",
			"\u200b/a\u00a0":           "https://example.com/a",
		} {
			_, err := feed.Edit(t.Context(), story.ID, topstory.Change{URL: &pasted})
			assert.NoError(t, err, pasted)
			c := channel
			c.SelfURL = pasted
			for _, format := range formats {
				self, got := onlyItem(t, feed, format, c)
				assert.Equal(t, []string{want, want}, []string{self, got.URL})
			}
		}
	})
}

func TestGUIDsUseTheHostNameAsItIsWritten(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		feed := newFeed(t, env, topstory.Options{})
		add(t, feed, topstory.Draft{Headline: "a"})
		for site, host := range map[string]string{
			"https://Example.com:443/a": "example.com", "https://BÜcher.example": "bücher.example",
			"https://b%C3%BCcher.example": "bücher.example", "http://[0:0::1]:80": "0:0::1", "http://127.1": "127.1",
			"https://example.com\u00a0": "example.com\u00a0", "\ufeffhttps://example.com/5%": "example.com",
		} {
			c := channel
			c.SiteURL = site
			_, got := onlyItem(t, feed, topstory.Atom, c)
			sum := sha256.Sum256(fmt.Appendf(nil, "%s test:news 1", host))
			assert.True(t, strings.HasSuffix(got.ID, hex.EncodeToString(sum[10:16])), "%q gives %s", site, got.ID)
		}
	})
}

func TestStoredLinksAreServedAndImportedOnesChecked(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		feed, ctx := newFeed(t, env, topstory.Options{}), t.Context()
		story := add(t, feed, topstory.Draft{Headline: "a"})
		importStory := func() (redkit.ImportReport, error) {
			return feed.Import(ctx, func(yield func(topstory.Story, error) bool) { yield(story, nil) }, nil)
		}
		for stored, want := range map[string]string{
			"https://Bücher.example":       "https://xn--bcher-kva.example/",
			"/a\u00a0":                     "https://example.com/a",
			"https://a.example:99999/é[1]": "https://a.example:99999/%C3%A9%5B1%5D",
		} {
			require.NoError(t, env.Client.HSet(ctx, "test:topstory:{news}:urls", "0000000000000000001", stored).Err())
			_, got := onlyItem(t, feed, topstory.RSS, channel)
			assert.Equal(t, want, got.URL)
		}

		story.ID, story.URL = 2, "https://a.example:99999/"
		_, err := importStory()
		assert.ErrorIs(t, err, redkit.ErrInvalid)
		story.URL = "/a\u00a0"
		_, err = importStory()
		require.NoError(t, err)
		imported, err := feed.Get(ctx, 2)
		require.NoError(t, err)
		assert.Equal(t, "/a", imported.URL)
	})
}
