package nav_test

import (
	"context"
	"fmt"

	"github.com/alicebob/miniredis/v2"
	"github.com/redis/go-redis/v9"

	"github.com/redkit/redkit/routing/nav"
)

func ExampleStore_Menus() {
	server, _ := miniredis.Run()
	defer server.Close()
	ctx, rdb := context.Background(), redis.NewClient(&redis.Options{Addr: server.Addr()})

	store, _ := nav.New(rdb, "site", nil)
	_ = store.Replace(ctx, "main", []nav.Link{
		{ID: "news", Title: "News", URL: "/news"},
		{ID: "sport", Parent: "news", Title: "Sport", URL: "/news/sport"},
	})
	menus, _ := store.Menus(ctx, "/news/sport", "main", "footer")
	news := menus["main"][0]
	fmt.Println(news.Active, news.Current, news.Children[0].Current)
	// Output: true false true
}

func ExampleStore_Put() {
	server, _ := miniredis.Run()
	defer server.Close()
	ctx, rdb := context.Background(), redis.NewClient(&redis.Options{Addr: server.Addr()})

	store, _ := nav.New(rdb, "site", nil)
	_ = store.Replace(ctx, "main", []nav.Link{
		{ID: "news", Title: "News", URL: "/news"},
		{ID: "sport", Parent: "news", Title: "Sport", URL: "/news/sport"},
	})
	_ = store.Put(ctx, "main", nav.Link{ID: "home", Title: "Home", URL: "/", Weight: -1})
	menus, _ := store.Menus(ctx, "/", "main")
	fmt.Println(menus["main"][0].Title, menus["main"][1].Title)
	// Output: Home News
}

func ExampleStore_Move() {
	server, _ := miniredis.Run()
	defer server.Close()
	ctx, rdb := context.Background(), redis.NewClient(&redis.Options{Addr: server.Addr()})

	store, _ := nav.New(rdb, "site", nil)
	_ = store.Replace(ctx, "main", []nav.Link{
		{ID: "news", Title: "News", URL: "/news"},
		{ID: "sport", Parent: "news", Title: "Sport", URL: "/news/sport"},
	})
	fmt.Println(store.Move(ctx, "main", "news", "sport", 0))
	fmt.Println(store.Move(ctx, "main", "sport", "", 0))
	// Output:
	// nav: Move: conflict: the parent would make a cycle
	// <nil>
}

func ExampleStore_Remove() {
	server, _ := miniredis.Run()
	defer server.Close()
	ctx, rdb := context.Background(), redis.NewClient(&redis.Options{Addr: server.Addr()})

	store, _ := nav.New(rdb, "site", nil)
	_ = store.Replace(ctx, "main", []nav.Link{
		{ID: "news", Title: "News", URL: "/news"},
		{ID: "sport", Parent: "news", Title: "Sport", URL: "/news/sport"},
	})
	_ = store.Remove(ctx, "main", "news")
	fmt.Println(store.Links(ctx, "main"))
	// Output: [] <nil>
}

func ExampleStore_Replace() {
	server, _ := miniredis.Run()
	defer server.Close()
	ctx, rdb := context.Background(), redis.NewClient(&redis.Options{Addr: server.Addr()})

	store, _ := nav.New(rdb, "site", nil)
	_ = store.Replace(ctx, "main", []nav.Link{
		{ID: "news", Title: "News", URL: "/news"},
		{ID: "sport", Parent: "news", Title: "Sport", URL: "/news/sport"},
	})
	links, _ := store.Links(ctx, "main")
	fmt.Println(len(links), store.Replace(ctx, "main", links[1:]))
	// Output: 2 nav: Replace: invalid input: the Parent of "sport", "news", is not in the menu
}
