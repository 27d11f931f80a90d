package throttle_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"time"

	"github.com/alicebob/miniredis/v2"
	"github.com/redis/go-redis/v9"

	"github.com/redkit/redkit/throttle"
)

func ExampleLimiter_Middleware() {
	server, _ := miniredis.Run()
	defer server.Close()
	server.SetTime(time.Now()) // stops the clock
	rdb := redis.NewClient(&redis.Options{Addr: server.Addr()})

	api, _ := throttle.New(rdb, "api", throttle.FixedWindow(1, time.Minute), nil)
	limit, _ := api.Middleware(&throttle.MiddlewareOptions{Timeout: time.Second})
	handler := limit(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	for range 2 {
		w := httptest.NewRecorder()
		handler.ServeHTTP(w, httptest.NewRequest(http.MethodGet, "/", nil))
		fmt.Println(w.Code, w.Header().Values("Retry-After"))
	}
	// Output:
	// 200 []
	// 429 [60]
}

func ExampleClientIP() {
	r := httptest.NewRequest(http.MethodGet, "/", nil)
	r.RemoteAddr = "10.0.0.5:41000"
	r.Header.Set("X-Forwarded-For", "198.51.100.1, 2001:db8:0:7::42")

	fmt.Println(throttle.ClientIP(r))
	fmt.Println(throttle.ClientIP(r, netip.MustParsePrefix("10.0.0.0/8")))
	// Output:
	// 10.0.0.5
	// 2001:db8:0:7::/64
}
