package script_test

import (
	"math"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/redkit/redkit"
	"github.com/redkit/redkit/internal/script"
	"github.com/redkit/redkit/internal/testenv"
)

var corrupt = []string{"x", ":", "1", "1:", "2:a", "-1:a", "1:ab", "1:a2:b", " 1:a", "99999999999999999999999:a"}

func pack(fields []string) script.Arg {
	args := make([]script.Arg, len(fields))
	for i, field := range fields {
		args[i] = script.Raw(field)
	}
	return script.Pack(args...)
}

func unpack(packed string) ([]string, error) {
	r := script.Unpack(packed)
	return script.All((*script.Reply).Text)(&r), r.Err()
}

func FuzzPackRoundTrips(f *testing.F) {
	for _, id := range testenv.OddIDs {
		f.Add(id, strings.Repeat(id, 100))
	}
	f.Fuzz(func(t *testing.T, a, b string) {
		fields, err := unpack(pack([]string{a, "", b}).Value())
		require.NoError(t, err)
		assert.Equal(t, []string{a, "", b}, fields)
		assert.NotPanics(t, func() { _, _ = unpack(a) })
	})
}

func TestTypedFieldsRoundTrip(t *testing.T) {
	pairs := map[string]string{"": "a", "b\x00": "", "3:": "\xff"}
	r := script.Unpack(script.Pack(
		script.Int(int64(math.MinInt64)), script.Float("f", 0.1), script.Float("f", -1e300), script.Time("t", testenv.Start),
		script.Duration("d", time.Nanosecond, 0), script.Pairs("m", pairs, 100), script.Pairs("m", nil, 0),
	).Value())
	assert.Equal(t, int64(math.MinInt64), r.Int64())
	assert.Equal(t, 0.1, r.Float())
	assert.Equal(t, -1e300, r.Float())
	assert.Equal(t, testenv.Start, r.Time())
	assert.Equal(t, time.Microsecond, r.Duration())
	assert.Equal(t, pairs, r.Pairs())
	assert.Nil(t, r.Pairs())
	assert.False(t, r.More())
	assert.NoError(t, r.Err())
}

func TestCorruptRecordsAreErrors(t *testing.T) {
	for _, packed := range corrupt {
		_, err := unpack(packed)
		assert.ErrorContains(t, err, "corrupt record", "%q", packed)
	}
}

func TestReplyOfTheWrongShapeFailsTheCall(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		slot := script.NewSlot(env.Client, prefix)
		for value, decode := range map[string]func(*script.Reply) int{
			`'seven'`:                (*script.Reply).Int,
			`'1.5'`:                  (*script.Reply).Int,
			`'99999999999999999999'`: (*script.Reply).Int,
			`nil`:                    (*script.Reply).Int,
			`{}`:                     (*script.Reply).Int,
			`{{1}}`:                  (*script.Reply).Int,
			`{1}`:                    func(r *script.Reply) int { return r.Int() + r.Int() },
			`'x'`:                    func(r *script.Reply) int { return int(r.Float()) },
			`7`:                      func(r *script.Reply) int { return len(r.Text()) },
			`8`:                      func(r *script.Reply) int { list := r.List(); return list.Len() },
			`{{'x'}}`:                func(r *script.Reply) int { list := r.List(); return list.Int() },
			`'1:a'`:                  func(r *script.Reply) int { return len(r.Pairs()) },
		} {
			n, err := lua("return "+value, decode).Do(t.Context(), slot)
			assert.ErrorContains(t, err, "test: Lua: outcome unknown: corrupt record", value)
			assert.Zero(t, n, value)
		}
		for _, reply := range []string{`7`, `nil`, `{}`, `{1}`, `{2, 0, 1, 1}`, `{'x', 0, 1}`} {
			_, err := script.Write("test: Bare", "return "+reply, (*script.Reply).Int).Do(t.Context(), slot)
			assert.ErrorContains(t, err, "test: Bare: ", reply)
		}
	})
}

func TestBadArgumentsAreRefusedBeforeAnyIO(t *testing.T) {
	slot := script.NewSlot(testenv.Mini(t).Client, prefix)
	for message, arg := range map[string]script.Arg{
		"id is empty":            script.ID("id", ""),
		"id is 1025 bytes":       script.ID("id", strings.Repeat("x", 1025)).Map(strings.ToUpper),
		"n is 0":                 script.Page("n", 0),
		"n is 1001":              script.Pack(script.Raw("a"), script.Page("n", 1001)),
		"by is NaN":              script.Float("by", math.NaN()),
		"by is -Inf":             script.Float("by", math.Inf(-1)),
		"d is -1s":               script.Duration("d", -time.Second, 0),
		"d is 2562047h":          script.Duration("d", math.MaxInt64, 0),
		"at is in the year 2255": script.Time("at", time.Date(2255, 1, 1, 0, 0, 0, 0, time.UTC)),
		"m is 4 bytes":           script.Pairs("m", map[string]string{"ab": "cd"}, 3),
		"100%d":                  script.Require(false, "100%d"),
	} {
		_, err := incr.Named("test: Other").Do(t.Context(), slot, arg)
		assert.ErrorIs(t, err, redkit.ErrInvalid)
		assert.ErrorContains(t, err, "test: Other: invalid input: "+message)
	}
}
