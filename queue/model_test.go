package queue_test

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/redkit/redkit/internal/testenv"
	"github.com/redkit/redkit/queue"
)

// The model's clock moves in whole seconds, so it never stands on these limits.
const (
	modelMemory = 3*time.Minute + time.Second/2 // of idempotency keys and dead jobs
	modelExpiry = 30*time.Second + time.Second/2
)

var modelOptions = queue.Options{IdempotencyWindow: modelMemory, KeepDead: modelMemory}

type modelJob struct {
	id, unique, once string
	tenant           *modelTenant
	priority         queue.Priority
	first, due       time.Time
	used, lost       int
	expires          bool
}

type modelTenant struct {
	name             string
	ready, scheduled []*modelJob
	dead             []time.Time
	paused           bool
	limit, weight    int
	unique, once     map[string]string
	forget           map[string]time.Time // for the idempotency keys of jobs that have ended
}

// A model is what the queue should hold. Each of its steps acts on both.
type model struct {
	fixture
	rand    *rand.Rand
	tenants []*modelTenant
	paused  bool
	reached map[string]int
	deaths  []string // expected, and not yet heard by OnDead
	heard   chan string
}

func TestTheQueueFollowsItsModel(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		reached := map[string]int{}
		f := open(t, env, modelOptions)
		for seed := range uint64(2) {
			m := &model{fixture: f, rand: rand.New(rand.NewPCG(seed, 1)), reached: reached, heard: make(chan string, 1000)}
			for _, name := range []string{"", "a:b", "{a} \xff"} {
				m.tenants = append(m.tenants, &modelTenant{
					name: name, weight: 1, unique: map[string]string{}, once: map[string]string{}, forget: map[string]time.Time{},
				})
			}
			steps := []func(){m.enqueue, m.enqueue, m.enqueue, m.wait, m.configure, m.serve, m.interrupt, m.remove}
			for range 60 {
				steps[m.rand.IntN(len(steps))]()
			}
			m.finish()
		}
		for want := range strings.SplitSeq("now,later,priority,unique,idempotent,remembered,forgotten,done,retry,snooze,permanent,"+
			"out of attempts,expired,retention,crash,lost lease,five lost leases,stop,lost reply,tenant paused,queue paused,"+
			"cap,weight,delete,delete running", ",") {
			assert.Positive(t, reached[want], "never reached: %s", want)
		}
	})
}

func (m *model) chance(oneIn int) bool { return m.rand.IntN(oneIn) == 0 }
func (m *model) pick() *modelTenant    { return m.tenants[m.rand.IntN(len(m.tenants))] }
func (m *model) wait()                 { m.Advance(time.Duration(m.rand.IntN(120)) * time.Second) }

func (m *model) reach(transition string, ok bool) {
	if ok {
		m.reached[transition]++
	}
}

func (m *model) enqueue() {
	for range 3 {
		j := &modelJob{tenant: m.pick(), priority: queue.Priority(m.rand.IntN(3) - 1), first: m.Now(), expires: m.chance(8)}
		if m.chance(4) {
			j.first = j.first.Add(time.Duration(1+m.rand.IntN(60)) * time.Second)
		}
		if m.chance(3) {
			j.unique = "key"
		}
		if m.chance(3) {
			j.once = "key"
		}
		m.admit(j)
	}
}

func (m *model) admit(j *modelJob) {
	t := j.tenant
	opts := []queue.EnqueueOption{
		queue.ForTenant(t.name), queue.WithPriority(j.priority), queue.MaxAttempts(2), queue.After(j.first.Sub(m.Now())),
	}
	if j.unique != "" {
		opts = append(opts, queue.Unique(j.unique))
	}
	if j.once != "" {
		opts = append(opts, queue.IdempotencyKey(j.once))
	}
	if j.expires {
		opts = append(opts, queue.Expiry(modelExpiry))
	}
	got := m.add("", opts...)

	forget, ended := t.forget[j.once]
	if ended && m.Now().After(forget) {
		m.reached["forgotten"]++
		delete(t.once, j.once)
		delete(t.forget, j.once)
	}
	twin := cmp.Or(t.once[j.once], t.unique[j.unique])
	require.Equal(m.t, queue.Enqueued{ID: cmp.Or(twin, got.ID), Duplicate: twin != ""}, got)
	switch {
	case t.once[j.once] != "":
		m.reach("remembered", ended)
		m.reach("idempotent", !ended)
		return
	case twin != "":
		m.reached["unique"]++
		if j.once != "" {
			t.once[j.once], t.forget[j.once] = twin, m.Now().Add(modelMemory)
		}
		return
	case j.first.After(m.Now()):
		m.reached["later"]++
		j.due, t.scheduled = j.first, append(t.scheduled, j)
	default:
		m.reached["now"]++
		t.ready = append(t.ready, j)
	}
	j.id, t.unique[j.unique], t.once[j.once] = got.ID, got.ID, got.ID
	delete(t.unique, "")
	delete(t.once, "")
}

