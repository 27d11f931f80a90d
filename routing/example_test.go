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

func ExampleTable_Create() {
	server, _ := miniredis.Run()
	defer server.Close()
	ctx, rdb := context.Background(), redis.NewClient(&redis.Options{Addr: server.Addr()})

	table, _ := routing.New(rdb, "site", nil)
	fmt.Println(table.Create(ctx, "/ann", routing.Route{Handler: "page"}))
	err := table.Create(ctx, "/Ann/", routing.Route{Handler: "page"})
	fmt.Println(errors.Is(err, redkit.ErrConflict))
	// Output:
	// <nil>
	// true
}

func ExampleTable_Redirect() {
	server, _ := miniredis.Run()
	defer server.Close()
	ctx, rdb := context.Background(), redis.NewClient(&redis.Options{Addr: server.Addr()})

	table, _ := routing.New(rdb, "site", nil)
	_ = table.Set(ctx, "/shop", routing.Route{Handler: "page"})
	_ = table.Redirect(ctx, "/sale", "/shop", http.StatusFound)

	match, _ := table.Lookup(ctx, "/sale")
	fmt.Println(match.Status, match.RedirectTo)
	// Output:
	// 302 /shop
}

func ExampleTable_Delete() {
	server, _ := miniredis.Run()
	defer server.Close()
	ctx, rdb := context.Background(), redis.NewClient(&redis.Options{Addr: server.Addr()})

	table, _ := routing.New(rdb, "site", nil)
	_ = table.Set(ctx, "/staff", routing.Route{Handler: "page"})
	_ = table.Rename(ctx, "/staff", "/team")
	_ = table.Delete(ctx, "/team")

	_, err := table.Lookup(ctx, "/staff")
	fmt.Println(errors.Is(err, redkit.ErrNotFound))
	// Output:
	// true
}

func ExampleTable_All() {
	server, _ := miniredis.Run()
	defer server.Close()
	ctx, rdb := context.Background(), redis.NewClient(&redis.Options{Addr: server.Addr()})

	table, _ := routing.New(rdb, "site", nil)
	_ = table.Set(ctx, "/staff", routing.Route{Handler: "page"})
	_ = table.Rename(ctx, "/staff", "/team")

	for entry, err := range table.All(ctx) {
		fmt.Printf("%s %q %q %v\n", entry.Path, entry.Route.Handler, entry.RedirectTo, err)
	}
	// Output:
	// /team "page" "" <nil>
	// /staff "" "/team" <nil>
}

func ExampleTable_Import() {
	server, _ := miniredis.Run()
	defer server.Close()
	ctx, rdb := context.Background(), redis.NewClient(&redis.Options{Addr: server.Addr()})

	table, _ := routing.New(rdb, "site", nil)
	report, err := table.Import(ctx, func(yield func(routing.Entry, error) bool) {
		_ = yield(routing.Entry{Path: "/about", Route: routing.Route{Handler: "page"}}, nil) &&
			yield(routing.Entry{Path: "/about.php", RedirectTo: "/about"}, nil)
	}, nil)
	fmt.Println(report.Added, err)
	// Output:
	// 2 <nil>
}

func ExampleRoute_prefix() {
	server, _ := miniredis.Run()
	defer server.Close()
	ctx, rdb := context.Background(), redis.NewClient(&redis.Options{Addr: server.Addr()})

	table, _ := routing.New(rdb, "site", nil)
	_ = table.Set(ctx, "/docs", routing.Route{Handler: "manual", Prefix: true})
	_ = table.Set(ctx, "/docs/api", routing.Route{Handler: "reference", Prefix: true})

	match, _ := table.Lookup(ctx, "/docs/api/v2/Table")
	fmt.Println(match.Route.Handler, match.Rest)
	// Output:
	// reference v2/Table
}
