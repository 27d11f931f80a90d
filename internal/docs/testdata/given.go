// This file declares what the docs' snippets take as given.

package snippets

import (
	"context"
	"net/http"

	"github.com/redis/go-redis/v9"

	"github.com/redkit/redkit/chatwall"
	"github.com/redkit/redkit/keys"
	"github.com/redkit/redkit/queue"
	"github.com/redkit/redkit/throttle"
	"github.com/redkit/redkit/topstory"
)

type (
	Wall    struct{}
	Welcome struct{ To string }
	account struct {
		ID, Name string
		MayRead  func(wall string) bool
	}
)

var (
	ctx                    context.Context
	rdb                    redis.UniversalClient
	userID, user, id, addr string
	passwordIsRight        bool

	mux         *http.ServeMux
	r           *http.Request
	showPage    http.Handler
	isStaff     func(*http.Request) bool
	currentUser func(*http.Request) (account, error)
	backup      func(context.Context) error
	db          struct {
		Wall func(context.Context, string) (Wall, error)
	}

	shop             keys.Space
	limiter, api     *throttle.Limiter
	exports          *throttle.Concurrency
	mail, thumbnails *queue.Queue
	worker           *queue.Worker
	welcome          queue.Kind[Welcome]
	store            *chatwall.Store
	news             *topstory.Feed
)
