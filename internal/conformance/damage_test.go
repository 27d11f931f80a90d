package conformance_test

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/redkit/redkit"
	"github.com/redkit/redkit/internal/testenv"
	"github.com/redkit/redkit/keys"
)

// A damage is a fixture with one key or one field spoilt.
type damage struct {
	name     string
	commands []command
	shared   bool   // every item depends on what is spoilt
	spoilt   string // the lines as they were, which name the items that it belongs to
}

// corrupted returns a line with junk in place of its value.
func corrupted(c command, junk string) command {
	if c[0] == "EXPIRE" {
		return c
	}
	return append(slices.Clone(c[:len(c)-1]), junk)
}

func damages(fixture []command, schema *keys.Schema) (list []damage) {
	spoil := func(name string, shared bool, chosen func(command) bool, change func(command) command) {
		d := damage{name: name, shared: shared}
		for _, c := range fixture {
			if chosen(c) {
				d.spoilt += c.String()
				c = change(c)
			}
			d.commands = append(d.commands, c)
		}
		list = append(list, d)
	}
	for i, first := range fixture {
		key := first[1]
		layout, _, _ := schema.Match(key)
		shared := !itemKey.MatchString(layout.Template)
		if shared && first[0] == "HSET" {
			// In a shared hash, a field that names an item belongs to it alone.
			spoil(key+" has junk in "+first[2], !itemNames.MatchString(first.String()),
				func(c command) bool { return slices.Equal(c, first) }, func(c command) command { return corrupted(c, "junk") })
		}
		if i > 0 && fixture[i-1][1] == key {
			continue
		}
		whole := func(c command) bool { return c[1] == key }
		spoil(key+" has a wrong type", shared, whole, func(command) command {
			if layout.Type == keys.String {
				return command{"SADD", key, "junk"}
			}
			return command{"SET", key, "junk"}
		})
		for _, junk := range []string{"9:\xff junk", "", "-7"} {
			spoil(key+" holds "+command{junk}.String(), shared, whole, func(c command) command { return corrupted(c, junk) })
		}
	}
	return list
}

var (
	itemNames  = regexp.MustCompile(`ann|bob|cyd|dan`)
	itemKey    = regexp.MustCompile(`<(key|tenant|id|hash|number|member|item|wall|author|user|batch|code)>`)
	clearError = regexp.MustCompile(`^[a-z]+: \w+.*(corrupt|WRONGTYPE)`)
)

func TestDamageGivesClearErrorsAndSparesOtherItems(t *testing.T) {
	for name, open := range patterns {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			env := testenv.Real(t)
			for _, d := range damages(readFixture(t, name), open(t, env).schema) {
				load(t, env, d.commands)
				for _, step := range open(t, env).steps {
					ctx, cancel := context.WithTimeout(t.Context(), 3*time.Second)
					before := env.Scripts()
					changed := changes(t, env)
					result := step.do(ctx)
					cancel()
					if result.err != nil && !errors.Is(result.err, redkit.ErrOutcomeUnknown) && env.Scripts()-before == 1 {
						assert.Equal(t, changed, changes(t, env), "%s: %s %s changed data, and said: %v", d.name, step.item, step.name, result)
					}
					switch err := result.err; {
					case errors.Is(err, context.DeadlineExceeded), env.Scripts()-before > 100:
						t.Errorf("%s: %s %s hangs or spins: %v", d.name, step.item, step.name, result)
					case step.item != "" && !d.shared && !strings.Contains(d.spoilt, step.item):
						assert.Equal(t, step.want, result.String(), "%s: %s %s is not spared", d.name, step.item, step.name)
					case err != nil && !errors.Is(err, redkit.ErrNotFound) && !errors.Is(err, redkit.ErrConflict) && !clearError.MatchString(err.Error()):
						t.Errorf("%s: %s %s has an unclear error: %v", d.name, step.item, step.name, err)
					}
				}
			}
		})
	}
}
