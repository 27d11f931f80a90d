package main

import (
	"database/sql"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/redkit/redkit/internal/testenv"
)

func TestMigratesWithAPlainDSN(t *testing.T) {
	dsn, rdb := testenv.NewMariaDB(t).DSN, testenv.Mini(t).Client
	plain, _, _ := strings.Cut(dsn, "?")
	var out strings.Builder
	assert.ErrorContains(t, run(t.Context(), plain, rdb, &out), "site.stories' doesn't exist")

	db, err := sql.Open("mysql", dsn)
	require.NoError(t, err)
	defer func() { _ = db.Close() }()
	_, err = db.Exec(testenv.SiteTables(20))
	require.NoError(t, err)
	require.NoError(t, run(t.Context(), plain, rdb, &out))
	assert.Equal(t, `stories: 20 added, 0 already there
posts: 20 added, 0 already there
routes: 20 added, 0 already there
votes: 20 added, 0 already there
`, out.String())
}

func TestBadDSNShowsAGoodOne(t *testing.T) {
	for _, dsn := range []string{"", "localhost", "ann:secret@127.0.0.1:1/site", "ann:secret@tcp(127.0.0.1:1)/"} {
		err := run(t.Context(), dsn, nil, nil)
		require.ErrorContains(t, err, "such as user:password@tcp(", dsn)
		assert.NotContains(t, err.Error(), "secret")
	}
}
