package main

import (
	"context"
	"database/sql"
	"errors"
	"io"
	"os"
	"strconv"

	_ "github.com/go-sql-driver/mysql"
	"github.com/redis/go-redis/v9"

	"github.com/redkit/redkit/chatwall"
	"github.com/redkit/redkit/examples/recipes/fromsql"
	"github.com/redkit/redkit/internal/testenv"
	"github.com/redkit/redkit/keys"
	"github.com/redkit/redkit/leaderboard"
	"github.com/redkit/redkit/topstory"
)

// sqlPage is a front page of a route, the headlines, a wall and a story's rating,
// read from MariaDB's tables and from redkit's copy of them.
type sqlPage struct{ callers int }

func (p sqlPage) row() row { return row{name: "Front page from SQL", callers: p.callers} }

func (p sqlPage) String() string { return p.row().String() }

func (sqlPage) topic() topic { return batchedTopic }

func (p sqlPage) run(ctx context.Context, out *sheet) error {
	dir, err := os.MkdirTemp("", "redkit-bench-sql")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	server, err := testenv.StartMariaDB(dir)
	if errors.Is(err, testenv.ErrNoMariaDB) {
		return skip("it " + err.Error())
	} else if err != nil {
		return err
	}
	defer server.Kill()
	db, err := sql.Open("mysql", server.DSN)
	if err != nil {
		return err
	}
	defer func() { _ = db.Close() }()
	db.SetMaxIdleConns(p.callers)
	if _, err := db.ExecContext(ctx, testenv.SiteTables(len(names))+"ANALYZE TABLE stories, posts, routes, votes"); err != nil {
		return err
	}
	r := p.row()
	r.sides = []side{{name: "redkit", start: migratedPage(db)}, {name: "MariaDB", start: queriedPage(db)}}
	return r.run(ctx, out)
}

// pageWork gives read a path, and the id of a wall and a story. read returns how
// many headlines, posts and votes it found.
func pageWork(read func(ctx context.Context, path, id string) (headlines, posts, votes int, err error)) work {
	return work{
		do: func(ctx context.Context, name string) error {
			n := numberOf(name)
			headlines, posts, votes, err := read(ctx, "/page/"+strconv.Itoa(n+1), strconv.Itoa(n%100+1))
			return errors.Join(err, expect("headlines", headlines, frontPage), expect("recent posts", posts, wallPage), expect("votes", votes, len(names)/100))
		},
	}
}

func migratedPage(db *sql.DB) starter {
	return func(ctx context.Context, rdb redis.UniversalClient, ns keys.Space) (work, error) {
		site, err := fromsql.New(rdb, ns)
		if err != nil {
			return work{}, err
		}
		return pageWork(func(ctx context.Context, path, id string) (int, int, int, error) {
			_, errRoute := site.Routes.Lookup(ctx, path)
			headlines, errStories := site.Stories.Headlines(ctx, frontPage)
			posts, _, errPosts := site.Posts.Recent(ctx, id, wallPage)
			rating, errRating := site.Ratings.Get(ctx, id)
			return len(headlines), len(posts), rating.Count, errors.Join(errRoute, errStories, errPosts, errRating)
		}), site.Migrate(ctx, db, io.Discard)
	}
}

// queriedPage uses prepared statements, each of which has an index.
func queriedPage(db *sql.DB) starter {
	return func(ctx context.Context, _ redis.UniversalClient, _ keys.Space) (work, error) {
		var errs error
		prepare := func(query string) *sql.Stmt {
			stmt, err := db.PrepareContext(ctx, query)
			errs = errors.Join(errs, err)
			return stmt
		}
		route := prepare("SELECT handler, page_id FROM routes WHERE path = ?")
		latest := prepare("SELECT id, headline, IFNULL(url, ''), date FROM stories ORDER BY date DESC, id DESC LIMIT ?")
		recent := prepare("SELECT id, author, body, created FROM posts WHERE wall_id = ? ORDER BY id DESC LIMIT ?")
		summary := prepare("SELECT COUNT(*), AVG(stars), STDDEV(stars) FROM votes WHERE story_id = ?")
		return pageWork(func(ctx context.Context, path, id string) (int, int, int, error) {
			var (
				h topstory.Headline
				p chatwall.Post
				s leaderboard.Summary
			)
			errRoute := route.QueryRowContext(ctx, path).Scan(new(string), new(sql.NullString))
			headlines, errStories := scanRows(ctx, latest, []any{frontPage}, &h.ID, &h.Headline, &h.URL, &h.Date)
			posts, errPosts := scanRows(ctx, recent, []any{id, wallPage}, &p.ID, &p.Author, &p.Body, &p.Created)
			errRating := summary.QueryRowContext(ctx, id).Scan(&s.Count, &s.Mean, &s.StdDev)
			return headlines, posts, s.Count, errors.Join(errRoute, errStories, errPosts, errRating)
		}), errs
	}
}

func scanRows(ctx context.Context, stmt *sql.Stmt, args []any, fields ...any) (n int, err error) {
	rows, err := stmt.QueryContext(ctx, args...)
	if err != nil {
		return 0, err
	}
	for ; err == nil && rows.Next(); n++ {
		err = rows.Scan(fields...)
	}
	return n, errors.Join(err, rows.Err(), rows.Close())
}
