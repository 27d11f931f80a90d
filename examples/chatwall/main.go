// Command chatwall shows a wall, and then follows its changes.
package main

import (
	"context"
	"fmt"

	"github.com/redis/go-redis/v9"

	"github.com/redkit/redkit/chatwall"
	"github.com/redkit/redkit/examples/demo"
)

func main() { demo.Run(run) }

func run(ctx context.Context, rdb redis.UniversalClient) error {
	forum, err := chatwall.New(rdb, "example-forum", nil)
	if err != nil {
		return err
	}
	first, err := forum.Post(ctx, "lobby", chatwall.Draft{Author: "ann", Body: "Anyone her?"})
	if err != nil {
		return err
	}
	posts, position, err := forum.Recent(ctx, "lobby", 50)
	if err != nil {
		return err
	}
	for _, p := range posts {
		fmt.Printf("%s: %s\n", p.Author, p.Body)
	}

	// These happen before the watch starts, and it still misses neither.
	if _, err := forum.Edit(ctx, "lobby", first.ID, chatwall.Change{Body: "Anyone here?"}); err != nil {
		return err
	}
	if _, err := forum.Post(ctx, "lobby", chatwall.Draft{Author: "bob", Body: "Just me."}); err != nil {
		return err
	}
	for event, err := range forum.Watch(ctx, "lobby", position) {
		if err != nil {
			return err
		}
		fmt.Printf("(%s) %s: %s\n", event.Kind, event.Post.Author, event.Post.Body)
		if event.Post.Author == "bob" {
			break
		}
	}
	return forum.DeleteWall(ctx, "lobby") // so that the next run starts afresh
}