func (m *model) configure() {
	t := m.pick()
	m.set(t, m.chance(3), m.rand.IntN(3), 1+m.rand.IntN(3))
	m.pause(m.chance(4))
}

func (m *model) set(t *modelTenant, paused bool, limit, weight int) {
	ctx, tenant := m.t.Context(), m.q.Tenant(t.name)
	t.paused, t.limit, t.weight = paused, limit, weight
	change := tenant.Resume
	if paused {
		change = tenant.Pause
	}
	require.NoError(m.t, cmp.Or(change(ctx), tenant.SetCap(ctx, limit), tenant.SetWeight(ctx, weight)))
}

func (m *model) pause(paused bool) {
	change := m.q.Resume
	if m.paused = paused; paused {
		change = m.q.Pause
	}
	require.NoError(m.t, change(m.t.Context()))
}

// sync does what any call of a worker does.
func (m *model) sync() {
	for _, t := range m.tenants {
		slices.SortFunc(t.scheduled, func(a, b *modelJob) int { return cmp.Or(a.due.Compare(b.due), cmp.Compare(a.id, b.id)) })
		for len(t.scheduled) > 0 && !t.scheduled[0].due.After(m.Now()) {
			t.ready, t.scheduled = append(t.ready, t.scheduled[0]), t.scheduled[1:]
		}
		for len(t.dead) > 0 && m.Now().Sub(t.dead[0]) > modelMemory {
			m.reached["retention"]++
			t.dead = t.dead[1:]
		}
	}
}

func (m *model) expired(j *modelJob) bool { return j.expires && m.Now().Sub(j.first) > modelExpiry }
func (m *model) doomed(j *modelJob) bool  { return j.lost >= 5 || m.expired(j) }

// next takes the tenant's next job that can start, and buries those before it that cannot.
func (m *model) next(t *modelTenant) *modelJob {
	m.reach("queue paused", m.paused && !t.paused && len(t.ready) > 0)
	m.reach("tenant paused", !m.paused && t.paused && len(t.ready) > 0)
	for !m.paused && !t.paused && len(t.ready) > 0 {
		j := slices.MaxFunc(t.ready, func(a, b *modelJob) int { return cmp.Compare(a.priority, b.priority) })
		m.reach("priority", j != t.ready[0])
		t.ready = slices.DeleteFunc(t.ready, func(other *modelJob) bool { return other == j })
		if !m.doomed(j) {
			return j
		}
		m.reach("expired", m.expired(j))
		m.reach("five lost leases", j.lost >= 5)
		m.bury(j)
	}
	return nil
}

func (m *model) end(j *modelJob) {
	delete(j.tenant.unique, j.unique)
	if j.once != "" {
		j.tenant.forget[j.once] = m.Now().Add(modelMemory)
	}
}

func (m *model) bury(j *modelJob) {
	m.end(j)
	j.tenant.dead, m.deaths = append(j.tenant.dead, m.Now()), append(m.deaths, j.id)
}

func (m *model) workerOptions(concurrency int) queue.WorkerOptions {
	return queue.WorkerOptions{
		Concurrency: concurrency, Grace: -1, Backoff: func(int) time.Duration { return 10 * time.Second },
		OnDead: func(_ context.Context, j *queue.Job[[]byte], _ error) { m.heard <- j.ID },
	}
}

func (m *model) hearDeaths() {
	var heard []string
	for range m.deaths {
		heard = append(heard, receive(m.t, m.heard))
	}
	require.ElementsMatch(m.t, m.deaths, heard)
	require.Empty(m.t, m.heard)
	m.deaths = nil
}

