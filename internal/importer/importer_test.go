package importer_test

import (
	"errors"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/redkit/redkit"
	"github.com/redkit/redkit/internal/importer"
	"github.com/redkit/redkit/internal/script"
	"github.com/redkit/redkit/internal/testenv"
)

var put = script.Write("test: Import", script.Link(`local prefix, read, write = import 'redis'
local batch = import 'batch'
return batch(function(id)
  local stored = read('HGET', prefix .. 'items', id)
  if stored then
    return stored == 'mine' and 'same' or id .. ' is taken'
  end
  write('HSET', prefix .. 'items', id, 'mine')
  return 'added'
end)`), (*script.Reply).Text)

func TestAnImportStopsAtABadItemAndCanBeRunAgain(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		slot, broken := script.NewSlot(env.Client, env.Namespace.Tagged("t").Prefix()), errors.New("cursor closed")
		require.NoError(t, env.Client.HSet(t.Context(), slot.Prefix()+"items", "7", "theirs").Err())
		var progress, conflicts []int
		run := func(last, valid int, end error) (redkit.ImportReport, error) {
			return importer.Run(t.Context(), put, slot, func(yield func(int, error) bool) {
				for i := 1; i <= last; i++ {
					if !yield(i, nil) {
						return
					}
				}
				if end != nil {
					yield(0, end)
				}
			}, &redkit.ImportOptions{
				Progress:   func(r redkit.ImportReport) { progress = append(progress, r.Added) },
				OnConflict: func(c redkit.ImportConflict) { conflicts = append(conflicts, c.Item) },
			}, func(i int) []script.Arg { return []script.Arg{script.Range("id", i, 1, valid)} })
		}

		report, err := run(10, 10, broken)
		require.ErrorIs(t, err, broken)
		assert.Equal(t, 9, report.Added)

		report, err = run(1200, 1100, nil)
		require.ErrorIs(t, err, redkit.ErrInvalid)
		require.ErrorContains(t, err, "test: Import: item "+strconv.Itoa(1101))
		assert.Equal(t, redkit.ImportReport{
			Added: 1090, Unchanged: 9, Conflicts: 1, FirstConflicts: []redkit.ImportConflict{{Item: 7, Reason: "7 is taken"}},
		}, report)
		assert.Equal(t, []int{9, 990, 1090}, progress)
		assert.Equal(t, []int{7, 7}, conflicts)
	})
}

func TestAnUnknownOutcomeNamesItsItem(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		env.LoseNextReply()
		_, err := importer.Run(t.Context(), put, script.NewSlot(env.Client, env.Namespace.Tagged("t").Prefix()),
			func(yield func(int, error) bool) {
				_ = yield(1, nil) && yield(2, nil) && yield(0, errors.New("cursor closed"))
			},
			nil, func(i int) []script.Arg { return []script.Arg{script.Int(i)} })
		assert.ErrorIs(t, err, redkit.ErrOutcomeUnknown, "the iterator's error does not hide it")
		assert.ErrorContains(t, err, "(item 1)")
	})
}
