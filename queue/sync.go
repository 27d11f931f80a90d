package queue

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/redkit/redkit/internal/script"
)

var syncOp = script.Write("sync", lua("sync"), readSync)

// errUnanswered ends a stopping session that has nothing to hand back and no
// sign that Redis would answer.
var errUnanswered = errors.New("no answer")

// A syncCall is one call of lua/sync.lua.
type syncCall struct {
	want                    int
	suspect, check, leaving bool
	finished                []*task
	sent                    time.Time
}

type syncReply struct {
	now     time.Time
	more    bool
	wait    time.Duration
	problem string
	refused []string // id and claim
	holds   []string // id, entry, ...
	claimed []string // id, record, ...
}

func readSync(r *script.Reply) syncReply {
	texts := func() []string {
		list := r.List()
		return script.All((*script.Reply).Text)(&list)
	}
	return syncReply{r.Clock(), r.Bool(), r.Duration(), r.Text(), texts(), texts(), texts()}
}

// cutBatch splits off as many finished tasks as one script should take.
func cutBatch(tasks []*task) (batch, rest []*task) {
	work := 0
	for i, t := range tasks {
		switch t.fate {
		case done:
			work++
		case back:
			// A whole lost claim fits in one batch, and so keeps its order.
			work += 1 + t.size>>10
		default:
			work += 5 + t.size>>10
		}
		if work > maxClaim && i > 0 {
			return tasks[:i:i], tasks[i:]
		}
	}
	return tasks, nil
}

func (s *session) send(stop context.Context, c *syncCall) (syncReply, error) {
	// A stop lets the call finish, because it may be claiming jobs.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(stop), min(max(s.opts.Lease/4, time.Second), 3*time.Second))
	defer cancel()
	s.mu.Lock()
	doubtful := len(s.held) == 0 && (s.calls == 0 || s.failures > 0)
	s.mu.Unlock()
	if doubtful {
		defer context.AfterFunc(stop, func() {
			sleep(30*time.Millisecond, ctx.Done())
			cancel()
		})()
	}

	flags := flag("s", c.suspect) + flag("c", c.check) + flag("b", c.leaving) + flag("e", s.checked.IsZero())
	var about script.Arg
	if c.check {
		about = s.describe()
	}
	var lines strings.Builder
	var others []script.Arg
	for _, t := range c.finished {
		if t.fate == done {
			lines.WriteString(t.ID + " " + t.claim + " " + t.keys + "\n")
		} else {
			others = append(others, script.Pack(t.args()...))
		}
	}
	s.calls++
	c.sent = time.Now()
	got, err := on(ctx, s.q, s.shard, syncOp, script.Raw(s.id), script.Int(s.calls), micros(s.opts.Lease),
		script.Int(c.want), script.Raw(flags), script.Raw(lines.String()), script.Pack(others...), about, s.q.keepDead)
	if err == nil && !closed(s.stop) {
		got.wait = s.tick(ctx, got.now, got.wait)
	}
	if errors.Is(err, context.Canceled) {
		err = fmt.Errorf("%w: %w", errUnanswered, err)
	}
	return got, err
}

func flag(letter string, set bool) string {
	if set {
		return letter
	}
	return ""
}

// received acts on a reply, and reports whether the session now holds nothing.
func (s *session) received(c *syncCall, got syncReply) (idle bool) {
	// Counted from before the call, so handlers hear no later than other workers can.
	s.lease.Reset(s.opts.Lease - time.Since(c.sent))
	if got.problem != "" {
		s.opts.Logger.Error("queue: jobs are at risk", "queue", s.slot.Prefix(), "error", got.problem)
	}
	for _, t := range c.finished {
		// After a lost reply, a refusal is most likely the first call's work.
		if t.unsure || len(got.refused) == 0 || !slices.Contains(got.refused, t.ID+t.claim) {
			s.accepted(t)
		}
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	for _, t := range c.finished {
		if s.held[t.ID] == t {
			delete(s.held, t.ID)
		}
	}
	if c.check {
		s.checked = c.sent
		s.reconcile(got.holds)
	}
	claim := strconv.Itoa(s.calls)
	for pair := range slices.Chunk(got.claimed, 2) {
		s.start(c, got.now, pair[0], claim, pair[len(pair)-1])
	}
	s.giveBack(c)
	return len(s.held) == 0
}

// reconcile compares what the session holds with what Redis says that it does.
// The two differ after a lost reply, a lost lease or a failover.
func (s *session) reconcile(holds []string) {
	claims := make(map[string]string, len(holds)/2)
	for pair := range slices.Chunk(holds, 2) {
		if id := pair[0]; !strings.HasPrefix(id, ".") {
			entry := strings.Split(pair[len(pair)-1], " ")
			claims[id] = entry[0]
			if t := s.held[id]; t != nil && len(entry) > 2 {
				t.cancel(errCancelled)
			}
		}
	}
	for id, t := range s.held {
		if claims[id] != t.claim {
			t.cancel(errLeaseLost)
			if t.fate == "" {
				delete(s.held, id)
			}
		}
	}
	var unknown []string
	for id := range claims {
		if s.held[id] == nil {
			unknown = append(unknown, id)
		}
	}
	slices.Sort(unknown)
	for _, id := range unknown {
		t := &task{claim: claims[id], cancel: func(error) {}}
		t.ID, s.held[id] = id, t
		s.settle(t, outcome{fate: back})
	}
}

// start runs a claimed job with one of the call's slots.
func (s *session) start(c *syncCall, now time.Time, id, claim, stored string) {
	if earlier := s.held[id]; earlier != nil {
		earlier.cancel(errLeaseLost)
	}
	ctx, cancel := context.WithCancelCause(s.jobs)
	t := &task{claim: claim, size: len(stored), cancel: cancel}
	var corrupt error
	t.record, corrupt = readRecord(id, stored)
	t.StartedAt, s.held[id] = now, t
	h := s.handler(t.Kind)
	o, refused := t.refuse(corrupt, h, now)
	if closed(s.stop) {
		o, refused = outcome{fate: back}, true
	}
	if refused {
		cancel(nil)
		s.settle(t, o)
		return
	}

	s.started.Add(1)
	c.want--
	if t.lost >= suspectAfter && c.suspect {
		t.suspect, c.suspect = true, false
	}
	go t.run(ctx, s.Worker, h, func(o outcome) {
		cancel(nil)
		s.mu.Lock()
		defer s.mu.Unlock()
		s.settle(t, o)
		if t.suspect {
			give(s.suspects, 1)
		}
		give(s.slots, 1)
	})
}
