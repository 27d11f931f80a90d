package conformance_test

import (
	"errors"
	"flag"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/redkit/redkit/internal/testenv"
)

var generate = flag.Bool("generate", false, "write the fixtures of patterns that have none")

// A command is one line of a fixture: a Redis command, its key and its
// arguments. A word is bare, or quoted as in Go.
type command []string

func (c command) String() string {
	words := slices.Clone(c)
	for i, word := range words {
		if quoted := strconv.Quote(word); word == "" || strings.Contains(word, " ") || quoted != `"`+word+`"` {
			words[i] = quoted
		}
	}
	return strings.Join(words, " ")
}

func fixturePath(name string) string { return filepath.Join("testdata", "format1", name+".txt") }

func readFixture(t *testing.T, name string) []command {
	t.Helper()
	text, err := os.ReadFile(fixturePath(name))
	require.NoError(t, err)
	return parseFixture(text)
}

// readWithAdditions returns a fixture with the keys and forms that have joined format 1.
func readWithAdditions(t *testing.T, name string) []command {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("testdata", "additions", name+".txt"))
	if !errors.Is(err, fs.ErrNotExist) {
		require.NoError(t, err)
	}
	return append(readFixture(t, name), parseFixture(text)...)
}

func parseFixture(text []byte) (commands []command) {
	for line := range strings.Lines(string(text)) {
		var c command
		for line = strings.TrimSpace(line); line != "" && line[0] != '#'; line = strings.TrimLeft(line, " ") {
			word, rest, _ := strings.Cut(line, " ")
			if quoted, err := strconv.QuotedPrefix(line); err == nil && line[0] == '"' {
				word, rest = must(strconv.Unquote(quoted)), line[len(quoted):]
			}
			c, line = append(c, word), rest
		}
		if c != nil {
			commands = append(commands, c)
		}
	}
	return commands
}

// load makes commands the whole of the data, with the clock at its start.
func load(t *testing.T, env *testenv.Env, commands []command) {
	t.Helper()
	env.Admin("FLUSHALL")
	env.Advance(testenv.Start.Sub(env.Now()))
	pipe := env.Client.Pipeline()
	for _, c := range commands {
		args := make([]any, len(c))
		for i, word := range c {
			args[i] = word
		}
		pipe.Do(t.Context(), args...)
	}
	_, err := pipe.Exec(t.Context())
	require.NoError(t, err)
}

func dump(t *testing.T, env *testenv.Env) (commands []command) {
	ctx, rdb := t.Context(), env.Client
	add := func(words ...string) { commands = append(commands, words) }
	for _, key := range slices.Sorted(slices.Values(env.Keys())) {
		switch must(rdb.Type(ctx, key).Result()) {
		case "string":
			add("SET", key, must(rdb.Get(ctx, key).Result()))
		case "list":
			for _, value := range must(rdb.LRange(ctx, key, 0, -1).Result()) {
				add("RPUSH", key, value)
			}
		case "set":
			for _, member := range must(rdb.SMembers(ctx, key).Result()) {
				add("SADD", key, member)
			}
		case "zset":
			for _, member := range must(rdb.ZRange(ctx, key, 0, -1).Result()) {
				add("ZADD", key, strconv.FormatFloat(must(rdb.ZScore(ctx, key, member).Result()), 'f', -1, 64), member)
			}
		case "hash":
			fields := must(rdb.HGetAll(ctx, key).Result())
			if host := must(os.Hostname()); fields[".about"] != "" {
				fields[".about"] = strings.Replace(fields[".about"], ":"+host, ":"+strings.Repeat("h", len(host)), 1)
			}
			for _, field := range slices.Sorted(maps.Keys(fields)) {
				add("HSET", key, field, fields[field])
			}
		}
		if ttl := must(rdb.TTL(ctx, key).Result()); ttl > 0 {
			add("EXPIRE", key, strconv.Itoa(int(ttl/time.Second)))
		}
	}
	return commands
}

// TestGenerate writes the fixture of a new pattern. It never replaces one,
// because a fixture stands for data that users already have.
func TestGenerate(t *testing.T) {
	if !*generate {
		t.Skip("needs -generate")
	}
	for name, open := range patterns {
		t.Run(name, func(t *testing.T) {
			if _, err := os.Stat(fixturePath(name)); err == nil {
				t.Skip("refusing to overwrite", fixturePath(name))
			}
			env := testenv.Real(t)
			open(t, env).fill()
			lines := []string{"# Format 1, as stored at " + testenv.Start.Format(time.RFC3339Nano) + ". This file never changes."}
			for _, c := range dump(t, env) {
				lines = append(lines, c.String())
			}
			require.NoError(t, os.WriteFile(fixturePath(name), []byte(strings.Join(lines, "\n")+"\n"), 0o644))
		})
	}
}
