// Command service uses all six patterns, as a stranger's program would.
package main

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/redkit/redkit/chatwall"
	"github.com/redkit/redkit/leaderboard"
	"github.com/redkit/redkit/queue"
	"github.com/redkit/redkit/routing"
	"github.com/redkit/redkit/throttle"
	"github.com/redkit/redkit/topstory"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func main() {
	ctx, rdb := context.Background(), redis.NewClient(&redis.Options{Addr: os.Args[1]})

	limiter := must(throttle.New(rdb, "api", throttle.FixedWindow(5, time.Hour), nil))
	board := must(leaderboard.New(rdb, "popular", nil))
	forum := must(chatwall.New(rdb, "forum", nil))
	news := must(topstory.New(rdb, "news", nil))
	pages := must(routing.New(rdb, "pages", nil))
	jobs := must(queue.New(rdb, "jobs", nil))

	publish, worker := queue.NewKind[string]("publish"), must(queue.NewWorker(jobs, nil))
	publish.Handle(worker, func(ctx context.Context, job *queue.Job[string]) error {
		must(news.Add(ctx, topstory.Draft{Headline: job.Args, URL: "/hello"}))
		must(forum.Post(ctx, "lobby", chatwall.Draft{Author: "ann", Body: job.Args}))
		return pages.Set(ctx, "/hello", routing.Route{Handler: "story"})
	})
	must(publish.Enqueue(ctx, jobs, "Hello"))

	fmt.Println(must(worker.Drain(ctx)).Done, must(limiter.Allow(ctx, "ann")).Remaining, must(board.Incr(ctx, "hello", 2)),
		must(forum.Count(ctx, "lobby")), must(news.Headlines(ctx, 1))[0].Headline, must(pages.Lookup(ctx, "/Hello/")).Route.Handler)
}
