package queue

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"maps"
	"math/rand/v2"
	"time"

	"github.com/redkit/redkit/internal/codec"
	"github.com/redkit/redkit/internal/script"
)

var (
	enqueue = script.Write("queue: Enqueue", lua("enqueue"), readEnqueued)
	admit   = script.Write("queue: Enqueue", lua("admit"), readEnqueued)
)

// A Kind is a type of job, with arguments of type T. Producers and workers share
// one, usually as a package variable.
type Kind[T any] struct {
	name     string
	defaults terms
}

// NewKind returns the kind with this name, which is stored with each job.
// Arguments are stored as JSON, except that a []byte goes as it is. Those that
// would not arrive equal, such as a string that is not UTF-8, are redkit.ErrInvalid.
func NewKind[T any](name string, defaults ...EnqueueOption) Kind[T] {
	return Kind[T]{name, terms{attempts: 20}.with(defaults)}
}

func (t terms) with(opts []EnqueueOption) terms {
	if len(opts) == 0 {
		return t
	}
	changed := t
	for _, opt := range opts {
		if opt != nil {
			opt(&changed)
		}
	}
	return changed
}

// Enqueued is the result of adding a job.
type Enqueued struct {
	ID string

	// Duplicate says that nothing was added, and that ID is the earlier job's.
	Duplicate bool
}

func readEnqueued(r *script.Reply) Enqueued {
	if r.Nil() {
		return Enqueued{}
	}
	return Enqueued{r.Text(), true}
}

// Enqueue adds a job to q. Once it returns nil, the job ends as done, cancelled
// or dead. After redkit.ErrOutcomeUnknown the job may have been added: give it
// an [IdempotencyKey] to make a retry safe.
func (k Kind[T]) Enqueue(ctx context.Context, q *Queue, args T, opts ...EnqueueOption) (Enqueued, error) {
	t, report := k.announce(ctx, q, k.defaults.with(opts))
	got, err := q.add(ctx, k.draft(q, encode(args, q.maxPayload), t))
	if report != nil {
		report(got, err)
	}
	return got, err
}

// Outgoing is a job that is about to be added, as Options.OnEnqueue sees it.
type Outgoing struct {
	Queue, Kind, Tenant string
	Meta                map[string]string // never nil; the only field to change
}

// announce lets the queue's hook add to the terms.
func (k Kind[T]) announce(ctx context.Context, q *Queue, t terms) (terms, func(Enqueued, error)) {
	if q.onEnqueue == nil {
		return t, nil
	}
	job := &Outgoing{q.name, k.name, t.tenant, map[string]string{}}
	maps.Copy(job.Meta, t.meta)
	report := q.onEnqueue(ctx, job)
	t.meta = job.Meta
	return t, report
}

func (q *Queue) add(ctx context.Context, d draft) (Enqueued, error) {
	for tries := 1; ; tries++ {
		shard := q.shardOf(d.route)
		id := d.id(shard)
		var got Enqueued
		err := q.checkPlace(ctx, shard, enqueue.Name(), d.body)
		if err == nil {
			got, err = scriptFor(d.isPlain()).Do(ctx, q.writeTo(shard, d.replicas), d.args(id, d.isPlain())...)
		}
		if err == nil {
			return got.or(id), nil
		}
		// A job that can go anywhere moves on from a server that is down.
		if !q.avoid(shard, err) || d.route != "" || tries == len(q.shards) || ctx.Err() != nil {
			return Enqueued{}, err
		}
	}
}

func (e Enqueued) or(id script.Arg) Enqueued {
	if !e.Duplicate {
		e.ID = id.Value()
	}
	return e
}

// A draft is a job on its way to Redis.
type draft struct {
	route    string // what picks its shard, or "" if any will do
	replicas int

	lane, at             string
	delay                time.Duration
	uniqueHash, onceHash string
	keepOnce, body       script.Arg
}

func (d draft) id(shard int) script.Arg { return script.Raw(newID(shard, len(d.body.Value()))) }

// isPlain reports whether the job is due at once and has no keys, as most are.
// Such jobs have a leaner script.
func (d draft) isPlain() bool {
	return d.at == "" && d.delay == 0 && d.uniqueHash == "" && d.onceHash == ""
}

func scriptFor(plain bool) *script.Op[Enqueued] {
	if plain {
		return enqueue
	}
	return admit
}

