// Command fromsql runs the fromsql recipe on a MySQL or MariaDB database, which it
// only reads. Without -redis it is a trial on an embedded server.
//
//	go run ./cmd/fromsql -mysql 'user:password@tcp(localhost:3306)/site' -redis redis://localhost:6379
package main

import (
	"context"
	"database/sql"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"

	"github.com/go-sql-driver/mysql"
	"github.com/redis/go-redis/v9"

	"github.com/redkit/redkit/examples/demo"
	"github.com/redkit/redkit/examples/recipes/fromsql"
	"github.com/redkit/redkit/keys"
)

func main() {
	dsn := flag.String("mysql", "", "`DSN` of the database, such as user:password@tcp(localhost:3306)/site")
	demo.Run(func(ctx context.Context, rdb redis.UniversalClient) error {
		if flag.Lookup("redis").Value.String() == "" {
			fmt.Println("Without -redis this is a trial, and nothing is kept.")
		}
		return run(ctx, *dsn, rdb, os.Stdout)
	})
}

func run(ctx context.Context, dsn string, rdb redis.UniversalClient, out io.Writer) error {
	config, err := mysql.ParseDSN(dsn)
	if err != nil || config.DBName == "" { // the cause may quote a password
		return errors.New("-mysql takes a DSN that names a database, such as user:password@tcp(localhost:3306)/site")
	}
	config.ParseTime = true
	connector, err := mysql.NewConnector(config)
	if err != nil {
		return err
	}
	db := sql.OpenDB(connector)
	defer func() { _ = db.Close() }()
	site, err := fromsql.New(rdb, keys.Space{})
	if err != nil {
		return err
	}
	return site.Migrate(ctx, db, out)
}
