package urlpath_test

import (
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/redkit/redkit"
	"github.com/redkit/redkit/internal/script"
	"github.com/redkit/redkit/internal/urlpath"
)

var spellings = map[string][]string{
	"/":                   {"//", "/.", "/..", "/a/..", "/%2e%2E/"},
	"/news":               {"/news/", "//news", "/x/../news", "/../news/.", "/NEWS", "/%4eews", " /news\n"},
	"/caf%C3%A9":          {"/café", "/CAFÉ", "/cafe\u0301", "/CAFE%cc%81", "/caf%c3%89"},
	"/caf%E9":             {"/CAF\xe9", "/caf%e9"},
	"/a%2Fb":              {"/a%2fb"},
	"/a%252fb":            {"/a%252Fb"},
	"/a%20b":              {"/a b"},
	"/a+b:c@d":            {"/a%2Bb%3Ac%40d"},
	"/100%25":             {"/100%"},
	"/%25zz%254":          {"/%zz%4"},
	"/%5Chost":            {`/\host`, "/%5chost"},
	"/%09/host":           {"/\t/host"},
	"/%3F%23":             {"/%3f%23"},
	"/.well-known/...":    {"/.well-known/.../"},
	"/%CE%BF%CF%83":       {"/ΟΣ", "/ος"},
	"/s%C4%B1k":           {"/Sık"},
	"/stra%C3%9Fe":        {"/Straße", "/STRAẞE"},
	"/%EA%B0%80/%00%0D-x": {"/\u1100\u1161/\x00\r-x"},
}

func TestSpellingsOfAPathAgree(t *testing.T) {
	for want, others := range spellings {
		for _, path := range append(others, want) {
			assert.Equal(t, want, urlpath.Canonical("path", path, false).Value(), "%q", path)
		}
	}
	assert.Equal(t, "/CAF%C3%89/A%E9", urlpath.Canonical("path", "/CAFE\u0301/A%e9/", true).Value())
}

func TestWhatIsNoPathIsRefused(t *testing.T) {
	for _, path := range []string{
		"", " ", "news", "https://example.com/news", "/a?b=c", "/a#top",
		"/" + strings.Repeat("a", 1024), "/" + strings.Repeat("é", 512), strings.Repeat("/", 1<<20),
	} {
		assert.ErrorIs(t, script.Check("op", urlpath.Canonical("path", path, false)), redkit.ErrInvalid, "%.40q", path)
	}
	assert.NoError(t, script.Check("op", urlpath.Canonical("path", "/a"+strings.Repeat("%C3%A9", 511), false)))
}

func FuzzCanonicalIsStableRequestableAndOnSite(f *testing.F) {
	for _, others := range spellings {
		for _, path := range others {
			f.Add(path, false)
			f.Add(path, true)
		}
	}
	f.Add("/İᾼ\u0301\u212a", false)
	f.Add("/a"+strings.Repeat("\u0323\u0301\u0345", 20), false)
	f.Fuzz(func(t *testing.T, path string, keepCase bool) {
		canonical := urlpath.Canonical("path", path, keepCase).Value()
		if canonical == "" {
			return
		}
		require.Equal(t, canonical, urlpath.Canonical("path", canonical, keepCase).Value())
		require.Equal(t, canonical, urlpath.Canonical("path", canonical+"/", keepCase).Value())
		require.Regexp(t, `^/$|^(/[^/\\?#\x00- \x7f-\x{10ffff}]+)+$`, canonical)
		r, err := http.NewRequest(http.MethodGet, "http://site.test"+canonical, nil)
		require.NoError(t, err)
		require.Equal(t, canonical, r.URL.RequestURI())
	})
}

func TestRequestedKeepsEncodedSlashes(t *testing.T) {
	u, err := url.ParseRequestURI("/a%2Fb|é")
	require.NoError(t, err)
	assert.Equal(t, "/a%2Fb|é", urlpath.Requested(u))

	u.Path = "/rewritten?"
	assert.Equal(t, "/rewritten%3F", urlpath.Requested(u))
}

func TestLinksStayOnTheWebOrTheSite(t *testing.T) {
	for _, link := range []string{
		"", "/", "/news/7?a=b#c", "/café", "http://example.com", "HTTPS://example.com:8/a b", "/50%-off",
		"https://a.example/https://b.example", "https://a.example?b=https://c", "http://my_host:/a", "/അവന്\u200d",
	} {
		got := urlpath.Link("URL", "\ufeff "+link+"\u00a0\u200b\n")
		require.NoError(t, script.Check("op", got), "%q", link)
		assert.Equal(t, link, got.Value())
	}
	for _, link := range []string{
		"javascript:alert(1)", "data:text/html,x", "ftp://example.com", "example.com/a", "news/7", "//example.com",
		`/\example.com`, "/\t/example.com", "http:example.com", "https:///a", "http://:80", "http://a b/", "/#\x00",
		"/" + strings.Repeat("a", 4096), "\u200b//example.com", "/\n/example.com", "http://a.example:99999", "http://1.2.3.256",
		"https://https://a.example", "http://HTTPS//a.example", "https://ftp://a.example", `https://a.example\@b.example`,
	} {
		assert.ErrorIs(t, script.Check("op", urlpath.Link("URL", link)), redkit.ErrInvalid, "%.40q", link)
	}
}

func FuzzLinksPrintAsURIsAndPathsStayOnSite(f *testing.F) {
	for _, link := range []string{
		"/a[1]?b=^|%#c#d", "/.//x", `/a/..\/x`, "/%2e//x", "/\u200b/x", "/\xff%", "https://u%:[p]@bücher.example/%é", "http://[::1]/`{}",
	} {
		f.Add(link)
	}
	const char = `([\w.~!$&'()*+,;=:@-]|%[[:xdigit:]]{2})`
	uriPattern := regexp.MustCompile(`^https?://` + char + `*(\[[[:xdigit:]:]+\](:\d+)?)?/(` + char + `|[/?])*(#(` + char + `|[/?])*)?$`)
	spellingPattern := regexp.MustCompile(`^(/` + char + `+)*/?$`)
	f.Fuzz(func(t *testing.T, pasted string) {
		require.Regexp(t, spellingPattern, urlpath.Spelling(pasted))
		link := urlpath.Link("URL", pasted).Value()
		if link == "" {
			return
		}
		uri := urlpath.URI("https://site.test/a", link)
		require.Regexp(t, uriPattern, uri)
		require.Equal(t, uri, urlpath.URI("", uri))
		if link[0] == '/' {
			require.True(t, strings.HasPrefix(uri, "https://site.test/"), uri)
		}
	})
}
