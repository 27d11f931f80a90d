package shorturl_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"time"

	"github.com/alicebob/miniredis/v2"
	"github.com/redis/go-redis/v9"

	"github.com/redkit/redkit/routing/shorturl"
)

func ExampleStore_Create() {
	server, _ := miniredis.Run()
	defer server.Close()
	ctx, rdb := context.Background(), redis.NewClient(&redis.Options{Addr: server.Addr()})

	links, _ := shorturl.New(rdb, "links", nil)
	_, _ = links.Create(ctx, shorturl.Draft{URL: "https://example.com/sale", Code: "sale"})
	link, _ := links.Create(ctx, shorturl.Draft{URL: "https://example.com/invite", MaxVisits: 1})
	fmt.Println(len(link.Code))
	_, err := links.Create(ctx, shorturl.Draft{URL: "https://example.com/other", Code: "Sale"})
	fmt.Println(err)
	// Output:
	// 16
	// shorturl: Create: conflict: the code is taken
}

func ExampleStore_Visit() {
	server, _ := miniredis.Run()
	defer server.Close()
	ctx, rdb := context.Background(), redis.NewClient(&redis.Options{Addr: server.Addr()})

	links, _ := shorturl.New(rdb, "links", nil)
	_, _ = links.Create(ctx, shorturl.Draft{URL: "https://example.com/sale", Code: "sale"})
	url, _ := links.Visit(ctx, "sale")
	link, _ := links.Get(ctx, "sale")
	fmt.Println(url, link.Visits)
	// Output: https://example.com/sale 1
}

func ExampleStore_Edit() {
	server, _ := miniredis.Run()
	defer server.Close()
	ctx, rdb := context.Background(), redis.NewClient(&redis.Options{Addr: server.Addr()})

	links, _ := shorturl.New(rdb, "links", nil)
	_, _ = links.Create(ctx, shorturl.Draft{URL: "https://example.com/sale", Code: "sale"})
	link, _ := links.Edit(ctx, "sale", shorturl.Change{MaxVisits: new(int64(100))})
	fmt.Println(link.URL, link.MaxVisits)
	// Output: https://example.com/sale 100
}

func ExampleStore_Delete() {
	server, _ := miniredis.Run()
	defer server.Close()
	ctx, rdb := context.Background(), redis.NewClient(&redis.Options{Addr: server.Addr()})

	links, _ := shorturl.New(rdb, "links", nil)
	_, _ = links.Create(ctx, shorturl.Draft{URL: "https://example.com/sale", Code: "sale"})
	fmt.Println(links.Delete(ctx, "sale"))
	fmt.Println(links.Delete(ctx, "sale"))
	// Output:
	// <nil>
	// shorturl: Delete: not found: no link has this code
}

func ExampleStore_Daily() {
	server, _ := miniredis.Run()
	defer server.Close()
	ctx, rdb := context.Background(), redis.NewClient(&redis.Options{Addr: server.Addr()})

	links, _ := shorturl.New(rdb, "links", nil)
	_, _ = links.Create(ctx, shorturl.Draft{URL: "https://example.com/sale", Code: "sale"})
	server.SetTime(time.Date(2026, time.March, 2, 12, 0, 0, 0, time.UTC))
	_, _ = links.Visit(ctx, "sale")
	days, _ := links.Daily(ctx, "sale", 2)
	for _, day := range days {
		fmt.Println(day.Start.Format(time.DateOnly), day.Visits)
	}
	// Output:
	// 2026-03-01 0
	// 2026-03-02 1
}

func ExampleStore_Handler() {
	server, _ := miniredis.Run()
	defer server.Close()
	ctx, rdb := context.Background(), redis.NewClient(&redis.Options{Addr: server.Addr()})

	links, _ := shorturl.New(rdb, "links", nil)
	_, _ = links.Create(ctx, shorturl.Draft{URL: "https://example.com/sale", Code: "sale"})
	mux := http.NewServeMux()
	mux.Handle("/s/{code...}", links.Handler(nil))

	w := httptest.NewRecorder()
	mux.ServeHTTP(w, httptest.NewRequest(http.MethodGet, "/s/sale", nil))
	fmt.Println(w.Code, w.Header().Get("Location"))
	// Output: 302 https://example.com/sale
}
