package conformance_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"testing"
	"time"

	"github.com/redkit/redkit/internal/testenv"
	"github.com/redkit/redkit/queue"
)

var quiet = slog.New(slog.DiscardHandler)

var mail = queue.NewKind[string]("mail")

func jobs(t *testing.T, env *testenv.Env) subject {
	q := must(queue.New(env.Client, "jobs", &queue.Options{Namespace: env.Namespace}))
	worker := func(handle func(context.Context, *queue.Job[string]) error) *queue.Worker {
		w := must(queue.NewWorker(q, &queue.WorkerOptions{Concurrency: 1, Grace: -1, Logger: quiet,
			Backoff: func(int) time.Duration { return time.Minute }}))
		mail.Handle(w, handle)
		check(mail.Repeat(w, "hourly", queue.Every(time.Hour), "tick"))
		return w
	}
	add := func(ctx context.Context, tenant, args string, opts ...queue.EnqueueOption) (queue.Enqueued, error) {
		return mail.Enqueue(ctx, q, args, append(opts, queue.ForTenant(tenant))...)
	}
	list := func(ctx context.Context, tenant string, state queue.State) outcome {
		infos, _, err := q.Tenant(tenant).List(ctx, state, "", 9)
		var rows []string
		for _, j := range infos {
			rows = append(rows, fmt.Sprintf("{%s %s %s %d/%d %d %v %q %v %v}",
				j.ID, j.Kind, j.Args, j.Attempt, j.MaxAttempts, j.Priority, j.Meta, j.LastError, j.ScheduledAt, j.At))
		}
		return got(rows, err)
	}
	ran := map[string][]string{}
	return subject{q.Schema(), func() {
		ctx, running := t.Context(), make(chan struct{})
		handle := func(ctx context.Context, job *queue.Job[string]) error {
			switch job.Args {
			case "done":
				return nil
			case "running":
				close(running)
				<-ctx.Done()
			}
			return errors.New("it broke")
		}
		must(add(ctx, "eve", "done", queue.IdempotencyKey("k")))
		must(add(ctx, "bob", "retrying"))
		must(add(ctx, "bob", "dead", queue.MaxAttempts(1)))
		must(add(ctx, "dan", "dead", queue.MaxAttempts(1)))
		must(worker(handle).Drain(ctx))
		must(add(ctx, "bob", "running"))
		stopped := make(chan error)
		go func() { stopped <- worker(handle).Run(ctx) }()
		t.Cleanup(func() { check(<-stopped) })
		<-running
		check(q.Pause(ctx))
		must(add(ctx, "ann", "low", queue.WithPriority(queue.Low), queue.Timeout(time.Minute), queue.Expiry(24*time.Hour)))
		check(q.Cancel(ctx, must(add(ctx, "ann", "cancelled")).ID))
		must(add(ctx, "ann", "unique", queue.Unique("u"), queue.IdempotencyKey("k")))
		must(add(ctx, "ann", "high", queue.WithPriority(queue.High), queue.WithMeta("trace", "7")))
		must(add(ctx, "ann", "later", queue.After(time.Hour)))
		must(add(ctx, "bob", "ready"))
		must(add(ctx, "", "no tenant"))
		must(add(ctx, "cyd", "paused"))
		check(errors.Join(q.Tenant("cyd").Pause(ctx), q.Tenant("cyd").SetCap(ctx, 2), q.Tenant("cyd").SetWeight(ctx, 3)))
		must(add(ctx, "dan", "ready"))
		must(add(ctx, "dan", "later", queue.After(time.Hour)))
		env.LoseNextReply()
		_, _ = q.Tenant("dan").DeleteJobs(ctx)
	}, []step{
		{"", "Stats", func(ctx context.Context) outcome {
			s, err := q.Stats(ctx)
			return got(fmt.Sprint(s.Counts, s.Paused, s.Done, s.Failed, s.History[max(len(s.History)-1, 0):]), err)
		},
			"{6 2 1 2} true 1 3 [{2026-01-05 12:00:00 1 3}]"},
		{"", "Tenants", func(ctx context.Context) outcome { return got(q.Tenants(ctx, 9)) },
			"[{ann {3 1 0 0} false 1 0} { {1 0 0 0} false 1 0} {bob {1 1 1 1} false 1 0} {cyd {1 0 0 0} true 3 2}]"},
		{"", "Workers", func(ctx context.Context) outcome { return got(q.Workers(ctx)) },
			"[{H2PYFGOK2LPETR4M6EW5OMG6AL hh 6842 1 1}]"},
		{"", "Periodic", func(ctx context.Context) outcome { return got(q.Periodic(ctx)) },
			"[{mail  hourly every 1h0m0s 2026-01-05 13:00:00}]"},
		{"ann", "List ready", func(ctx context.Context) outcome { return list(ctx, "ann", queue.Ready) },
			`[{5O08j6xWsVtI8hi_6Rx--a mail "high" 1/20 1 map[trace:7] "" start 2026-01-05 12:00:00} {5O08j6xVncA1q2FhHDk--a mail "unique" 1/20 0 - "" start 2026-01-05 12:00:00} {5O08j6xIZo0GvUafqlh--a mail "low" 1/20 -1 - "" start 2026-01-05 12:00:00}]`},
		{"ann", "List scheduled", func(ctx context.Context) outcome { return list(ctx, "ann", queue.Scheduled) },
			`[{5O08j6xXlw0wgom6XFh--a mail "later" 1/20 0 - "" 2026-01-05 13:00:00.123457 2026-01-05 13:00:00.123457}]`},
		{"bob", "List retrying", func(ctx context.Context) outcome { return list(ctx, "bob", queue.Scheduled) },
			`[{5O08j6uYEUseeuhR_DZ--a mail "retrying" 2/20 0 - "it broke" start 2026-01-05 12:01:00.123457}]`},
		{"bob", "List running", func(ctx context.Context) outcome { return list(ctx, "bob", queue.Running) },
			`[{5O08j6wKi_fxjKLArkN--a mail "running" 1/20 0 - "" start never}]`},
		{"bob", "List dead", func(ctx context.Context) outcome { return list(ctx, "bob", queue.Dead) },
			`[{5O08j6uZl4IFMZXNqF5--a mail "dead" 1/1 0 - "it broke" start start}]`},
		{"", "Enqueue a twin of an ended job", func(ctx context.Context) outcome { return got(add(ctx, "eve", "twin", queue.IdempotencyKey("k"))) }, "{5O08j6uHcqPJgiYXu_0--a true}"},
		{"ann", "Enqueue a twin of a waiting job", func(ctx context.Context) outcome { return got(add(ctx, "ann", "twin", queue.Unique("u"))) }, "{5O08j6xVncA1q2FhHDk--a true}"},
		{"ann", "Enqueue", func(ctx context.Context) outcome {
			added, err := add(ctx, "ann", "new")
			return got(added.Duplicate, err)
		}, "false"},
		{"bob", "RetryDead", func(ctx context.Context) outcome { return got(q.Tenant("bob").RetryDead(ctx)) }, "1"},
		{"cyd", "Resume", func(ctx context.Context) outcome { return done(q.Tenant("cyd").Resume(ctx)) }, "ok"},
		{"", "Resume", func(ctx context.Context) outcome { return done(q.Resume(ctx)) }, "ok"},
		{"", "Drain an hour later", func(ctx context.Context) outcome {
			env.Advance(time.Hour)
			return got(worker(func(_ context.Context, job *queue.Job[string]) error {
				ran[job.Tenant] = append(ran[job.Tenant], job.Args)
				return nil
			}).Drain(ctx))
		}, "{12 0 0 []}"},
		{"ann", "ran", func(context.Context) outcome { return got(ran["ann"], nil) }, "[high unique new later low]"},
		{"bob", "ran", func(context.Context) outcome { return got(ran["bob"], nil) }, "[running ready dead retrying]"},
		{"cyd", "ran", func(context.Context) outcome { return got(ran["cyd"], nil) }, "[paused]"},
		{"", "ran", func(context.Context) outcome { return got(ran[""], nil) }, "[no tenant tick]"},
		{"", "records left in Redis", func(ctx context.Context) outcome {
			return got(env.Client.HLen(ctx, "test:queue:{jobs}:jobs").Val(), nil)
		}, "0"},
		{"bob", "DeleteJobs", func(ctx context.Context) outcome { return got(q.Tenant("bob").DeleteJobs(ctx)) }, "0"},
	}}
}
