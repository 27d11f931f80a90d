// Command progress keeps each user's position in each video.
package main

import (
	"context"
	"fmt"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/redkit/redkit/examples/demo"
	"github.com/redkit/redkit/keys"
	"github.com/redkit/redkit/queue"
)

// A mark says where the player stood, and when. At is the time of the event, and
// not of its arrival. The zero mark is a video that was never watched.
type mark struct {
	Position time.Duration
	At       time.Time
}

// The ids are bytes, as JSON would alter a string that is not UTF-8.
type viewing struct{ User, Video []byte }

var load = queue.NewKind[viewing]("load-progress")

type tracker struct {
	rdb   redis.UniversalClient
	space keys.Space
	jobs  *queue.Queue

	// record reads the system of record, and returns the zero mark for no row.
	record func(ctx context.Context, user, video string) (mark, error)
}

// key has the user as its hash tag, which spreads users over a Cluster.
func (t tracker) key(user, video string) string { return t.space.Tagged(user).Key("video", video) }

// KEYS: the hash. ARGV: the time and position in milliseconds, and 1 if they are the record's.
// The latest mark wins, and then the furthest, so order and repeats change nothing.
var mergeScript = redis.NewScript(`
local at, position = tonumber(ARGV[1]), tonumber(ARGV[2])
local old = redis.call('HMGET', KEYS[1], 'at', 'position')
if not old[1] or at > tonumber(old[1]) or (at == tonumber(old[1]) and position > tonumber(old[2])) then
	redis.call('HSET', KEYS[1], 'at', ARGV[1], 'position', ARGV[2])
end
if ARGV[3] == '1' then
	redis.call('HSET', KEYS[1], 'loaded', '1')
end
return 1`)

func (t tracker) merge(ctx context.Context, user, video string, m mark, loaded bool) error {
	return mergeScript.Run(ctx, t.rdb, []string{t.key(user, video)}, m.At.UnixMilli(), m.Position.Milliseconds(), loaded).Err()
}

// update stores a player's mark, unless a newer one is there.
func (t tracker) update(ctx context.Context, user, video string, m mark) error {
	// A mark from the future would shut out all others until its time came.
	if m.Position < 0 || m.At.IsZero() || time.Until(m.At) > time.Minute {
		return fmt.Errorf("a mark needs a position from 0 and a time that has come, not %v at %v", m.Position, m.At)
	}
	return t.merge(ctx, user, video, m, false)
}

// position returns the best that Redis knows. Until the record has been merged
// in, which may hold something newer, loaded is false and a job is on its way.
func (t tracker) position(ctx context.Context, user, video string) (position time.Duration, loaded bool, err error) {
	var stored struct {
		Millis int64 `redis:"position"`
		Loaded bool  `redis:"loaded"`
	}
	key := t.key(user, video)
	err = t.rdb.HGetAll(ctx, key).Scan(&stored)
	if err == nil && !stored.Loaded {
		_, err = load.Enqueue(ctx, t.jobs, viewing{[]byte(user), []byte(video)}, queue.Unique(key))
	}
	return time.Duration(stored.Millis) * time.Millisecond, stored.Loaded, err
}

// fill is the handler of load. A load is one more late update.
func (t tracker) fill(ctx context.Context, job *queue.Job[viewing]) error {
	user, video := string(job.Args.User), string(job.Args.Video)
	m, err := t.record(ctx, user, video)
	if err != nil {
		return err
	}
	return t.merge(ctx, user, video, m, true)
}

func main() { demo.Run(run) }

func run(ctx context.Context, rdb redis.UniversalClient) error {
	space, now := keys.New("example-progress"), time.Now()
	jobs, err := queue.New(rdb, "loads", &queue.Options{Namespace: space})
	if err != nil {
		return err
	}
	t := tracker{rdb, space, jobs, func(context.Context, string, string) (mark, error) {
		return mark{12 * time.Minute, now.Add(-24 * time.Hour)}, nil // your SELECT goes here
	}}
	worker, err := queue.NewWorker(jobs, nil)
	if err != nil {
		return err
	}
	load.Handle(worker, t.fill)

	for _, step := range []struct {
		name string
		do   func() error
	}{
		{"a miss", func() error { return nil }},
		{"the job runs", func() error { _, err := worker.Drain(ctx); return err }}, // a service calls Run
		{"ann rewinds", func() error { return t.update(ctx, "ann", "intro", mark{5 * time.Minute, now}) }},
		{"a late update", func() error { return t.update(ctx, "ann", "intro", mark{13 * time.Minute, now.Add(-time.Minute)}) }},
	} {
		if err := step.do(); err != nil {
			return err
		}
		position, loaded, err := t.position(ctx, "ann", "intro")
		if err != nil {
			return err
		}
		fmt.Printf("%s: at %v, loaded %t\n", step.name, position, loaded)
	}
	_, err = keys.Purge(ctx, rdb, space, nil) // so that the next run starts afresh
	return err
}
