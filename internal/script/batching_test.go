package script_test

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/redkit/redkit"
	"github.com/redkit/redkit/internal/script"
	"github.com/redkit/redkit/internal/testenv"
)

// assertCounted checks that the calls got the numbers from 1 up, one each.
func assertCounted(t *testing.T, env *testenv.Env, outcomes []outcome[int]) {
	t.Helper()
	want := make([]outcome[int], len(outcomes))
	for i := range want {
		want[i].value = i + 1
	}
	assert.ElementsMatch(t, want, outcomes)
	assert.Equal(t, len(outcomes), stored(t, env.Client, "n"))
}

func TestConcurrentCallsShareScripts(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		assertCounted(t, env, crowd(t, incr, script.NewSlot(env.Client, prefix), 600, func(int) string { return "n" }))
		assert.Less(t, env.Scripts(), 60)
	})
}

func TestBatchesAreBoundedInBytes(t *testing.T) {
	size := script.Write("test: Size", link(`return batch(function(body) return callCount * #body end)`), (*script.Reply).Int)
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		body := strings.Repeat("x", script.MaxBody)
		for _, o := range crowd(t, size, script.NewSlot(env.Client, prefix), 64, func(int) string { return body }) {
			require.NoError(t, o.err)
			assert.LessOrEqual(t, o.value, 1<<20)
		}
	})
}

func TestIdenticalReadsRunOnceWithResultsOfTheirOwn(t *testing.T) {
	echo := script.Read("test: Echo", link(`return batch(function(word)
  write('INCR', prefix .. 'runs')
  return {word, word}
end)`), script.All((*script.Reply).Text))
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		word := func(i int) string { return strconv.Itoa(i % 2) }
		slot := script.NewSlot(env.Client, prefix)
		must(t, echo, slot, script.Raw("loads the script"))
		for i, o := range crowd(t, echo, slot, 300, word) {
			require.Equal(t, outcome[[]string]{value: []string{word(i), word(i)}}, o)
			o.value[0] = "changed"
		}
		assert.LessOrEqual(t, stored(t, env.Client, "runs"), 2*env.Scripts())
		assert.Less(t, env.Scripts(), 60)
	})
}

func TestReadAfterAWriteDoesNotJoinAnEarlierRead(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		slot, g := script.NewSlot(env.Client, prefix), holdReplies(t, env.Client)
		early := start(t.Context(), get, slot, counter)
		<-g.arrived
		require.NoError(t, env.Client.Incr(t.Context(), prefix+"n").Err())
		late := start(t.Context(), get, slot, counter)
		g.open()
		assert.Equal(t, outcome[int]{value: 0}, <-early)
		assert.Equal(t, outcome[int]{value: 1}, <-late)
	})
}

func TestUnservedCallsAreServedLaterExactlyOnce(t *testing.T) {
	costly := script.Write("test: Costly", link(`local served = 0
return batch(function()
  served = served + 1
  assert(served <= 10, 'the budget did not end the script')
  spend(1000)
  return write('INCR', prefix .. 'n')
end)`), (*script.Reply).Int)
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		assertCounted(t, env, crowd(t, costly, script.NewSlot(env.Client, prefix), 60, strconv.Itoa))
	})
}

func TestOneCallsFailureIsItsOwn(t *testing.T) {
	picky := script.Write("test: Picky", link(`return batch(function(what)
  if what == 'hash' then
    return write('INCR', prefix .. 'hash')
  elseif what == 'bug' then
    return what + 1
  elseif what ~= 'fine' then
    fail(string.match(what, '^(%u+) (.*)'))
  end
  spend(200)
  return write('INCR', prefix .. 'n')
end)`), (*script.Reply).Int)
	for what, want := range map[string]struct {
		is   error
		text string
	}{
		"INVALID too big":  {redkit.ErrInvalid, "test: Picky: invalid input: too big"},
		"NOTFOUND no such": {redkit.ErrNotFound, "no such"},
		"CONFLICT taken":   {redkit.ErrConflict, "taken"},
		"hash":             {nil, "(in INCR test:{x}:hash)"},
		"bug":              {nil, "test: Picky: "},
		// A message that quotes a user's text is not a refusal by the server.
		"CONFLICT the title READONLY mode is taken": {redkit.ErrConflict, "READONLY mode"},
	} {
		t.Run(what, func(t *testing.T) {
			testenv.Run(t, func(t *testing.T, env *testenv.Env) {
				require.NoError(t, env.Client.HSet(t.Context(), prefix+"hash", "a", "b").Err())
				arg := func(i int) string { return []string{"fine", what}[i%2] }
				var fine []outcome[int]
				for i, o := range crowd(t, picky, script.NewSlot(env.Client, prefix), 40, arg) {
					if arg(i) == "fine" {
						fine = append(fine, o)
						continue
					}
					require.ErrorContains(t, o.err, want.text)
					if want.is != nil {
						require.NotErrorIs(t, o.err, redkit.ErrOutcomeUnknown)
						require.ErrorIs(t, o.err, want.is, "%d writes ran", stored(t, env.Client, "n"))
					}
				}
				assertCounted(t, env, fine)
			})
		})
	}
}