// serve drains the queue one job at a time, with a random outcome for each.
func (m *model) serve() {
	m.sync()
	// A turn that goes to a doomed job or a lost reply is not seen by a handler.
	lossy := m.chance(3)
	fair := !lossy && !slices.ContainsFunc(m.tenants, func(t *modelTenant) bool { return slices.ContainsFunc(t.ready, m.doomed) })
	passed := map[*modelTenant]map[*modelTenant]int{}
	for _, t := range m.tenants {
		passed[t] = map[*modelTenant]int{}
	}
	m.drain(m.worker(m.workerOptions(1), func(_ context.Context, got *job) error {
		t := m.tenants[slices.IndexFunc(m.tenants, func(t *modelTenant) bool { return t.name == got.Tenant })]
		j := m.next(t)
		if !assert.NotNil(m.t, j, "a job started that should not have") {
			return nil
		}
		assert.Equal(m.t, []string{j.id, strconv.Itoa(j.used + 1)}, []string{got.ID, strconv.Itoa(got.Attempt)})
		assert.WithinDuration(m.t, j.first, got.ScheduledAt, 0)
		clear(passed[t])
		for _, other := range m.tenants {
			if fair && other != t && !other.paused && len(other.ready) > 0 {
				passed[other][t]++
				assert.LessOrEqual(m.t, passed[other][t], t.weight, "a tenant had two turns in one round")
				m.reach("weight", passed[other][t] > 1)
			}
		}
		if lossy {
			lossy = false
			m.reached["lost reply"]++
			m.LoseNextReply()
		}
		return m.outcome(j)
	}))
	for _, t := range m.tenants {
		require.Nil(m.t, m.next(t), "a job is stuck")
	}
	m.hearDeaths()
	m.compare()
}

func (m *model) outcome(j *modelJob) error {
	t, result := j.tenant, errBusy
	switch roll := m.rand.IntN(10); {
	case roll < 4:
		m.reached["done"]++
		m.end(j)
		return nil
	case roll == 4:
		m.reached["permanent"]++
		m.bury(j)
		return queue.Permanent(errBusy)
	case roll == 5:
		m.reached["snooze"]++
		result = queue.Snooze(10 * time.Second)
	case j.used == 1:
		m.reached["out of attempts"]++
		m.bury(j)
		return errBusy
	default:
		m.reached["retry"]++
		j.used++
	}
	j.due, t.scheduled = m.Now().Add(10*time.Second), append(t.scheduled, j)
	return result
}

func (m *model) compare() {
	var want, got []string
	for _, t := range m.tenants {
		for _, j := range slices.Concat(t.ready, t.scheduled) {
			want = append(want, j.id)
		}
	}
	waiting, err := note.Waiting(m.t.Context(), m.q)
	require.NoError(m.t, err)
	for _, j := range waiting {
		got = append(got, j.ID)
	}
	require.ElementsMatch(m.t, want, got)
}

// A cable fails a client's commands while it is cut.
type cable struct {
	cut      atomic.Bool
	inFlight atomic.Int64
}

func (c *cable) ReportResult(error) { c.inFlight.Add(-1) }

func (c *cable) Allow() error {
	if c.inFlight.Add(1); c.cut.Load() {
		c.inFlight.Add(-1)
		return errBusy
	}
	return nil
}

// sever cuts the cable and waits for the calls in it, so that none lands in a later step.
func (c *cable) sever(t *testing.T) {
	t.Helper()
	c.cut.Store(true)
	require.Eventually(t, func() bool { return c.inFlight.Load() == 0 }, 30*time.Second, time.Millisecond)
}

func (m *model) interrupt() {
	m.interruptBy([]string{"crash", "lost lease", "stop", "delete running"}[m.rand.IntN(4)])
}

// interruptBy lets a worker start all that it can, and takes the jobs from it.
func (m *model) interruptBy(event string) {
	m.sync()
	var held []*modelJob
	var want, got []string
	suspects := 0
	for _, t := range m.tenants {
		for _, j := range t.ready {
			suspects += min(j.lost/2, 1)
		}
	}
	// The model does not say which of several suspects a worker gets.
	for _, t := range m.tenants {
		for n := 0; suspects <= 1 && (t.limit == 0 || n < t.limit); n++ {
			j := m.next(t)
			if j == nil {
				break
			}
			held, want = append(held, j), append(want, j.id)
			m.reach("cap", n+1 == t.limit && len(t.ready) > 0)
		}
	}
	if len(held) == 0 {
		m.serve()
		return
	}

	g, line := newGate(), &cable{}
	client := m.Connect(&redis.Options{Addr: m.Addr, Limiter: line})
	stop := m.run(m.on(client, modelOptions).worker(m.workerOptions(200), g.hold))
	for range held {
		got = append(got, receive(m.t, g.entered).ID)
	}
	require.ElementsMatch(m.t, want, got)
	m.hearDeaths()
	m.reached[event]++

	wasPaused := m.paused
	m.pause(true)
	switch event {
	case "crash":
		line.sever(m.t)
		require.NoError(m.t, client.Close())
		line.cut.Store(false)
		require.Error(m.t, stop())
		m.lapse(held)
	case "lost lease":
		line.sever(m.t)
		m.lapse(held)
		line.cut.Store(false)
		for range held {
			g.results <- nil
		}
		require.NoError(m.t, stop())
		m.sync()
	case "delete running":
		t, others := held[0].tenant, slices.Clone(held)
		held = slices.DeleteFunc(held, func(j *modelJob) bool { return j.tenant == t })
		t.ready = append(t.ready, others[:len(others)-len(held)]...)
		m.delete(t)
		fallthrough
	default:
		require.NoError(m.t, stop())
	}
	require.Empty(m.t, g.entered, "a job started beyond a cap or a pause")
	m.pause(wasPaused)
	slices.SortFunc(held, func(a, b *modelJob) int { return cmp.Compare(b.id, a.id) })
	for _, j := range held {
		j.tenant.ready = slices.Insert(j.tenant.ready, 0, j)
	}
	m.compare()
}

