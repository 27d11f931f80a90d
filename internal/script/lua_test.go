package script_test

import (
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/redkit/redkit"
	"github.com/redkit/redkit/internal/script"
	"github.com/redkit/redkit/internal/testenv"
)

// lua returns an operation that runs body on the arguments a and b.
func lua[T any](body string, decode func(*script.Reply) T) *script.Op[T] {
	return script.Write("test: Lua", link("return batch(function(a, b)\n"+body+"\nend)"), decode)
}

func TestClockAndIntegersAreExact(t *testing.T) {
	now := lua(`return int(clock())`, (*script.Reply).Time)
	double := lua(`return int(a * 2)`, (*script.Reply).Int64)
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		slot := script.NewSlot(env.Client, prefix)
		assert.Equal(t, testenv.Start, must(t, now, slot))
		env.Advance(time.Microsecond)
		assert.Equal(t, testenv.Start.Add(time.Microsecond), must(t, now, slot))
		for _, n := range []int64{0, -1, 5e8, 1<<52 - 1, -(1 << 52)} {
			assert.Equal(t, 2*n, must(t, double, slot, script.Int(n)))
		}
		env.Unfreeze()
		assert.WithinRange(t, must(t, now, slot), time.Now().Add(-time.Minute), time.Now())
	})
}

func TestOptionsComeWithEveryCall(t *testing.T) {
	op := lua(`local one, two = options()
return {one, two, a, b, prefix}`, script.All((*script.Reply).Text))
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		slot := script.NewSlot(env.Client, prefix, script.Raw("one"), script.Raw(""))
		assert.Equal(t, []string{"one", "", "a", "b", prefix}, must(t, op, slot, script.Raw("a"), script.Raw("b")))
	})
}

func TestLuaPacksAndSplitsAsGoDoes(t *testing.T) {
	repack := lua(`return pack(split(a))`, (*script.Reply).Text)
	firstTwo := lua(`return split(a, 2)`, script.All((*script.Reply).Text))
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		slot := script.NewSlot(env.Client, prefix)
		for _, fields := range [][]string{nil, {""}, testenv.OddIDs, make([]string, 3001)} {
			assert.Equal(t, pack(fields).Value(), must(t, repack, slot, pack(fields)))
		}
		assert.Equal(t, testenv.OddIDs[:2], must(t, firstTwo, slot, pack(testenv.OddIDs)))
		for _, packed := range corrupt {
			_, err := repack.Do(t.Context(), slot, script.Raw(packed))
			assert.ErrorContains(t, err, "corrupt record", "%q", packed)
		}
	})
}

func TestVariadicTakesMoreThanUnpackCan(t *testing.T) {
	op := lua(`local fields, pairs = {'missing'}, {}
for i = 1, a + 0 do
  fields[i + 1] = int(i)
  pairs[2 * i - 1] = int(i)
  pairs[2 * i] = int(-i)
end
local added = variadic(write, 'HSET', prefix .. 'h', pairs)
local values = variadic(read, 'HMGET', prefix .. 'h', fields)
return {added, #values, values[1] or 0, values[2001], values[#values]}`, script.All((*script.Reply).Int))
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		assert.Equal(t, []int{8500, 8501, 0, -2000, -8500}, must(t, op, script.NewSlot(env.Client, prefix), script.Int(8500)))
	})
}

func TestRememberedResultEndsAtItsDeadline(t *testing.T) {
	remember := lua(`remember(prefix .. 'k', a, 1000000)`, (*script.Reply).None)
	recall := lua(`return recall(prefix .. 'k') or 'nothing'`, (*script.Reply).Text)
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		slot := script.NewSlot(env.Client, prefix)
		assert.Equal(t, "nothing", must(t, recall, slot))
		must(t, remember, slot, script.Raw("1 a\x00\xff"))
		assert.GreaterOrEqual(t, env.Client.PTTL(t.Context(), prefix+"k").Val(), time.Second)
		env.Advance(time.Second - time.Microsecond)
		assert.Equal(t, "1 a\x00\xff", must(t, recall, slot))
		env.Advance(time.Microsecond)
		assert.Equal(t, "nothing", must(t, recall, slot))
	})
}

func TestWakePublishesEachTopicOnce(t *testing.T) {
	op := lua("wake('x')\nwake('y')\nwake('x')", (*script.Reply).None)
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		slot := script.NewSlot(env.Client, prefix)
		sub := env.Client.Subscribe(t.Context(), slot.Channel())
		t.Cleanup(func() { _ = sub.Close() })
		_, err := sub.Receive(t.Context())
		require.NoError(t, err)
		must(t, op, slot)
		message, err := sub.ReceiveMessage(t.Context())
		require.NoError(t, err)
		assert.Equal(t, "1:x1:y", message.Payload)
	})
}

func TestBeforeAndAfterRunOnceAndFailEveryCall(t *testing.T) {
	op := script.Write("test: Sum", link(`local sum, all = 0, nil
local function before()
  all = column(1)
  if read('GET', prefix .. 'closed') then
    fail('CONFLICT', 'closed')
  end
end
local function after()
  write('INCRBY', prefix .. 'sum', sum)
  write('INCR', prefix .. 'runs')
end
return batch(function(n)
  sum = sum + n
  return #all == callCount and n
end, before, after)`), (*script.Reply).Int)
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		slot := script.NewSlot(env.Client, prefix)
		for i, o := range crowd(t, op, slot, 50, strconv.Itoa) {
			assert.Equal(t, outcome[int]{value: i}, o)
		}
		assert.Equal(t, 49*50/2, stored(t, env.Client, "sum"))
		assert.LessOrEqual(t, stored(t, env.Client, "runs"), env.Scripts())

		require.NoError(t, env.Client.Set(t.Context(), prefix+"runs", "junk", 0).Err())
		for _, o := range crowd(t, op, slot, 20, strconv.Itoa) {
			assert.ErrorIs(t, o.err, redkit.ErrOutcomeUnknown)
		}
		require.NoError(t, env.Client.Set(t.Context(), prefix+"closed", "1", 0).Err())
		for _, o := range crowd(t, op, slot, 20, strconv.Itoa) {
			assert.ErrorIs(t, o.err, redkit.ErrConflict)
		}
	})
}
