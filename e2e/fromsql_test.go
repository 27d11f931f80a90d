package e2e_test

import (
	"context"
	"database/sql"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	_ "github.com/go-sql-driver/mysql"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/redkit/redkit"
	"github.com/redkit/redkit/chatwall"
	"github.com/redkit/redkit/examples/recipes/fromsql"
	"github.com/redkit/redkit/internal/testenv"
	"github.com/redkit/redkit/leaderboard"
	"github.com/redkit/redkit/queue"
	"github.com/redkit/redkit/topstory"
)

// sqlSite is a site's tables, and the empty Redis that they move to.
type sqlSite struct {
	*fromsql.Site
	db *sql.DB
}

func openSQL(t *testing.T, dsn string) *sql.DB {
	t.Helper()
	db, err := sql.Open("mysql", dsn)
	require.NoError(t, err)
	t.Cleanup(func() { _ = db.Close() })
	return db
}

func newSQLSite(t *testing.T, dsn string, rows int) sqlSite {
	t.Helper()
	env := testenv.Real(t)
	env.Unfreeze()
	site, err := fromsql.New(env.Client, env.Namespace)
	require.NoError(t, err)
	s := sqlSite{site, openSQL(t, dsn)}
	s.exec(t, "DROP TABLE IF EXISTS stories, posts, routes, votes;"+testenv.SiteTables(rows))
	return s
}

func (s sqlSite) exec(t *testing.T, statements string) {
	t.Helper()
	_, err := s.db.ExecContext(t.Context(), statements)
	require.NoError(t, err)
}

// selectAll scans each row of query into the fields of a T.
func selectAll[T any](t *testing.T, db *sql.DB, query string, fields func(*T) []any) (all []T) {
	t.Helper()
	rows, err := db.QueryContext(t.Context(), query)
	require.NoError(t, err)
	for rows.Next() {
		var item T
		require.NoError(t, rows.Scan(fields(&item)...))
		all = append(all, item)
	}
	require.NoError(t, rows.Err())
	require.NotEmpty(t, all)
	return all
}

func (s sqlSite) checkRatings(t *testing.T) {
	t.Helper()
	// MariaDB rounds these to four decimals unless the column is a double.
	for _, want := range selectAll(t, s.db, "SELECT story_id, COUNT(*), AVG(stars + 0e0), STDDEV(stars + 0e0) FROM votes GROUP BY story_id",
		func(r *leaderboard.Summary) []any { return []any{&r.Item, &r.Count, &r.Mean, &r.StdDev} }) {
		got, err := s.Ratings.Get(t.Context(), want.Item)
		require.NoError(t, err)
		assert.Equal(t, want.Count, got.Count)
		assert.InDelta(t, want.Mean, got.Mean, 1e-9)
		assert.InDelta(t, want.StdDev, got.StdDev, 1e-9)
	}
}

func TestMovingFromSQL(t *testing.T) {
	t.Parallel()
	dsn := testenv.NewMariaDB(t).DSN
	t.Run("answers match", func(t *testing.T) { answersMatchSQL(t, newSQLSite(t, dsn, 100_000)) })
	t.Run("legacy rows are named", func(t *testing.T) { legacyRowsAreNamed(t, newSQLSite(t, dsn, 10)) })
	t.Run("votes reach SQL", func(t *testing.T) { votesReachSQL(t, newSQLSite(t, dsn, 300)) })
	t.Run("dates as text are refused", func(t *testing.T) {
		plain, _, _ := strings.Cut(dsn, "?")
		assert.ErrorContains(t, newSQLSite(t, dsn, 1).Migrate(t.Context(), openSQL(t, plain), io.Discard), "parseTime=true")
	})
}

func answersMatchSQL(t *testing.T, s sqlSite) {
	ctx := t.Context()
	for _, progress := range []string{"%s: %d added, 0 already there\n", "%s: 0 added, %d already there\n"} {
		var out strings.Builder
		require.NoError(t, s.Migrate(ctx, s.db, &out))
		for _, table := range []string{"stories", "posts", "routes", "votes"} {
			assert.Contains(t, out.String(), fmt.Sprintf(progress, table, 50_000))
			assert.Contains(t, out.String(), fmt.Sprintf(progress, table, 100_000))
		}
	}

	stories, err := s.Stories.Latest(ctx, 8)
	require.NoError(t, err)
	assert.Equal(t, selectAll(t, s.db, "SELECT id, headline, IFNULL(url, ''), IFNULL(description, ''), date FROM stories ORDER BY date DESC, id DESC LIMIT 8",
		func(s *topstory.Story) []any { return []any{&s.ID, &s.Headline, &s.URL, &s.Description, &s.Date} }), stories)

	for wall := 1; wall <= 100; wall++ {
		posts, _, err := s.Posts.Recent(ctx, strconv.Itoa(wall), 50)
		require.NoError(t, err)
		slices.Reverse(posts)
		require.Equal(t, selectAll(t, s.db, fmt.Sprintf("SELECT id, wall_id, author, body, created, 1 FROM posts WHERE wall_id = %d ORDER BY id DESC LIMIT 50", wall),
			func(p *chatwall.Post) []any { return []any{&p.ID, &p.Wall, &p.Author, &p.Body, &p.Created, &p.Version} }), posts)
	}

	for _, want := range selectAll(t, s.db, "SELECT path, handler, IFNULL(page_id, '') FROM routes WHERE CRC32(path) % 200 = 0",
		func(r *[3]string) []any { return []any{&r[0], &r[1], &r[2]} }) {
		got, err := s.Routes.Lookup(ctx, want[0])
		require.NoError(t, err)
		require.Equal(t, want, [3]string{got.Path, got.Route.Handler, got.Route.Params["page"]})
	}
	s.checkRatings(t)
}