func (m *model) lapse(held []*modelJob) {
	m.Advance(21 * time.Second)
	require.NoError(m.t, m.q.WaitIdle(m.t.Context()))
	for _, j := range held {
		j.lost++
	}
}

func (m *model) remove() {
	if m.chance(3) {
		m.delete(m.pick())
	}
}

func (m *model) delete(t *modelTenant) {
	n, err := m.q.Tenant(t.name).DeleteJobs(m.t.Context())
	require.NoError(m.t, err)
	require.Equal(m.t, len(t.ready)+len(t.scheduled)+len(t.dead), n)
	m.reach("delete", n > 0)
	for _, j := range slices.Concat(t.ready, t.scheduled) {
		m.end(j)
	}
	t.ready, t.scheduled, t.dead = nil, nil, nil
}

// finish runs every job to its end, the last of them by killing its workers.
func (m *model) finish() {
	m.pause(false)
	for _, t := range m.tenants {
		m.set(t, false, 0, 1)
	}
	for slices.ContainsFunc(m.tenants, func(t *modelTenant) bool { return len(t.ready)+len(t.scheduled) > 0 }) {
		m.Advance(time.Minute)
		m.serve()
	}
	m.admit(&modelJob{tenant: m.pick(), first: m.Now(), unique: "key"})
	for range 6 {
		m.interruptBy("crash")
	}
	m.Advance(time.Hour)
	m.serve()
	m.requireEmpty()
}

// A claim is bounded in bytes, and these tests hold it to the order all the same.
func TestALargeJobKeepsItsTurnAndItsPriority(t *testing.T) {
	large := strings.Repeat("x", 400<<10)
	for name, second := range map[string][]queue.EnqueueOption{
		"turn": {queue.ForTenant("b")}, "priority": {queue.ForTenant("a"), queue.WithPriority(queue.High)},
	} {
		t.Run(name, func(t *testing.T) {
			f := open(t, testenv.Real(t), queue.Options{})
			first := f.add("first", queue.ForTenant("a"), queue.WithPriority(queue.High))
			big := f.add(large, second...)
			f.addMany(20, queue.ForTenant("a"))
			g, n := newGate(), map[string]int{"turn": 2, "priority": 3}[name]
			stop := f.run(f.worker(queue.WorkerOptions{Concurrency: n, Grace: -1}, g.hold))
			var got []string
			for range n {
				got = append(got, receive(t, g.entered).ID)
			}
			assert.Subset(t, got, []string{first.ID, big.ID})
			require.NoError(t, stop())
		})
	}
}

func TestALargeLostClaimKeepsItsOrder(t *testing.T) {
	t.Parallel()
	f := open(t, testenv.Real(t), queue.Options{})
	f.addMany(200)
	g := newGate()
	client := f.Connect(&redis.Options{Addr: f.Addr})
	client.AddHook(afterScript(sync.OnceFunc(f.LoseNextReply)))
	stop := f.run(f.on(client, queue.Options{}).worker(queue.WorkerOptions{Concurrency: 100, Grace: -1}, g.hold))
	for range 100 {
		n, err := strconv.Atoi(receive(t, g.entered).Args)
		require.NoError(t, err)
		require.Less(t, n, 100)
	}
	require.NoError(t, stop())
}

func TestAStopDuringTheFirstCallStrandsNoJob(t *testing.T) {
	t.Parallel()
	f := open(t, testenv.Real(t), queue.Options{})
	f.add("a")
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	client := f.Connect(&redis.Options{Addr: f.Addr})
	client.AddHook(afterScript(func() {
		cancel()
		_ = client.Close()
	}))
	require.NoError(t, f.on(client, queue.Options{}).worker(queue.WorkerOptions{}, nil).Run(ctx))
	assert.Equal(t, "a", f.work())
}

// afterScript is a client's hook that is called after each script that succeeds.
func afterScript(call func()) redis.Hook { return testenv.AfterEach(func(redis.Cmder) { call() }) }
