package queue

import (
	"cmp"
	"context"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/redkit/redkit/internal/script"
)

var (
	workers  = script.Read("queue: Workers", lua("workers"), script.All(readWorker))
	hostname = sync.OnceValues(os.Hostname)
)

// WorkerInfo is a worker whose lease has not ended.
type WorkerInfo struct {
	ID, Host                  string
	PID, Concurrency, Running int
}

// PeriodicInfo is an entry that a live worker has registered with [Kind.Repeat].
type PeriodicInfo struct {
	Kind, Tenant, Name, Schedule string
	Next                         time.Time
}

// describe says who the worker is, and which of the shard's entries it fires.
func (s *session) describe() script.Arg {
	host, _ := hostname()
	fields := []script.Arg{script.Raw(host), script.Int(os.Getpid()), script.Int(s.opts.Concurrency)}
	for e, next := range s.ticks {
		fields = append(fields, script.Raw(e.kind), script.Raw(e.tenant), script.Raw(e.name), script.Raw(e.schedule.text),
			script.Int(next.UnixMicro()))
	}
	return script.Pack(fields...)
}

type described struct {
	WorkerInfo
	entries []PeriodicInfo
}

func readWorker(r *script.Reply) described {
	w := described{WorkerInfo: WorkerInfo{ID: r.Text(), Running: r.Int()}}
	about := script.Unpack(r.Text()) // a description that is missing fails nothing
	about.Text()                     // padding
	w.Host, w.PID, w.Concurrency = about.Text(), about.Int(), about.Int()
	for about.More() {
		w.entries = append(w.entries, PeriodicInfo{about.Text(), about.Text(), about.Text(), about.Text(), about.Time()})
	}
	return w
}

// Workers returns the live workers, up to 1,000, by host and process.
func (q *Queue) Workers(ctx context.Context) ([]WorkerInfo, error) {
	shards, err := gather(ctx, scope{q: q}, workers)
	if err != nil {
		return nil, err
	}
	var all []WorkerInfo
	places := map[string]int{}
	for _, w := range slices.Concat(shards...) {
		if i, seen := places[w.ID]; seen {
			all[i].Running += w.Running
		} else {
			places[w.ID], all = len(all), append(all, w.WorkerInfo)
		}
	}
	slices.SortFunc(all, func(a, b WorkerInfo) int {
		return cmp.Or(strings.Compare(a.Host, b.Host), a.PID-b.PID, strings.Compare(a.ID, b.ID))
	})
	return all, nil
}

// Periodic returns the entries that live workers fire, the soonest first.
func (q *Queue) Periodic(ctx context.Context) ([]PeriodicInfo, error) {
	shards, err := gather(ctx, scope{q: q}, workers.Named("queue: Periodic"))
	if err != nil {
		return nil, err
	}
	// Of the replicas that have an entry, the one that fired last knows best.
	next := map[PeriodicInfo]time.Time{}
	for _, w := range slices.Concat(shards...) {
		for _, e := range w.entries {
			at := e.Next
			if e.Next = (time.Time{}); at.After(next[e]) {
				next[e] = at
			}
		}
	}
	var all []PeriodicInfo
	for e, at := range next {
		e.Next = at
		all = append(all, e)
	}
	slices.SortFunc(all, func(a, b PeriodicInfo) int {
		return cmp.Or(a.Next.Compare(b.Next), strings.Compare(a.Name, b.Name), strings.Compare(a.Kind, b.Kind), strings.Compare(a.Tenant, b.Tenant))
	})
	return all, nil
}