func legacyRowsAreNamed(t *testing.T, s sqlSite) {
	s.exec(t, `SET SESSION sql_mode = '';
		UPDATE stories SET headline = NULL WHERE id = 1;
		UPDATE stories SET date = NULL WHERE id = 2;
		UPDATE stories SET date = '0000-00-00' WHERE id = 3;
		UPDATE stories SET date = '2009-00-00' WHERE id = 4;
		UPDATE stories SET url = 'www.example.com' WHERE id = 10;
		UPDATE posts SET author = NULL WHERE id = 2;
		UPDATE posts SET wall_id = NULL WHERE id = 3;
		UPDATE posts SET body = '' WHERE id = 4;
		INSERT INTO routes VALUES ('/page/1/', 'other', 1), ('index.php?id=3', 'article', 3), ('/none', NULL, NULL);
		INSERT INTO votes VALUES (1, 1, NULL), (1, 2, 0)`)
	var out strings.Builder
	err := s.Migrate(t.Context(), s.db, &out)
	require.ErrorIs(t, err, fromsql.ErrLeftOut)
	assert.ErrorContains(t, err, "(13)")
	t.Log(out.String())
	for _, line := range []string{
		`stories: left out id 1: .*Headline`, `stories: left out id 2: .*Date`, `stories: left out id 3: .*Date`,
		`stories: left out id 4: .*Date`, `stories: left out id 10: .*URL`, `stories: 5 added`,
		`posts: left out id 2: .*Author`, `posts: left out id 3: .*wall_id.*NULL`, `posts: left out id 4: .*Body`, `posts: 7 added`,
		`routes: left out path "/page/1/": /page/1 leads somewhere else`, `routes: left out path "index.php\?id=3": \w`, `routes: left out path "/none": .*Handler`, `routes: 10 added`,
		`votes: left out story 1, user 1: .*stars.*NULL`, `votes: left out story 1, user 2: \w`, `votes: 10 added`,
	} {
		assert.Regexp(t, line, out.String())
	}

	added, err := s.Stories.Add(t.Context(), topstory.Draft{Headline: "new"})
	require.NoError(t, err)
	assert.EqualValues(t, 11, added.ID, "the id of a row that was left out stays free")
	s.exec(t, "UPDATE stories SET url = 'https://www.example.com' WHERE id = 10")
	out.Reset()
	assert.ErrorContains(t, s.Migrate(t.Context(), s.db, &out), "(12)")
	assert.Contains(t, out.String(), "stories: 1 added, 5 already there")
}

func votesReachSQL(t *testing.T, s sqlSite) {
	ctx := t.Context()
	require.NoError(t, s.Migrate(ctx, s.db, io.Discard))
	twice := func(next queue.Handler) queue.Handler {
		return func(ctx context.Context, job *queue.Job[[]byte]) error {
			assert.NoError(t, next(ctx, job))
			return next(ctx, job)
		}
	}
	drain := func(middleware ...func(queue.Handler) queue.Handler) {
		w, err := queue.NewWorker(s.Jobs, &queue.WorkerOptions{Middleware: middleware})
		if assert.NoError(t, err) {
			s.SaveVotes(w, s.db)
			_, err = w.Drain(ctx)
			assert.NoError(t, err)
		}
	}
	require.ErrorIs(t, s.Rate(ctx, 1, 1, 6), redkit.ErrInvalid)
	for i := range 200 { // five changes to each of 40 votes, one of which was migrated
		require.NoError(t, s.Rate(ctx, 2, int64(i/5), i*i%7%5+1))
	}
	drain(twice)
	s.checkRatings(t)

	// A job reads 1 and waits for the row. Meanwhile 5 is given, and reaches SQL first.
	newer, err := s.db.BeginTx(ctx, nil)
	require.NoError(t, err)
	_, err = newer.Exec("UPDATE votes SET stars = 5 WHERE story_id = 2 AND user_id = 1")
	require.NoError(t, err)
	require.NoError(t, s.Rate(ctx, 2, 1, 1))
	done := make(chan struct{})
	go func() { defer close(done); drain() }()
	assert.Eventually(t, func() bool {
		var id int
		return s.db.QueryRow("SELECT id FROM information_schema.processlist WHERE info LIKE 'INSERT INTO votes%'").Scan(&id) == nil
	}, 10*time.Second, 5*time.Millisecond)
	assert.NoError(t, s.Ratings.Rate(ctx, "2", "1", 5))
	assert.NoError(t, newer.Commit())
	<-done
	s.checkRatings(t)
}
