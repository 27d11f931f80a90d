package dashboard_test

import (
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"

	"github.com/alicebob/miniredis/v2"
	"github.com/redis/go-redis/v9"

	"github.com/redkit/redkit/queue"
	"github.com/redkit/redkit/queue/dashboard"
)

func ExampleNew() {
	server, err := miniredis.Run()
	if err != nil {
		log.Fatal(err)
	}
	mail, err := queue.New(redis.NewClient(&redis.Options{Addr: server.Addr()}), "mail", nil)
	if err != nil {
		log.Fatal(err)
	}

	// A real program asks its own sessions who the user is.
	isStaff := func(r *http.Request) bool {
		user, _, _ := r.BasicAuth()
		return user == "staff"
	}
	jobs, err := dashboard.New(isStaff, nil, mail)
	if err != nil {
		log.Fatal(err)
	}
	mux := http.NewServeMux()
	mux.Handle("/admin/jobs/", jobs)

	for _, user := range []string{"staff", "visitor"} {
		w, r := httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, "/admin/jobs/", nil)
		r.SetBasicAuth(user, "")
		mux.ServeHTTP(w, r)
		fmt.Println(user, w.Code)
	}
	server.Close()
	// Output:
	// staff 200
	// visitor 403
}
