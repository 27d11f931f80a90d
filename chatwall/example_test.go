package chatwall_test

import (
	"context"
	"errors"
	"fmt"
	"log"

	"github.com/alicebob/miniredis/v2"
	"github.com/redis/go-redis/v9"

	"github.com/redkit/redkit"
	"github.com/redkit/redkit/chatwall"
)

func ExampleStore_Post() {
	server, _ := miniredis.Run()
	defer server.Close()
	store, _ := chatwall.New(redis.NewClient(&redis.Options{Addr: server.Addr()}), "forum", nil)
	ctx := context.Background()

	// The form is sent twice, with the same hidden token.
	for range 2 {
		post, err := store.Post(ctx, "lobby", chatwall.Draft{Author: "ann", Body: "Hello", IdempotencyKey: "form-81"})
		fmt.Println(post.ID, post.Body, err)
	}
	// Output:
	// 1 Hello <nil>
	// 1 Hello <nil>
}

func ExampleStore_Recent() {
	server, _ := miniredis.Run()
	defer server.Close()
	store, _ := chatwall.New(redis.NewClient(&redis.Options{Addr: server.Addr()}), "forum", nil)
	ctx := context.Background()
	for _, body := range []string{"one", "two", "three"} {
		_, _ = store.Post(ctx, "lobby", chatwall.Draft{Author: "ann", Body: body})
	}

	posts, _, _ := store.Recent(ctx, "lobby", 2)
	for _, post := range posts {
		fmt.Println(post.Author, post.Body)
	}
	// Output:
	// ann two
	// ann three
}

func ExampleStore_Move() {
	server, _ := miniredis.Run()
	defer server.Close()
	store, _ := chatwall.New(redis.NewClient(&redis.Options{Addr: server.Addr()}), "forum", nil)
	ctx := context.Background()
	post, _ := store.Post(ctx, "lobby", chatwall.Draft{Author: "bob", Body: "Bike for sale"})

	fmt.Println(store.Move(ctx, "lobby", post.ID, "market"))
	fmt.Println(errors.Is(store.Move(ctx, "lobby", post.ID, "spam"), redkit.ErrNotFound))
	// Output:
	// <nil>
	// true
}

func ExampleStore_Watch() {
	server, _ := miniredis.Run()
	defer server.Close()
	store, _ := chatwall.New(redis.NewClient(&redis.Options{Addr: server.Addr()}), "forum", nil)
	ctx := context.Background()
	advert, _ := store.Post(ctx, "lobby", chatwall.Draft{Author: "bob", Body: "Bike for sale"})

	_, position, _ := store.Recent(ctx, "lobby", 50)

	// What happens before the watch starts is not missed.
	_, _ = store.Post(ctx, "lobby", chatwall.Draft{Author: "ann", Body: "Wrong room, Bob"})
	_ = store.Move(ctx, "lobby", advert.ID, "market")

	for event, err := range store.Watch(ctx, "lobby", position) {
		if err != nil {
			log.Print(err)
			return
		}
		fmt.Printf("%s %d %q\n", event.Kind, event.Post.ID, event.Post.Body)
		if event.Kind == chatwall.MovedOut {
			break
		}
	}
	// Output:
	// posted 2 "Wrong room, Bob"
	// moved-out 1 ""
}
