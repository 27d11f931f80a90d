package shorturl_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/redkit/redkit"
	"github.com/redkit/redkit/internal/testenv"
	"github.com/redkit/redkit/routing/shorturl"
)

// getWith sends a GET with one header, given as "Name: value".
func getWith(h http.Handler, path, header string) *httptest.ResponseRecorder {
	w, r := httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, path, nil)
	name, value, _ := strings.Cut(header, ": ")
	r.Header.Set(name, value)
	h.ServeHTTP(w, r)
	return w
}

func visits(t *testing.T, s *shorturl.Store, code string) int {
	t.Helper()
	link, err := s.Get(t.Context(), code)
	require.NoError(t, err)
	return int(link.Visits)
}

func TestTargetsAreSentAsABrowserReadsThem(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		s, ctx := open(t, env, nil, shorturl.Draft{URL: target, Code: "stored"}), t.Context()
		location := func(code string) string { return request(s.Handler(nil), "GET", "/"+code).Header().Get("Location") }
		store := func(url string) {
			require.NoError(t, env.Client.HSet(ctx, "test:shorturl:{links}:link:stored", "url", url).Err())
		}
		for pasted, want := range map[string]string{
			"https://a.example/b\u00a0":       "https://a.example/b",
			"\ufeffhttps://a.example/b\u200b": "https://a.example/b",
			"https://a.example/50%-off":       "https://a.example/50%-off",
			"HTTPS://Bücher.example/é b":      "https://xn--bcher-kva.example/%C3%A9%20b",
			"https://a.example/a%2Fb?c[]=1|2": "https://a.example/a%2Fb?c[]=1|2",
			"https://a.example/caf\xe9":       "https://a.example/caf%E9",
		} {
			link, err := s.Create(ctx, shorturl.Draft{URL: pasted})
			if assert.NoError(t, err, pasted) {
				assert.Equal(t, want, location(link.Code))
			}
			store(pasted)
			assert.Equal(t, want, location("stored"))
		}
		for _, bad := range []string{"https://a.example:99999/", "https://https://a.example"} {
			_, err := s.Create(ctx, shorturl.Draft{URL: bad})
			assert.ErrorIs(t, err, redkit.ErrInvalid, bad)
		}
		store("https://a.example:99999/")
		assert.Equal(t, "https://a.example:99999/", location("stored"))
	})
}

func TestACodeMayHavePaddingOrATrailingSlash(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		s := open(t, env, nil, shorturl.Draft{URL: target, Code: "party"}, shorturl.Draft{URL: target, Code: "s"})
		mux := http.NewServeMux()
		mux.Handle("/s/{code...}", s.Handler(nil))
		mux.Handle("/t/", http.StripPrefix("/t", s.Handler(nil)))
		for path, status := range map[string]int{
			"/s/party": 302, "/s/party/": 302, "/s/party%E2%80%8B": 302, "/s/party/%C2%A0": 302, "/t/party/": 302,
			"/s/": 404, "/s/party/more": 404,
		} {
			assert.Equal(t, status, request(mux, "GET", path).Code, path)
		}
		_, err := s.Get(t.Context(), "\ufeffparty\u200b")
		assert.NoError(t, err)
	})
}

func TestAPreviewLeavesTheVisitToThePerson(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		s := open(t, env, nil, shorturl.Draft{URL: target, Code: "open"}, shorturl.Draft{URL: target, Code: "once", MaxVisits: 1})
		h := s.Handler(nil)
		// The status is for a link with no cap.
		for header, status := range map[string]int{
			"User-Agent: WhatsApp/2":                                         302,
			"User-Agent: Slackbot-LinkExpanding 1.0":                         302,
			"User-Agent: TelegramBot (like TwitterBot)":                      302,
			"User-Agent: Mozilla/5.0 (compatible; Discordbot/2.0)":           302,
			"User-Agent: Mozilla/5.0 Safari/601 facebookexternalhit/1.1":     302,
			"User-Agent: Mozilla/5.0 (Windows NT 6.1) SkypeUriPreview Pre/1": 302,

			"Sec-Purpose: prefetch": 403, "Sec-Purpose: prefetch;prerender": 403,
			"Purpose: prefetch": 403, "X-Moz: prefetch": 403, "X-Purpose: preview": 403,
		} {
			w := getWith(h, "/once", header)
			assert.Equal(t, http.StatusForbidden, w.Code, header)
			assert.Equal(t, "no-store", w.Header().Get("Cache-Control"))
			assert.NotContains(t, fmt.Sprint(w.Header(), w.Body), "example.com", header)
			assert.Equal(t, status, getWith(h, "/open", header).Code, header)
			assert.Equal(t, http.StatusNotFound, getWith(h, "/none", header).Code, header)
		}
		assert.Zero(t, visits(t, s, "open"))
		assert.Equal(t, target, request(h, "GET", "/once").Header().Get("Location"))
		assert.Equal(t, http.StatusGone, getWith(h, "/once", "User-Agent: WhatsApp/2").Code)
	})
}

func TestPlainClientsAndInAppBrowsersCount(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		s := open(t, env, nil, shorturl.Draft{URL: target, Code: "a", MaxVisits: 99})
		const phone = "Mozilla/5.0 (Linux; Android 14; CUBOT X70; wv) Chrome/130.0 Mobile Safari/537.36 "
		agents := []string{
			"", "curl/8.5.0", "Go-http-client/1.1", phone + "WhatsApp/2.24", phone + "[FB_IAB/FB4A;FBAV/480.0;]",
			phone + "Telegram-Android/11.2", phone + "[LinkedInApp]", phone + "Snapchat/13.1", phone + "Viber/23.0",
			phone + "Slack/4.41", phone + "discord/1.0", phone + "[Pinterest/Android]", phone + "KAKAOTALK 11.0",
		}
		for _, agent := range agents {
			assert.Equal(t, target, getWith(s.Handler(nil), "/a", "User-Agent: "+agent).Header().Get("Location"), agent)
		}
		assert.Equal(t, len(agents), visits(t, s, "a"))
	})
}

func TestTheUserSaysWhatAPreviewIs(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		s := open(t, env, nil, shorturl.Draft{URL: target, Code: "a", MaxVisits: 9})
		h := s.Handler(&shorturl.HandlerOptions{IsPreview: func(r *http.Request) bool { return r.UserAgent() == "Scanner" }})
		for header, status := range map[string]int{"User-Agent: Scanner": 403, "User-Agent: WhatsApp/2": 302, "Purpose: prefetch": 302} {
			assert.Equal(t, status, getWith(h, "/a", header).Code, header)
		}
		assert.Equal(t, 2, visits(t, s, "a"))
	})
}