// args returns a call of scriptFor(plain).
func (d draft) args(id script.Arg, plain bool) []script.Arg {
	if plain {
		priority, tenant := d.lane[:1], d.lane[1:]
		return []script.Arg{id, script.Raw(tenant), script.Raw(priority), d.body}
	}
	return append([]script.Arg{script.Bool(d.replicas > 0)}, d.admitArgs(id)...)
}

// admitArgs returns what admit in lua/lib/admit.lua takes.
func (d draft) admitArgs(id script.Arg) []script.Arg {
	return []script.Arg{
		id, script.Raw(d.lane), script.Raw(d.at), micros(d.delay), script.Raw(d.uniqueHash), script.Raw(d.onceHash), d.keepOnce, d.body,
	}
}

func (k Kind[T]) draft(q *Queue, payload script.Arg, t terms) draft {
	uniqueHash, onceHash, held := k.hash('u', t.tenant, t.unique), k.hash('i', t.tenant, t.once), ""
	if t.unique != "" || t.once != "" {
		held = uniqueHash + "," + onceHash + "," + q.keepOnce.Value()
	}
	lane := lane(t.priority, t.tenant)
	if t.jitter > 0 {
		jitter := rand.N(t.jitter)
		t.delay += jitter
		if t.at != "" && t.expiry > 0 {
			// Expiry counts from the stored time, which here leaves the jitter out.
			t.expiry += jitter
		}
	}
	d := draft{
		replicas: t.replicas,
		route:    cmp.Or(t.tenant, t.unique, t.once),
		lane:     lane, at: t.at, delay: min(t.delay, script.MaxDuration),
		uniqueHash: uniqueHash, onceHash: onceHash, keepOnce: q.keepOnce,
		body: script.Pack(micros(t.expiry), script.Raw(lane), script.Raw(held), k.checkedName(), script.Int(t.attempts),
			micros(t.timeout), script.Pairs("the metadata", t.meta, script.MaxBody), payload),
	}
	if t.check.Refused() {
		d.body = t.check
	} else if len(q.shards) > 1 && t.tenant == "" && t.unique != "" && t.once != "" {
		d.body = script.Invalid("on a queue with shards, a job with both Unique and IdempotencyKey needs a tenant, or the two keys could belong to different shards")
	}
	return d
}

func micros(d time.Duration) script.Arg {
	return script.Duration("", min(max(d, 0), script.MaxDuration), 0)
}

func (k Kind[T]) checkedName() script.Arg {
	return script.Filled("the kind's name", k.name, script.MaxName)
}

// hash scopes a key to its use, the kind and the tenant.
func (k Kind[T]) hash(use byte, tenant, key string) string {
	if key == "" {
		return ""
	}
	scoped := script.Pack(script.Raw(string(use)), script.Raw(k.name), script.Raw(tenant), script.Raw(key))
	sum := sha256.Sum256([]byte(scoped.Value()))
	return base64.RawURLEncoding.EncodeToString(sum[:18])
}

func encode[T any](args T, limit int) script.Arg {
	var payload []byte
	var err error
	if raw, ok := any(&args).(*[]byte); ok {
		payload = *raw
	} else if payload, err = codec.Encode(args); err != nil {
		return script.Invalid("args: %v", err)
	}
	return script.Text("the payload", string(payload), limit)
}

func decode[T any](payload []byte) (args T, err error) {
	if raw, ok := any(&args).(*[]byte); ok {
		*raw = payload
	} else if args, err = codec.Decode[T](payload); err != nil {
		err = fmt.Errorf("the payload does not decode as %T: %w", args, err)
	}
	return args, err
}

// Handle makes w run jobs of this kind with fn. A nil error ends the job as
// done. Any other, or a panic, is retried later. The context ends if the lease
// is lost or the worker stops. A job can run more than once, so fn should be
// safe to repeat. A second handler for one kind makes Run and Drain fail.
func (k Kind[T]) Handle(w *Worker, fn func(context.Context, *Job[T]) error) {
	w.register(k.name, func(ctx context.Context, raw *Job[[]byte]) error {
		args, err := decode[T](raw.Args)
		if err != nil {
			return Permanent(err)
		}
		return fn(ctx, withArgs(raw, args))
	}, k.checkedName(), script.Require(fn != nil, "the handler is nil"))
}
