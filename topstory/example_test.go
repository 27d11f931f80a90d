package topstory_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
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

func ExampleFeed_Edit() {
	server, _ := miniredis.Run()
	defer server.Close()
	ctx, rdb := context.Background(), redis.NewClient(&redis.Options{Addr: server.Addr()})

	feed, _ := topstory.New(rdb, "news", nil)
	story, _ := feed.Add(ctx, topstory.Draft{Headline: "Fair on Sunday", Meta: map[string]string{"section": "town"}})
	_, _ = feed.Edit(ctx, story.ID, topstory.Change{Headline: new("Fair on Saturday")})
	story, _ = feed.Get(ctx, story.ID)
	fmt.Println(story.Headline, story.Meta)
	// Output: Fair on Saturday map[section:town]
}

func ExampleFeed_Delete() {
	server, _ := miniredis.Run()
	defer server.Close()
	ctx, rdb := context.Background(), redis.NewClient(&redis.Options{Addr: server.Addr()})

	feed, _ := topstory.New(rdb, "news", nil)
	story, _ := feed.Add(ctx, topstory.Draft{Headline: "Retracted"})
	_ = feed.Delete(ctx, story.ID)
	_, err := feed.Get(ctx, story.ID)
	fmt.Println(err)
	// Output: topstory: Get: not found: story 1
}

func ExampleFeed_Page() {
	server, _ := miniredis.Run()
	defer server.Close()
	ctx, rdb := context.Background(), redis.NewClient(&redis.Options{Addr: server.Addr()})

	feed, _ := topstory.New(rdb, "news", nil)
	for day, headline := range []string{"Monday", "Tuesday", "Wednesday"} {
		_, _ = feed.Add(ctx, topstory.Draft{Headline: headline, Date: time.Date(2024, time.January, 1+day, 9, 0, 0, 0, time.UTC)})
	}
	first, next, _ := feed.Page(ctx, "", 2)
	fmt.Println(first[0].Headline, first[1].Headline)
	second, next, _ := feed.Page(ctx, next, 2)
	fmt.Println(second[0].Headline, next == "")
	// Output:
	// Wednesday Tuesday
	// Monday true
}

func ExampleFeed_Since() {
	server, _ := miniredis.Run()
	defer server.Close()
	ctx, rdb := context.Background(), redis.NewClient(&redis.Options{Addr: server.Addr()})

	feed, _ := topstory.New(rdb, "news", nil)
	for day, headline := range []string{"Monday", "Tuesday", "Wednesday"} {
		_, _ = feed.Add(ctx, topstory.Draft{Headline: headline, Date: time.Date(2024, time.January, 1+day, 9, 0, 0, 0, time.UTC)})
	}
	for story, err := range feed.Since(ctx, time.Date(2024, time.January, 2, 0, 0, 0, 0, time.UTC)) {
		fmt.Println(story.Headline, err)
	}
	// Output:
	// Wednesday <nil>
	// Tuesday <nil>
}

func ExampleFeed_All() {
	server, _ := miniredis.Run()
	defer server.Close()
	ctx, rdb := context.Background(), redis.NewClient(&redis.Options{Addr: server.Addr()})

	feed, _ := topstory.New(rdb, "news", &topstory.Options{MaxStories: 2})
	for day, headline := range []string{"Monday", "Tuesday", "Wednesday"} {
		_, _ = feed.Add(ctx, topstory.Draft{Headline: headline, Date: time.Date(2024, time.January, 1+day, 9, 0, 0, 0, time.UTC)})
	}
	for story, err := range feed.All(ctx) {
		fmt.Println(story.Headline, err)
	}
	// Output:
	// Wednesday <nil>
	// Tuesday <nil>
}

func ExampleFeed_Scheduled() {
	server, _ := miniredis.Run()
	defer server.Close()
	ctx, rdb := context.Background(), redis.NewClient(&redis.Options{Addr: server.Addr()})

	feed, _ := topstory.New(rdb, "news", nil)
	_, _ = feed.Add(ctx, topstory.Draft{Headline: "Under embargo", Date: time.Now().Add(time.Hour)})
	for story, err := range feed.Scheduled(ctx) {
		fmt.Println(story.Headline, err)
	}
	// Output: Under embargo <nil>
}

func ExampleFeed_Import() {
	server, _ := miniredis.Run()
	defer server.Close()
	ctx, rdb := context.Background(), redis.NewClient(&redis.Options{Addr: server.Addr()})

	feed, _ := topstory.New(rdb, "news", nil)
	report, _ := feed.Import(ctx, func(yield func(topstory.Story, error) bool) {
		yield(topstory.Story{ID: 41, Headline: "From the old site", Date: time.Unix(1e9, 0)}, nil)
	}, nil)
	story, _ := feed.Add(ctx, topstory.Draft{Headline: "New"})
	fmt.Println(report.Added, story.ID)
	// Output: 1 42
}

func ExampleFeed_Handler() {
	server, _ := miniredis.Run()
	defer server.Close()
	ctx, rdb := context.Background(), redis.NewClient(&redis.Options{Addr: server.Addr()})

	feed, _ := topstory.New(rdb, "news", nil)
	_, _ = feed.Add(ctx, topstory.Draft{Headline: "Bridge reopens", URL: "/news/bridge"})
	atom, _ := feed.Handler(topstory.Atom, topstory.Channel{Title: "Town news", SiteURL: "https://example.com", SelfURL: "/atom.xml"}, nil)

	w := httptest.NewRecorder()
	atom.ServeHTTP(w, httptest.NewRequest(http.MethodGet, "/atom.xml", nil))
	fmt.Println(w.Code, w.Header().Get("Content-Type"))
	// Output: 200 application/atom+xml; charset=utf-8
}