func TestOneCallsCancellationIsItsOwn(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		slot, g := script.NewSlot(env.Client, prefix), holdRequests(t, env.Client)
		ctx, cancel := context.WithCancel(t.Context())
		var leaving, staying []<-chan outcome[int]
		// These stay in flight, so that the next writes wait.
		for range 2 {
			staying = append(staying, start(t.Context(), incr, slot, script.Raw("first")))
			<-g.arrived
		}
		for i := range 50 {
			leaving = append(leaving, start(ctx, incr, slot, script.Int(i)))
			staying = append(staying, start(t.Context(), incr, slot, counter))
		}
		for range 20 {
			leaving = append(leaving, start(ctx, get, slot, script.Raw("none")))
			staying = append(staying, start(t.Context(), get, slot, script.Raw("none")))
		}
		cancel()
		var dropped []int
		for i, call := range leaving {
			err := (<-call).err
			require.ErrorIs(t, err, context.Canceled)
			if !errors.Is(err, redkit.ErrOutcomeUnknown) {
				dropped = append(dropped, i)
			}
		}
		g.open()
		for _, call := range staying {
			require.NoError(t, (<-call).err)
		}
		assert.Equal(t, 50, stored(t, env.Client, "n"))
		for _, i := range dropped {
			assert.Zero(t, stored(t, env.Client, strconv.Itoa(i)))
		}
	})
}

func TestCallCancelledBeforeItIsSentIsDropped(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		slot := script.NewSlot(env.Client, prefix)
		must(t, incr, slot, counter)
		g := holdRequests(t, env.Client)
		ctx, cancel := context.WithCancel(t.Context())
		call := start(ctx, incr, slot, counter)
		<-g.arrived
		cancel()
		_, late := incr.Do(ctx, slot, counter)
		for _, err := range []error{(<-call).err, late} {
			assert.ErrorIs(t, err, context.Canceled)
			assert.NotErrorIs(t, err, redkit.ErrOutcomeUnknown)
		}
		g.open()
		<-g.passed
		assert.Equal(t, 2, must(t, incr, slot, counter))
	})
}

func TestCallCancelledAfterItIsSent(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		slot, g := script.NewSlot(env.Client, prefix), holdReplies(t, env.Client)
		ctx, cancel := context.WithCancel(t.Context())
		write := start(ctx, incr, slot, counter)
		<-g.arrived
		read := start(ctx, get, slot, counter)
		<-g.arrived
		cancel()
		err := (<-write).err
		assert.ErrorIs(t, err, context.Canceled)
		assert.ErrorIs(t, err, redkit.ErrOutcomeUnknown)
		assert.Equal(t, 1, stored(t, env.Client, "n"))
		err = (<-read).err
		assert.ErrorIs(t, err, context.Canceled)
		assert.NotErrorIs(t, err, redkit.ErrOutcomeUnknown)
	})
}

func TestClaimHandsBackOnlyWhatItsCallerMissed(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		slot, back := script.NewSlot(env.Client, prefix), make(chan int, 2)
		giveBack := func(n int) { back <- n }
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		n, err := incr.Claim(ctx, slot, giveBack, counter)
		require.NoError(t, err)
		require.Equal(t, 1, n)

		g := holdReplies(t, env.Client)
		go func() {
			<-g.arrived
			cancel()
		}()
		_, err = incr.Claim(ctx, slot, giveBack, counter)
		require.ErrorIs(t, err, redkit.ErrOutcomeUnknown)
		g.open()
		assert.Equal(t, 2, <-back)
		assert.Empty(t, back)
	})
}

