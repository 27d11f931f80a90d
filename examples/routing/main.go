// Command routing publishes pages at new URLs and moves them, with no deploy.
package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"

	"github.com/redis/go-redis/v9"

	"github.com/redkit/redkit/examples/demo"
	"github.com/redkit/redkit/routing"
)

func main() { demo.Run(run) }

func run(ctx context.Context, rdb redis.UniversalClient) error {
	table, err := routing.New(rdb, "example-pages", nil)
	if err != nil {
		return err
	}
	mux := http.NewServeMux()
	mux.Handle("/", table.Handler(map[string]http.Handler{
		"page":   show("id"),
		"manual": show(routing.RestParam),
	}, nil))

	if err := errors.Join(
		table.Set(ctx, "/staff", routing.Route{Handler: "page", Params: map[string]string{"id": "7"}}),
		table.Set(ctx, "/docs", routing.Route{Handler: "manual", Prefix: true}),
		table.Rename(ctx, "/staff", "/team"),
		table.Redirect(ctx, "/jobs", "/team", http.StatusFound),
	); err != nil {
		return err
	}
	for _, target := range []string{"/Team/", "/staff?page=2", "/jobs", "/docs/install/linux", "/none"} {
		w := httptest.NewRecorder()
		mux.ServeHTTP(w, httptest.NewRequestWithContext(ctx, http.MethodGet, target, nil))
		answer := w.Header().Get("Location")
		if answer == "" {
			answer = http.StatusText(w.Code)
		}
		fmt.Println(target, w.Code, answer)
	}
	return errors.Join(table.Delete(ctx, "/team"), table.Delete(ctx, "/docs")) // and their redirects
}

// show stands in for a handler that renders a page.
func show(param string) http.HandlerFunc {
	return func(_ http.ResponseWriter, r *http.Request) { fmt.Println("showing", r.PathValue(param)) }
}
