package keys_test

import (
	"context"
	"fmt"

	"github.com/alicebob/miniredis/v2"
	"github.com/redis/go-redis/v9"

	"github.com/redkit/redkit/keys"
)

func ExampleSpace() {
	shop := keys.New("shop")
	fmt.Println(shop.Key("item", "7"))
	fmt.Println(shop.Tagged("ann").Key("basket"))
	fmt.Println(shop.Key("search", "a:b*"))
	fmt.Println(shop.Parse("shop:search:a%3Ab%2A"))
	// Output:
	// shop:item:7
	// shop:{ann}:basket
	// shop:search:a%3Ab%2A
	// [search a:b*] true
}

func ExampleSchema() {
	comments := keys.Layout{Template: "product:<id>:comments", Type: keys.List}
	schema, _ := keys.NewSchema(keys.New("shop"), comments)
	key, _ := schema.Key(comments, "7")
	_, values, _ := schema.Match(key)
	fmt.Println(key, values)
	// Output: shop:product:7:comments [7]
}

func ExampleAudit() {
	server, _ := miniredis.Run()
	defer server.Close()
	rdb := redis.NewClient(&redis.Options{Addr: server.Addr()})
	ctx := context.Background()

	shop := keys.New("shop")
	schema, _ := keys.NewSchema(shop, keys.Layout{Template: "session:<id>", Type: keys.String, Expires: true})
	rdb.MSet(ctx, "shop:session:1", "ann", "shop:sessions:2", "bob")
	report, _ := keys.Audit(ctx, rdb, shop, schema)
	fmt.Println("unknown:", report.Unknown.Examples)
	fmt.Println("no TTL:", report.MissingTTL.Examples)
	// Output:
	// unknown: [shop:sessions:2]
	// no TTL: [shop:session:1]
}

func ExamplePurge() {
	server, _ := miniredis.Run()
	defer server.Close()
	rdb := redis.NewClient(&redis.Options{Addr: server.Addr()})
	ctx := context.Background()

	rdb.MSet(ctx, "app:a", 1, "app:b", 2, "app2:a", 3)
	deleted, _ := keys.Purge(ctx, rdb, keys.New("app"), nil)
	fmt.Println(deleted, server.Keys())
	// Output: 2 [app2:a]
}

func ExampleSlot() {
	fmt.Println(keys.Slot("ann"), keys.Slot("ann") == keys.Slot("shop:{ann}:basket"))
	// Output: 2326 true
}

func ExampleSpace_Cache() {
	shop := keys.New("shop")
	fmt.Println(shop.Cache().Key("page", "/about"))
	fmt.Println(shop.Key("~cache", "page"))
	// Output:
	// shop:~cache:page:/about
	// shop:%7Ecache:page
}
