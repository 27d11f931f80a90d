// Package fromsql moves a site's stories, chat posts, routes and votes from MySQL
// or MariaDB to redkit, and keeps the votes table up to date afterwards. Copy this
// file, and change its queries to fit your tables.
package fromsql

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"iter"
	"math"
	"strconv"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/redkit/redkit"
	"github.com/redkit/redkit/chatwall"
	"github.com/redkit/redkit/keys"
	"github.com/redkit/redkit/leaderboard"
	"github.com/redkit/redkit/queue"
	"github.com/redkit/redkit/routing"
	"github.com/redkit/redkit/topstory"
)

// ErrLeftOut means that Migrate moved every row but those that it listed.
var ErrLeftOut = errors.New("some rows were left out")

// A Site is where the tables go.
type Site struct {
	Stories *topstory.Feed
	Posts   *chatwall.Store
	Routes  *routing.Table
	Ratings *leaderboard.Ratings
	Jobs    *queue.Queue
}

// New returns the site whose keys are in ns.
func New(rdb redis.UniversalClient, ns keys.Space) (*Site, error) {
	var s Site
	var errs [5]error
	s.Stories, errs[0] = topstory.New(rdb, "stories", &topstory.Options{Namespace: ns})
	s.Posts, errs[1] = chatwall.New(rdb, "posts", &chatwall.Options{Namespace: ns})
	s.Routes, errs[2] = routing.New(rdb, "routes", &routing.Options{Namespace: ns})
	s.Ratings, errs[3] = leaderboard.NewRatings(rdb, "votes", &leaderboard.RatingsOptions{Namespace: ns})
	s.Jobs, errs[4] = queue.New(rdb, "to-sql", &queue.Options{Namespace: ns})
	return &s, errors.Join(errs[:]...)
}

// Migrate copies the four tables, and writes its progress to out. It never
// overwrites, so it can run again. A row that redkit cannot take is named in out
// with the reason, the others still move, and the error is then [ErrLeftOut].
func (s *Site) Migrate(ctx context.Context, db *sql.DB, out io.Writer) error {
	var now any
	var lastStory, lastPost int64
	err := db.QueryRowContext(ctx, `SELECT NOW(), (SELECT COALESCE(MAX(id), 0) FROM stories),
		(SELECT COALESCE(MAX(id), 0) FROM posts)`).Scan(&now, &lastStory, &lastPost)
	if err != nil {
		return fmt.Errorf("reading the database: %w", err)
	}
	if _, ok := now.(time.Time); !ok {
		return errors.New("the database gives dates as text: add parseTime=true to its DSN")
	}
	// New stories and posts must not take the id of a row that has yet to move.
	if err := errors.Join(s.Stories.ReserveIDs(ctx, lastStory), s.Posts.ReserveIDs(ctx, lastPost)); err != nil {
		return err
	}

	// Each IF turns a date such as 2009-00-00 to NULL. The driver would read it as a day in 2008.
	m := &migration{db: db, out: out}
	move(ctx, m, "stories", s.Stories.Import, `SELECT id, COALESCE(headline, ''), COALESCE(url, ''),
		COALESCE(description, ''), IF(MONTH(date) AND DAY(date), date, NULL) FROM stories ORDER BY id`,
		func(rows *sql.Rows, s *topstory.Story) (string, error) {
			var date sql.NullTime
			err := rows.Scan(&s.ID, &s.Headline, &s.URL, &s.Description, &date)
			s.Date = date.Time
			return fmt.Sprint("id ", s.ID), err
		})
	move(ctx, m, "posts", s.Posts.Import, `SELECT id, wall_id, COALESCE(author, ''), COALESCE(body, ''),
		IF(MONTH(created) AND DAY(created), created, NULL) FROM posts ORDER BY id`,
		func(rows *sql.Rows, p *chatwall.Post) (string, error) {
			var created sql.NullTime
			err := rows.Scan(&p.ID, &p.Wall, &p.Author, &p.Body, &created)
			p.Created = created.Time
			return fmt.Sprint("id ", p.ID), err
		})
	move(ctx, m, "routes", s.Routes.Import, `SELECT path, COALESCE(handler, ''), page_id FROM routes ORDER BY path`,
		func(rows *sql.Rows, e *routing.Entry) (string, error) {
			var page sql.NullString
			err := rows.Scan(&e.Path, &e.Route.Handler, &page)
			if page.Valid {
				e.Route.Params = map[string]string{"page": page.String}
			}
			return "path " + strconv.Quote(e.Path), err
		})
	move(ctx, m, "votes", s.Ratings.Import, `SELECT story_id, user_id, stars FROM votes ORDER BY story_id, user_id`,
		func(rows *sql.Rows, r *leaderboard.Rating) (string, error) {
			err := rows.Scan(&r.Item, &r.Voter, &r.Value)
			return "story " + r.Item + ", user " + r.Voter, err
		})
	if m.err == nil && m.leftOut > 0 {
		return fmt.Errorf("%w (%d): fix them and run again", ErrLeftOut, m.leftOut)
	}
	return m.err
}