func TestAwaitReturnsWhenItsContextEnds(t *testing.T) {
	n, err := script.Await(t.Context(), func() (int, error) { return 7, nil })
	require.NoError(t, err)
	assert.Equal(t, 7, n)

	ctx, cancel := context.WithCancel(t.Context())
	_, err = script.Await(ctx, func() (int, error) {
		cancel()
		<-t.Context().Done()
		return 7, nil
	})
	assert.ErrorIs(t, err, context.Canceled)
}

func TestCallersWhoLeaveAsTheyAreAnsweredHoldUpNobody(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		slot := script.NewSlot(env.Client, prefix)
		var group sync.WaitGroup
		for caller := range 16 {
			group.Go(func() {
				for i := range 20 {
					brief, cancel := context.WithTimeout(t.Context(), time.Duration(caller*i)*5*time.Microsecond)
					_, _ = incr.DoAll(brief, slot, [][]script.Arg{{script.Raw("a")}, {script.Raw("b")}})
					_, _ = get.Do(brief, slot, counter)
					cancel()
					_, err := incr.Do(t.Context(), slot, counter)
					assert.NoError(t, err)
				}
			})
		}
		group.Wait()
		assert.Equal(t, 16*20, stored(t, env.Client, "n"))
	})
}

func TestDoAllSharesBatchesAndKeepsItsOrder(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		slot, g := script.NewSlot(env.Client, prefix), holdRequests(t, env.Client)
		var group sync.WaitGroup
		for caller := range 20 {
			waiting := make(chan struct{})
			group.Go(func() {
				calls := slices.Repeat([][]script.Arg{{script.Int(caller)}}, 3)
				got, err := incr.DoAll(watched{t.Context(), sync.OnceFunc(func() { close(waiting) })}, slot, calls)
				assert.NoError(t, err)
				assert.Equal(t, []script.Outcome[int]{{Value: 1}, {Value: 2}, {Value: 3}}, got)
			})
			<-waiting
		}
		g.open()
		group.Wait()
		assert.Less(t, env.Scripts(), 20)
	})
}

func TestDoAllStopsAfterTheRoundTripOfAFailure(t *testing.T) {
	costly := script.Write("test: Costly", link(`return batch(function(name)
  spend(1e6)
  return name == '' and fail('INVALID', 'no name') or write('INCR', prefix .. name)
end)`), (*script.Reply).Int)
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		slot := script.NewSlot(env.Client, prefix)
		got, err := costly.DoAll(t.Context(), slot, [][]script.Arg{{counter}, {script.Raw("")}, {counter}})
		assert.ErrorIs(t, err, redkit.ErrInvalid)
		assert.Len(t, got, 2)
		assert.Equal(t, 1, stored(t, env.Client, "n"))

		env.LoseNextReply()
		_, err = costly.DoAll(t.Context(), slot, [][]script.Arg{{counter}, {counter}})
		assert.ErrorIs(t, err, redkit.ErrOutcomeUnknown)
	})
}

func TestCancelledDoAllRunsNoCallWithoutTheEarlierOnes(t *testing.T) {
	inOrder := script.Write("test: InOrder", link(`return batch(function(name, i)
  if write('INCR', prefix .. name) ~= i + 1 then
    write('INCR', prefix .. 'gaps')
  end
end)`), (*script.Reply).None)
	t.Parallel()
	env := testenv.Real(t)
	slot := script.NewSlot(env.Client, prefix)
	var group sync.WaitGroup
	for caller := range 8 {
		group.Go(func() {
			for round := range 300 {
				calls := make([][]script.Arg, 120)
				for i := range calls {
					calls[i] = []script.Arg{script.Int(1000*caller + round), script.Int(i)}
				}
				brief, cancel := context.WithTimeout(t.Context(), time.Duration(round)*3*time.Microsecond)
				_, _ = inOrder.DoAll(brief, slot, calls)
				cancel()
			}
		})
	}
	group.Wait()
	assert.Zero(t, stored(t, env.Client, "gaps"))
}
