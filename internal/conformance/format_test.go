package conformance_test

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/redkit/redkit/internal/testenv"
	"github.com/redkit/redkit/keys"
)

// A subject is an instance, with the calls that made its fixture and the steps
// that read the fixture back and go on from it.
type subject struct {
	schema *keys.Schema
	fill   func()
	steps  []step
}

// A step is a call and its result on sound data. One that concerns a single
// item names it.
type step struct {
	item, name string
	do         func(context.Context) outcome
	want       string
}

var patterns = map[string]func(*testing.T, *testenv.Env) subject{
	"limiter": limiter, "concurrency": concurrency, "queue": jobs,
	"board": board(0), "board-dense": board(1), "board-first-wins": board(2), "ratings": ratings, "trending": trending,
	"chatwall": walls, "topstory": stories, "routing": routes, "shorturl": links, "nav": menus, "cache": cached,
}

type outcome struct {
	text string
	err  error
}

var shorten = strings.NewReplacer("0001-01-01 00:00:00 +0000 UTC", "never", "2026-01-05 12:00:00.123457 +0000 UTC", "start",
	" +0000 UTC", "", "map[]", "-", large, "<large>")

func got[T any](value T, err error) outcome { return outcome{shorten.Replace(fmt.Sprint(value)), err} }

func both[A, B any](a A, b B, err error) outcome { return got(fmt.Sprint(a, " ", b), err) }

func done(err error) outcome { return outcome{"ok", err} }

// all is what an iterator yields, sorted.
func all[T any](items iter.Seq2[T, error]) outcome {
	var texts []string
	for item, err := range items {
		if err != nil {
			return done(err)
		}
		texts = append(texts, fmt.Sprint(item))
	}
	slices.Sort(texts)
	return got(texts, nil)
}

func (o outcome) String() string {
	if o.err != nil {
		return o.err.Error()
	}
	return o.text
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func TestFormat1ReadsBackAndGoesOnWorking(t *testing.T) { readsBack(t, readFixture) }

func TestAdditionsReadBackAndGoOnWorking(t *testing.T) { readsBack(t, readWithAdditions) }

func readsBack(t *testing.T, read func(*testing.T, string) []command) {
	for name, open := range patterns {
		t.Run(name, func(t *testing.T) {
			testenv.Run(t, func(t *testing.T, env *testenv.Env) {
				load(t, env, read(t, name))
				s := open(t, env)
				env.Audit(s.schema)
				report := must(keys.Audit(t.Context(), env.Client, keys.Space{}, s.schema))
				report.Usage = nil
				require.Zero(t, report)
				for _, step := range s.steps {
					assert.Equal(t, step.want, step.do(t.Context()).String(), "%s %s", step.item, step.name)
				}
			})
		})
	}
}

func TestFixturesCoverEveryLayout(t *testing.T) {
	env := testenv.Real(t)
	var declared, stored []string
	for name, open := range patterns {
		// A row of a schema's table starts with its key.
		schema := open(t, env).schema
		var rows []string
		for line := range strings.Lines(schema.Markdown()) {
			if strings.HasPrefix(line, "| `") {
				rows = append(rows, strings.Split(line, "`")[1])
			}
		}
		require.NotEmpty(t, rows)
		declared = append(declared, rows...)
		for _, c := range readWithAdditions(t, name) {
			layout, _, ok := schema.Match(c[1])
			require.True(t, ok, c[1])
			stored = append(stored, rows[0][:strings.Index(rows[0], "}:")+2]+layout.Template)
		}
	}
	slices.Sort(declared)
	slices.Sort(stored)
	assert.Equal(t, slices.Compact(declared), slices.Compact(stored))
}
