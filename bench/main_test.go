package main

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/redis/go-redis/v9"

	"github.com/redkit/redkit/internal/testenv"
)

// instant runs the command briefly with pairs of flags and values, and returns its JSON.
func instant(t *testing.T, flags ...string) sheet {
	t.Helper()
	for pair := range slices.Chunk(append(flags, "rounds", "1", "time", "5ms", "json", "true"), 2) {
		f := flag.Lookup(pair[0])
		t.Cleanup(func() { _ = f.Value.Set(f.DefValue) })
		if err := f.Value.Set(pair[1]); err != nil {
			t.Fatal(err)
		}
	}
	var out bytes.Buffer
	if err := run(t.Context(), &out); err != nil {
		t.Fatal(err)
	}
	var got sheet
	if err := json.Unmarshal(out.Bytes(), &got); err != nil {
		t.Fatal(err)
	}
	return got
}

func TestJSONAndPageHoldTheResults(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "speed.md")
	if err := os.WriteFile(path, []byte("above\n"+beginMarker+"stale"+endMarker+"\nbelow"), 0o600); err != nil {
		t.Fatal(err)
	}
	got := instant(t, "case", "queue", "callers", "64", "run", "^Enqueue, callers", "report", path)
	if len(got.Rows) != 1 || len(got.Rows[0].Sides) != 3 {
		t.Fatalf("got %+v, want one row with three sides", got.Rows)
	}
	own, peer := got.Rows[0].Sides[0], got.Rows[0].Sides[1]
	if own.Value <= 0 || own.P99 < own.P50 || peer.Ratio != own.Value/peer.Value || peer.Target != 4 || (peer.Verdict == "met") != (peer.Ratio >= 4) {
		t.Errorf("redkit %+v and its peer %+v do not agree", own, peer)
	}
	data, _ := os.ReadFile(path)
	if page := string(data); !strings.HasPrefix(page, "above\n") || !strings.HasSuffix(page, "\nbelow") || strings.Contains(page, "stale") || !strings.Contains(page, "| Enqueue, callers: 64 |") {
		t.Errorf("the page is:\n%s", page)
	}
	chart, _ := os.ReadFile(filepath.Join(dir, "speed.svg"))
	if err := xml.Unmarshal(chart, new(struct{})); err != nil || !bytes.Contains(chart, []byte(">Enqueue<")) || bytes.Contains(chart, []byte("%!")) {
		t.Errorf("%v in the chart:\n%s", err, chart)
	}
}

func TestExistingServerIsLeftAsItWas(t *testing.T) {
	ctx, server := t.Context(), testenv.NewServer(t)
	rdb := redis.NewClient(&redis.Options{Addr: server.Addr})
	defer func() { _ = rdb.Close() }()
	theirs := []string{"asynq:queues", "popular", "rate:user-1"}
	for _, key := range theirs {
		rdb.Set(ctx, key, "theirs", 0)
	}
	got := instant(t, "server", server.Addr, "run", `^(Enqueue|Post, 100 walls|Allow, .*), callers: 1$|Memory per story|Ten times the data, posts`)

	left := rdb.Keys(ctx, "*").Val()
	if slices.Sort(left); !slices.Equal(left, theirs) {
		t.Errorf("the server holds %d keys, want only %q", len(left), theirs)
	}
	if stats := rdb.Info(ctx, "commandstats").Val(); strings.Contains(stats, "cmdstat_flush") || strings.Contains(stats, "cmdstat_config") {
		t.Errorf("the server was flushed or configured:\n%s", stats)
	}
	var skipped []string
	for _, e := range got.Rows {
		if e.Skipped != "" {
			skipped = append(skipped, e.Name)
		}
		for _, side := range e.Sides {
			if side.Value <= 0 && side.Skipped != "" {
				skipped = append(skipped, side.Name)
			}
		}
	}
	if want := []string{"asynq", "Ten times the data, posts", "Memory per story"}; len(got.Rows) != 6 || !slices.Equal(skipped, want) {
		t.Errorf("%d rows skip %q, want 6 that skip %q", len(got.Rows), skipped, want)
	}
}
