package docs_test

import (
	"flag"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/redkit/redkit/chatwall"
	"github.com/redkit/redkit/keys"
	"github.com/redkit/redkit/keys/cache"
	"github.com/redkit/redkit/leaderboard"
	"github.com/redkit/redkit/queue"
	"github.com/redkit/redkit/redkittest"
	"github.com/redkit/redkit/routing"
	"github.com/redkit/redkit/routing/nav"
	"github.com/redkit/redkit/routing/shorturl"
	"github.com/redkit/redkit/throttle"
	"github.com/redkit/redkit/topstory"
)

var update = flag.Bool("update", false, "rewrite the generated parts of docs/")

const (
	page   = "../../docs/keys.md"
	marker = "<!-- The rest is generated: go test ./internal/docs -update -->\n"
)

type declarer interface{ Schema() *keys.Schema }

// layouts has a section for each type of instance.
func layouts(t *testing.T) string {
	const name = "NAME"
	rdb := redkittest.New(t).Client
	var text strings.Builder
	section := func(title string) func(declarer, error) {
		return func(in declarer, err error) {
			require.NoError(t, err, title)
			text.WriteString("\n### " + title + "\n\n" + in.Schema().Markdown())
		}
	}
	section("chatwall.Store")(chatwall.New(rdb, name, nil))
	section("cache.Cache")(cache.New[string](rdb, name, time.Hour, nil))
	section("leaderboard.Board")(leaderboard.New(rdb, name, nil))
	section("leaderboard.Ratings")(leaderboard.NewRatings(rdb, name, nil))
	section("leaderboard.Trending")(leaderboard.NewTrending(rdb, name, time.Hour, nil))
	section("queue.Queue")(queue.New(rdb, name, nil))
	section("routing.Table")(routing.New(rdb, name, nil))
	section("nav.Store")(nav.New(rdb, name, nil))
	section("shorturl.Store")(shorturl.New(rdb, name, nil))
	section("throttle.Limiter")(throttle.New(rdb, name, throttle.FixedWindow(1, time.Hour), nil))
	section("throttle.Concurrency")(throttle.NewConcurrency(rdb, name, 1, nil))
	section("topstory.Feed")(topstory.New(rdb, name, nil))
	return text.String()
}

func TestKeysPageIsCurrent(t *testing.T) {
	stored, err := os.ReadFile(page)
	require.NoError(t, err)
	manual, generated, ok := strings.Cut(string(stored), marker)
	require.True(t, ok, "docs/keys.md lacks the line %q", marker)
	if *update {
		require.NoError(t, os.WriteFile(page, []byte(manual+marker+layouts(t)), 0o644))
		return
	}
	require.Equal(t, layouts(t), generated, "docs/keys.md is not current; run go test ./internal/docs -update")
}
