// Cache keeps a chat wall's settings in front of a database.
package main

import (
	"context"
	"fmt"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/redkit/redkit"
	"github.com/redkit/redkit/examples/demo"
	"github.com/redkit/redkit/keys"
	"github.com/redkit/redkit/keys/cache"
)

type wall struct{ Title string }

func main() { demo.Run(run) }

func run(ctx context.Context, rdb redis.UniversalClient) error {
	database := map[string]wall{}
	load := func(_ context.Context, id string) (wall, error) {
		fmt.Println("querying the database for", id)
		w, ok := database[id]
		if !ok {
			return wall{}, redkit.ErrNotFound
		}
		return w, nil
	}
	walls, err := cache.New[wall](rdb, "walls", time.Minute, &cache.Options{Namespace: keys.New("redkit-example")})
	if err != nil {
		return err
	}
	for _, title := range []string{"Lobby", "Garden"} {
		// Write to the database first, then invalidate.
		database["7"] = wall{title}
		if err := walls.Invalidate(ctx, "7"); err != nil {
			return err
		}
		for range 2 {
			w, err := walls.Get(ctx, "7", load)
			if err != nil {
				return err
			}
			fmt.Println(w.Title)
		}
	}
	return nil
}
