package main

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/redis/go-redis/v9"

	"github.com/redkit/redkit/internal/testenv"
)

func TestEveryWidePairRuns(t *testing.T) {
	rdb := redis.NewClient(&redis.Options{Addr: testenv.NewServer(t).Addr})
	defer func() { _ = rdb.Close() }()
	seen := map[string]bool{}
	for _, p := range widePatterns {
		t.Run(p.name, func(t *testing.T) {
			d := newWideData(wideCase{}, rdb)
			ctx, stop := context.WithCancel(t.Context())
			defer func() { stop(); d.background.Wait() }()
			fill, calls := p.open(d)
			if d.err != nil {
				t.Fatal(d.err)
			}
			if err := d.reset(ctx, fill); err != nil {
				t.Fatal(err)
			}
			once := func(name string, refill func(context.Context) error, do func(*turn) error) {
				var err error
				if refill != nil {
					err = refill(ctx)
				}
				if err = errors.Join(err, do(newTurn(ctx, 7))); err != nil || seen[name] {
					t.Errorf("%s: error %v, listed twice: %v", name, err, seen[name])
				}
				seen[name] = true
			}
			for _, call := range calls {
				once(p.name+"."+call.name, d.supplies[call.name].own, call.own)
				once(p.name+"."+call.name+", plain", d.supplies[call.name].plain, call.plain)
			}
		})
	}
}

func TestWideReportListsOnlySlowPairs(t *testing.T) {
	got := wideResults{
		{call: "b.Get", in: "base", own: 9, plain: 10},
		{call: "b.Get", in: wideAlone, alone: true, own: 5, plain: 10},
		{call: "b.Get", in: "hot", own: 10, plain: 10},
		{call: "b.Get", in: "million", own: 20, plain: 10, base: 60, growth: 1000, script: 12},
		{call: "c.Top", in: "million", own: 20, plain: 10, base: 50, growth: 1000},
		{call: "a.Set", in: wideAlone, alone: true, own: 3, plain: 10},
		{call: "a.Set", in: "cluster", err: io.EOF},
		{call: "c.Top", in: wideAlone, alone: true, own: 6, plain: 10},
	}.report()
	want := "\n\n> `a.Set` alone 0.30x; `b.Get` alone 0.50x\n\n**No reason is known.**\n\n" +
		"> `a.Set` cluster (**failed**); `b.Get` base 0.90x, million 2.00x (0.33x its base speed) (a script of 12 ms)\n"
	if !strings.HasPrefix(got, "Pairs timed: 8, of 3 calls. Slow: 5.") || !strings.HasSuffix(got, want) {
		t.Errorf("the report is:\n%s", got)
	}
}

func TestWideRewritesOnlyItsPartOfThePage(t *testing.T) {
	path := filepath.Join(t.TempDir(), "speed.md")
	rest := endWide + "\n" + beginMarker + "kept" + endMarker
	if err := os.WriteFile(path, []byte("above\n"+beginWide+"stale"+rest), 0o600); err != nil {
		t.Fatal(err)
	}
	*everyCall, *only, *pagePath = true, `^board\.Count/base`, path
	defer func() { *everyCall, *only, *pagePath = false, "", "" }()
	if err := run(t.Context(), io.Discard); err != nil {
		t.Fatal(err)
	}
	data, _ := os.ReadFile(path)
	if page := string(data); !strings.HasPrefix(page, "above\n"+beginWide+"\n\nFrom `go run .") || !strings.Contains(page, "Pairs timed: 1,") ||
		strings.Contains(page, "stale") || !strings.HasSuffix(page, rest) {
		t.Errorf("the page is:\n%s", page)
	}
}
