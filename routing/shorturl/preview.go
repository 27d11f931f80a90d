package shorturl

import (
	"net/http"
	"slices"
	"strings"
)

var (
	// previewAgents are parts of the User-Agent of preview fetchers. None is an
	// app's bare name, which its in-app browser also sends.
	previewAgents = []string{
		"bluesky cardyb", "discordbot", "facebookexternalhit", "google-pagerenderer", "kakaotalk-scrap",
		"linkedinbot", "mastodon/", "mattermost-bot", "microsoftpreview", "pinterestbot", "redditbot",
		"skypeuripreview", "slackbot", "snap url preview", "synapse (bot", "telegrambot", "twitterbot",
	}

	// previewApps start the User-Agent of apps that fetch previews themselves.
	// That of an in-app browser starts with Mozilla.
	previewApps = []string{"viber", "whatsapp/"}

	purposeHeaders = []string{"Sec-Purpose", "Purpose", "X-Moz", "X-Purpose"}
)

// IsPreview reports whether r is a browser's prefetch, or comes from the link
// preview of a well-known chat or social app. It is the default for
// [HandlerOptions.IsPreview].
func IsPreview(r *http.Request) bool {
	agent := strings.ToLower(r.UserAgent())
	return isPrefetch(r) ||
		slices.ContainsFunc(previewAgents, func(part string) bool { return strings.Contains(agent, part) }) ||
		slices.ContainsFunc(previewApps, func(app string) bool { return strings.HasPrefix(agent, app) })
}

func isPrefetch(r *http.Request) bool {
	return slices.ContainsFunc(purposeHeaders, func(name string) bool {
		purpose := strings.ToLower(r.Header.Get(name))
		return strings.Contains(purpose, "prefetch") || strings.Contains(purpose, "preview")
	})
}
