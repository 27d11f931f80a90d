package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"encoding/xml"
	"errors"
	"flag"
	"io"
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

// stalePage copies the real page, and makes each of its parts say "stale".
func stalePage(t *testing.T) (path string) {
	t.Helper()
	path = filepath.Join(t.TempDir(), "speed.md")
	page, err := os.ReadFile("../docs/performance.md")
	err = errors.Join(err, os.WriteFile(path, page, 0o600))
	for _, part := range parts {
		err = errors.Join(err, rewritePart(path, part, "stale"))
	}
	if err != nil {
		t.Fatal(err)
	}
	return path
}

// checkParts checks that some parts of a page were rewritten, and the others left.
func checkParts(t *testing.T, path string, want map[topic]string) {
	t.Helper()
	page, _ := os.ReadFile(path)
	for _, part := range parts {
		before, after, err := splitPage(path, part)
		if err != nil {
			t.Fatal(err)
		}
		text := string(page[len(before) : len(page)-len(after)])
		if !strings.Contains(text, want[part]) || strings.Contains(text, "stale") != (want[part] == "") {
			t.Errorf("the %s part should hold %q, and is:\n%s", part, cmp.Or(want[part], "stale"), text)
		}
	}
}

func TestJSONAndPageHoldTheResults(t *testing.T) {
	path := stalePage(t)
	got := instant(t, "case", "queue", "callers", "64", "run", "^Enqueue, callers", "report", path)
	if len(got.Rows) != 1 || len(got.Rows[0].Sides) != 3 {
		t.Fatalf("got %+v, want one row with three sides", got.Rows)
	}
	own, peer := got.Rows[0].Sides[0], got.Rows[0].Sides[1]
	if own.Value <= 0 || own.P99 < own.P50 || peer.Ratio != own.Value/peer.Value || peer.Target != 4 || (peer.Verdict == "met") != (peer.Ratio >= 4) {
		t.Errorf("redkit %+v and its peer %+v do not agree", own, peer)
	}
	checkParts(t, path, map[topic]string{batchedTopic: "| Enqueue | " + number(own.Value) + " |"})
}

func TestDeployedPartIsRewrittenAlone(t *testing.T) {
	path := stalePage(t)
	got := instant(t, "case", "deployed", "run", "^Request, 4x16$", "report", path)
	if len(got.Rows) != 1 || got.Rows[0].Processes != 4 || got.Rows[0].Callers != 16 {
		t.Fatalf("got %+v, want one row of 4 processes with 16 callers", got.Rows)
	}
	own, peer := got.Rows[0].Sides[0], got.Rows[0].Sides[1]
	checkParts(t, path, map[topic]string{deployedTopic: both(microseconds(own.ServerCPU), microseconds(peer.ServerCPU))})
	chart, _ := os.ReadFile(filepath.Join(filepath.Dir(path), "speed.svg"))
	if err := xml.Unmarshal(chart, new(struct{})); err != nil || !bytes.Contains(chart, []byte(">Request, 4x16<")) || bytes.Contains(chart, []byte("%!")) {
		t.Errorf("%v in the chart:\n%s", err, chart)
	}
}

func TestSummaryNamesOnlyTheMisses(t *testing.T) {
	s := sheet{text: io.Discard, topic: scaleTopic}
	s.limit("Quick", 10, 1)
	s.limit("Slow", 10, 12)
	s.add(entry{Name: "Large", Skipped: "no room"})
	want := "| A million items | 1 of 2, 1 skipped | Slow: worst 12.0 (≤ 10) |\n"
	if got := summaryTable(s.Rows); !strings.HasSuffix(got, want) {
		t.Errorf("the summary is:\n%s", got)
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
