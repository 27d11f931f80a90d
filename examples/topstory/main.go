// Command topstory runs a small newsroom: a front page, an embargo and an RSS feed.
package main

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/redkit/redkit/examples/demo"
	"github.com/redkit/redkit/topstory"
)

func main() { demo.Run(run) }

func run(ctx context.Context, rdb redis.UniversalClient) error {
	news, err := topstory.New(rdb, "example-news", nil)
	if err != nil {
		return err
	}
	for _, draft := range []topstory.Draft{
		{Headline: "Bridge reopens", URL: "/news/bridge"},
		{Headline: "Fair on Sunday", URL: "/news/fair"},
		{Headline: "Prize winner named", URL: "/news/prize", Date: time.Now().Add(time.Hour)},
	} {
		story, err := news.Add(ctx, draft)
		if err != nil {
			return err
		}
		defer func() { _ = news.Delete(ctx, story.ID) }() // so that the next run starts afresh
	}

	headlines, err := news.Headlines(ctx, 10)
	if err != nil {
		return err
	}
	for _, h := range headlines {
		fmt.Println("front page:", h.Headline, h.URL)
	}
	for story, err := range news.Scheduled(ctx) {
		if err != nil {
			return err
		}
		fmt.Println("scheduled:", story.Headline)
	}

	rss, err := news.Handler(topstory.RSS, topstory.Channel{Title: "Town news", SiteURL: "https://example.com", SelfURL: "/feed.xml"}, nil)
	if err != nil {
		return err
	}
	etag := poll(rss, "")
	poll(rss, etag)
	if _, err := news.Edit(ctx, headlines[0].ID, topstory.Change{Headline: new("Fair on Saturday")}); err != nil {
		return err
	}
	poll(rss, etag)
	return nil
}

// poll asks as a feed reader does, with the ETag of the copy that it has.
func poll(feed http.Handler, etag string) string {
	w, r := httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, "/feed.xml", nil)
	r.Header.Set("If-None-Match", etag)
	feed.ServeHTTP(w, r)
	fmt.Println("feed:", w.Code, http.StatusText(w.Code))
	return w.Header().Get("ETag")
}
