package chatwall_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"time"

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

func ExampleStore_Get() {
	server, _ := miniredis.Run()
	defer server.Close()
	store, _ := chatwall.New(redis.NewClient(&redis.Options{Addr: server.Addr()}), "forum", nil)
	ctx := context.Background()
	post, _ := store.Post(ctx, "market", chatwall.Draft{Author: "bob", Body: "Bike", Meta: map[string]string{"price": "80"}})

	post, err := store.Get(ctx, "market", post.ID)
	fmt.Println(post.Body, post.Meta["price"], err)
	// Output:
	// Bike 80 <nil>
}

func ExampleStore_Edit() {
	server, _ := miniredis.Run()
	defer server.Close()
	store, _ := chatwall.New(redis.NewClient(&redis.Options{Addr: server.Addr()}), "forum", nil)
	ctx := context.Background()
	post, _ := store.Post(ctx, "lobby", chatwall.Draft{Author: "bob", Body: "Bike for sale"})

	// Two people edit the version that they both saw.
	edited, _ := store.Edit(ctx, "lobby", post.ID, chatwall.Change{Body: "Sold", IfVersion: post.Version})
	_, err := store.Edit(ctx, "lobby", post.ID, chatwall.Change{Body: "Half price", IfVersion: post.Version})
	fmt.Println(edited.Body, edited.Version, errors.Is(err, redkit.ErrConflict))
	// Output:
	// Sold 2 true
}

func ExampleStore_Delete() {
	server, _ := miniredis.Run()
	defer server.Close()
	store, _ := chatwall.New(redis.NewClient(&redis.Options{Addr: server.Addr()}), "forum", nil)
	ctx := context.Background()
	post, _ := store.Post(ctx, "lobby", chatwall.Draft{Author: "bob", Body: "Bike for sale"})

	fmt.Println(store.Delete(ctx, "lobby", post.ID))
	fmt.Println(store.Count(ctx, "lobby"))
	// Output:
	// <nil>
	// 0 <nil>
}

func ExampleStore_DeleteWall() {
	server, _ := miniredis.Run()
	defer server.Close()
	store, _ := chatwall.New(redis.NewClient(&redis.Options{Addr: server.Addr()}), "forum", nil)
	ctx := context.Background()
	for _, wall := range []string{"lobby", "market"} {
		_, _ = store.Post(ctx, wall, chatwall.Draft{Author: "bob", Body: "Bike for sale"})
	}

	_ = store.DeleteWall(ctx, "lobby")
	for wall, err := range store.Walls(ctx) {
		fmt.Println(wall, err)
	}
	// Output:
	// market <nil>
}

func ExampleStore_DeleteByAuthor() {
	server, _ := miniredis.Run()
	defer server.Close()
	store, _ := chatwall.New(redis.NewClient(&redis.Options{Addr: server.Addr()}), "forum", nil)
	ctx := context.Background()
	for _, wall := range []string{"lobby", "market"} {
		_, _ = store.Post(ctx, wall, chatwall.Draft{Author: "bob", Body: "Bike for sale"})
	}

	fmt.Println(store.DeleteByAuthor(ctx, "bob"))
	// Output:
	// 2 <nil>
}

func ExampleStore_After() {
	server, _ := miniredis.Run()
	defer server.Close()
	store, _ := chatwall.New(redis.NewClient(&redis.Options{Addr: server.Addr()}), "forum", nil)
	ctx := context.Background()
	for _, body := range []string{"one", "two", "three"} {
		_, _ = store.Post(ctx, "lobby", chatwall.Draft{Author: "ann", Body: body})
	}

	posts, _ := store.After(ctx, "lobby", 1, 50)
	for _, post := range posts {
		fmt.Println(post.ID, post.Body)
	}
	// Output:
	// 2 two
	// 3 three
}

func ExampleStore_Before() {
	server, _ := miniredis.Run()
	defer server.Close()
	store, _ := chatwall.New(redis.NewClient(&redis.Options{Addr: server.Addr()}), "forum", nil)
	ctx := context.Background()
	for _, body := range []string{"one", "two", "three"} {
		_, _ = store.Post(ctx, "lobby", chatwall.Draft{Author: "ann", Body: body})
	}

	posts, _ := store.Before(ctx, "lobby", 3, 50)
	for _, post := range posts {
		fmt.Println(post.ID, post.Body)
	}
	// Output:
	// 1 one
	// 2 two
}

func ExampleStore_Import() {
	server, _ := miniredis.Run()
	defer server.Close()
	store, _ := chatwall.New(redis.NewClient(&redis.Options{Addr: server.Addr()}), "forum", nil)
	ctx := context.Background()

	// The old table's ids go up to 500. With those set aside, the site can open.
	_ = store.ReserveIDs(ctx, 500)
	_, _ = store.Post(ctx, "lobby", chatwall.Draft{Author: "ann", Body: "New"})

	rows := func(yield func(chatwall.Post, error) bool) {
		yield(chatwall.Post{ID: 42, Wall: "lobby", Author: "bob", Body: "Old", Created: time.Unix(1e9, 0)}, nil)
	}
	report, err := store.Import(ctx, rows, nil)
	fmt.Println(report.Added, err)
	posts, _, _ := store.Recent(ctx, "lobby", 50)
	for _, post := range posts {
		fmt.Println(post.ID, post.Body)
	}
	// Output:
	// 1 <nil>
	// 42 Old
	// 501 New
}
