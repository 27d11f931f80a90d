package topstory_test

import (
	"context"
	"fmt"
	"time"

	"github.com/alicebob/miniredis/v2"
	"github.com/redis/go-redis/v9"

	"github.com/redkit/redkit/topstory"
)

func ExampleFeed_Add() {
	server, _ := miniredis.Run()
	defer server.Close()
	ctx, rdb := context.Background(), redis.NewClient(&redis.Options{Addr: server.Addr()})

	feed, _ := topstory.New(rdb, "news", nil)
	draft := topstory.Draft{Headline: "Bridge reopens", URL: "/news/bridge", IdempotencyKey: "form-81"}
	for range 2 { // the form is sent twice
		story, err := feed.Add(ctx, draft)
		fmt.Println(story.ID, story.Headline, err)
	}
	// Output:
	// 1 Bridge reopens <nil>
	// 1 Bridge reopens <nil>
}

func ExampleFeed_Headlines() {
	server, _ := miniredis.Run()
	defer server.Close()
	ctx, rdb := context.Background(), redis.NewClient(&redis.Options{Addr: server.Addr()})

	feed, _ := topstory.New(rdb, "news", &topstory.Options{MaxStale: time.Second})
	_, _ = feed.Add(ctx, topstory.Draft{Headline: "Bridge reopens", URL: "/news/bridge"})
	_, _ = feed.Add(ctx, topstory.Draft{Headline: "Fair on Sunday", URL: "/news/fair"})
	_, _ = feed.Add(ctx, topstory.Draft{Headline: "Under embargo", Date: time.Now().Add(time.Hour)})

	headlines, _ := feed.Headlines(ctx, 8)
	for _, h := range headlines {
		fmt.Println(h.Headline, h.URL)
	}
	// Output:
	// Fair on Sunday /news/fair
	// Bridge reopens /news/bridge
}

func ExampleFeed_Latest() {
	server, _ := miniredis.Run()
	defer server.Close()
	ctx, rdb := context.Background(), redis.NewClient(&redis.Options{Addr: server.Addr()})

	feed, _ := topstory.New(rdb, "archive", nil)
	_, _ = feed.Add(ctx, topstory.Draft{
		Headline:    "Moon landing",
		Description: "The whole town watches.",
		Date:        time.Date(1969, time.July, 20, 20, 17, 0, 0, time.UTC),
	})

	stories, _ := feed.Latest(ctx, 10)
	for _, s := range stories {
		fmt.Println(s.Date.Format(time.DateOnly), s.Headline+":", s.Description)
	}
	// Output: 1969-07-20 Moon landing: The whole town watches.
}
