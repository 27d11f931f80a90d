package importer_test

import (
	"context"
	"errors"
	"strconv"
	"sync"
	"testing"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/redkit/redkit"
	"github.com/redkit/redkit/internal/importer"
	"github.com/redkit/redkit/internal/lostreply"
	"github.com/redkit/redkit/internal/script"
	"github.com/redkit/redkit/internal/testenv"
)

var put = script.Write("test: Import", `return each(function(id)
  local stored = call('HGET', prefix .. 'items', id)
  if stored then
    return stored == 'mine' and 'same' or id .. ' is taken'
  end
  call('HSET', prefix .. 'items', id, 'mine')
  return 'added'
end)`, (*script.Reply).Text)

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

// loseSecond loses the reply to the second script that runs.
type loseSecond struct {
	lostreply.Hook
	first sync.Once
}

func (h *loseSecond) ProcessHook(next redis.ProcessHook) redis.ProcessHook {
	return func(ctx context.Context, cmd redis.Cmder) error {
		err := h.Hook.ProcessHook(next)(ctx, cmd)
		if err == nil && cmd.NoRetry() {
			h.first.Do(h.Arm)
		}
		return err
	}
}

func TestARefusedItemDoesNotHideAnUnknownOutcome(t *testing.T) {
	picky := script.Write("test: Import", `return each(function(id)
  return id ~= '1' and 'added' or spend(1e6) or fail('INVALID', 'refused')
end)`, (*script.Reply).Text)
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		env.Client.AddHook(&loseSecond{})
		_, err := importer.Run(t.Context(), picky, script.NewSlot(env.Client, env.Namespace.Tagged("t").Prefix()),
			func(yield func(int, error) bool) { _ = yield(1, nil) && yield(2, nil) && yield(3, nil) },
			nil, func(i int) []script.Arg { return []script.Arg{script.Int(i)} })
		assert.ErrorIs(t, err, redkit.ErrOutcomeUnknown)
		assert.ErrorContains(t, err, "(item 2)")
	})
}
