package chatwall_test

import (
	"bufio"
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"

	"github.com/alicebob/miniredis/v2"
	"github.com/redis/go-redis/v9"

	"github.com/redkit/redkit/chatwall"
)

func ExampleStore_Handler() {
	server, _ := miniredis.Run()
	defer server.Close()
	store, _ := chatwall.New(redis.NewClient(&redis.Options{Addr: server.Addr()}), "forum", nil)
	_, _ = store.Post(context.Background(), "lobby", chatwall.Draft{Author: "ann", Body: "Hello"})

	// Anyone may watch the lobby, and nobody any other wall.
	events, _ := store.Handler(func(r *http.Request) (chatwall.Access, error) {
		if r.PathValue("wall") != "lobby" {
			return chatwall.Access{}, chatwall.ErrForbidden
		}
		return chatwall.Access{Wall: "lobby"}, nil
	}, nil)
	mux := http.NewServeMux()
	mux.Handle("GET /walls/{wall}/events", events)
	site := httptest.NewServer(mux)
	defer site.Close()

	for _, wall := range []string{"staff", "lobby"} {
		res, err := http.Get(site.URL + "/walls/" + wall + "/events")
		if err != nil {
			fmt.Println(err)
			return
		}
		fmt.Println(wall, res.Status)
		for lines := bufio.NewScanner(res.Body); lines.Scan(); {
			if strings.HasPrefix(lines.Text(), "event:") {
				fmt.Println(lines.Text())
				break
			}
		}
		_ = res.Body.Close()
	}
	// Output:
	// staff 403 Forbidden
	// lobby 200 OK
	// event: reset
}
