// Command shorturl makes an invitation link that works twice.
package main

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"

	"github.com/redis/go-redis/v9"

	"github.com/redkit/redkit/examples/demo"
	"github.com/redkit/redkit/routing/shorturl"
)

func main() { demo.Run(run) }

func run(ctx context.Context, rdb redis.UniversalClient) error {
	links, err := shorturl.New(rdb, "example-links", nil)
	if err != nil {
		return err
	}
	mux := http.NewServeMux()
	mux.Handle("/s/{code...}", links.Handler(nil))

	invite, err := links.Create(ctx, shorturl.Draft{URL: "https://example.com/party", MaxVisits: 2})
	if err != nil {
		return err
	}
	for range 3 {
		w := httptest.NewRecorder()
		mux.ServeHTTP(w, httptest.NewRequestWithContext(ctx, http.MethodGet, "/s/"+invite.Code, nil))
		fmt.Printf("%d %q\n", w.Code, w.Header().Get("Location"))
	}
	if invite, err = links.Get(ctx, invite.Code); err != nil {
		return err
	}
	fmt.Println("visits:", invite.Visits)
	return links.Delete(ctx, invite.Code)
}
