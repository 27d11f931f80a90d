package routing_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"

	"github.com/alicebob/miniredis/v2"
	"github.com/redis/go-redis/v9"

	"github.com/redkit/redkit"
	"github.com/redkit/redkit/routing"
)

func ExampleTable_Set() {
	server, _ := miniredis.Run()
	defer server.Close()
	ctx, rdb := context.Background(), redis.NewClient(&redis.Options{Addr: server.Addr()})

	table, _ := routing.New(rdb, "site", nil)
	fmt.Println(table.Set(ctx, "/about", routing.Route{Handler: "page"}))
	fmt.Println(table.Set(ctx, "example.com/about", routing.Route{Handler: "page"}))
	// Output:
	// <nil>
	// routing: Set: invalid input: path must start with /, with no scheme or host
}

func ExampleTable_Lookup() {
	server, _ := miniredis.Run()
	defer server.Close()
	ctx, rdb := context.Background(), redis.NewClient(&redis.Options{Addr: server.Addr()})

	table, _ := routing.New(rdb, "site", nil)
	_ = table.Set(ctx, "/about", routing.Route{Handler: "page", Params: map[string]string{"id": "7"}})

	match, _ := table.Lookup(ctx, "/About/")
	fmt.Println(match.Path, match.Route.Handler, match.Route.Params["id"])
	_, err := table.Lookup(ctx, "/contact")
	fmt.Println(errors.Is(err, redkit.ErrNotFound))
	// Output:
	// /about page 7
	// true
}

func ExampleTable_Rename() {
	server, _ := miniredis.Run()
	defer server.Close()
	ctx, rdb := context.Background(), redis.NewClient(&redis.Options{Addr: server.Addr()})

	table, _ := routing.New(rdb, "site", nil)
	_ = table.Set(ctx, "/staff", routing.Route{Handler: "page"})
	_ = table.Rename(ctx, "/staff", "/team")
	_ = table.Rename(ctx, "/team", "/people")

	match, _ := table.Lookup(ctx, "/staff")
	fmt.Println(match.RedirectTo)
	// Output: /people
}

func ExampleTable_Handler() {
	server, _ := miniredis.Run()
	defer server.Close()
	ctx, rdb := context.Background(), redis.NewClient(&redis.Options{Addr: server.Addr()})

	table, _ := routing.New(rdb, "site", nil)
	_ = table.Set(ctx, "/about", routing.Route{Handler: "page", Params: map[string]string{"id": "7"}})

	mux := http.NewServeMux()
	mux.Handle("/", table.Handler(map[string]http.Handler{
		"page": http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
			fmt.Println("showing page", r.PathValue("id"))
		}),
	}, nil))

	mux.ServeHTTP(httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, "/about", nil))
	// Output: showing page 7
}