type migration struct {
	db      *sql.DB
	out     io.Writer
	leftOut int
	err     error // once set, later tables are not tried
}

// move streams the rows of query into store. scan fills an item, and names its row.
func move[T any](ctx context.Context, m *migration, table string,
	store func(context.Context, iter.Seq2[T, error], *redkit.ImportOptions) (redkit.ImportReport, error),
	query string, scan func(*sql.Rows, *T) (string, error),
) {
	if m.err != nil {
		return
	}
	rows, err := m.db.QueryContext(ctx, query)
	if err != nil {
		m.err = fmt.Errorf("%s: %w", table, err)
		return
	}
	defer func() { _ = rows.Close() }()
	leave := func(row, reason string) {
		m.leftOut++
		_, _ = fmt.Fprintf(m.out, "%s: left out %s: %s\n", table, row, reason)
	}
	// Import stops at an invalid item, so each turn goes on from the row after one.
	for added, unchanged := 0, 0; ; {
		var names []string
		report, err := store(ctx, func(yield func(T, error) bool) {
			for rows.Next() {
				var item T
				name, err := scan(rows, &item)
				if err != nil && rows.Err() == nil {
					leave(name, err.Error())
				} else if names = append(names, name); !yield(item, err) {
					return
				}
			}
		}, &redkit.ImportOptions{
			OnConflict: func(c redkit.ImportConflict) { leave(names[c.Item-1], c.Reason) },
			Progress: func(r redkit.ImportReport) {
				_, _ = fmt.Fprintf(m.out, "%s: %d added, %d already there\n", table, added+r.Added, unchanged+r.Unchanged)
			},
		})
		if !errors.Is(err, redkit.ErrInvalid) {
			if err = errors.Join(err, rows.Err()); err != nil {
				m.err = fmt.Errorf("%s: %w", table, err)
			}
			return
		}
		leave(names[len(names)-1], errors.Unwrap(err).Error())
		added, unchanged = added+report.Added, unchanged+report.Unchanged
	}
}

// A vote says whose rating changed, but not to what: a late job would hold an old value.
type vote struct{ Story, User string }

var saveVote = queue.NewKind[vote]("save-vote")

// Rate stores a user's rating of a story, and queues its copy to SQL. After an
// error, call it again.
func (s *Site) Rate(ctx context.Context, story, user int64, stars int) error {
	v := vote{strconv.FormatInt(story, 10), strconv.FormatInt(user, 10)}
	if err := s.Ratings.Rate(ctx, v.Story, v.User, float64(stars)); err != nil {
		return err
	}
	// The rating is stored, so a visitor who hangs up now must not stop its job.
	_, err := saveVote.Enqueue(context.WithoutCancel(ctx), s.Jobs, v)
	return err
}

// SaveVotes makes w, a worker of s.Jobs, copy new ratings to the votes table, which
// needs a unique key on (story_id, user_id). A job writes the present rating, and
// ends only if that still stands after the write. So jobs can repeat, overlap and
// run in any order.
func (s *Site) SaveVotes(w *queue.Worker, db *sql.DB) {
	saveVote.Handle(w, func(ctx context.Context, job *queue.Job[vote]) error {
		v := job.Args
		for written := math.NaN(); ; {
			ratings, err := s.Ratings.RatingsBy(ctx, v.User, []string{v.Story})
			stars, rated := ratings[v.Story]
			if err != nil || !rated || stars == written {
				return err
			}
			if _, err := db.ExecContext(ctx, `INSERT INTO votes (story_id, user_id, stars) VALUES (?, ?, ?)
				ON DUPLICATE KEY UPDATE stars = ?`, v.Story, v.User, stars, stars); err != nil {
				return err
			}
			written = stars
		}
	})
}
