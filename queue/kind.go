package queue

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"time"

	"github.com/redkit/redkit/internal/script"
)

var enqueue = script.Write("queue: Enqueue", lua("admit", "enqueue"), readEnqueued)

// A Kind is a type of job, with arguments of type T. Producers and workers share
// one, usually as a package variable.
type Kind[T any] struct {
	name     string
	defaults terms
}

// NewKind returns the kind with this name, which is stored with each job.
// Arguments are stored as JSON, except that a []byte goes as it is.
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
// or dead.
func (k Kind[T]) Enqueue(ctx context.Context, q *Queue, args T, opts ...EnqueueOption) (Enqueued, error) {
	d := k.draft(q, args, k.defaults.with(opts))
	got, err := enqueue.Do(ctx, q.in.Slots[d.shard], d.args[:]...)
	if err == nil && !got.Duplicate {
		got.ID = d.args[0].Value()
	}
	return got, err
}

// A draft is a job on its way to admit in lua/admit.lua.
type draft struct {
	shard int
	args  [3]script.Arg // id, terms, body
}

func (k Kind[T]) draft(q *Queue, args T, t terms) draft {
	var held string
	if t.unique != "" {
		held = k.hash('u', t.tenant, t.unique) + ",,0"
	}
	lane := lane(t.priority, t.tenant)
	body := script.Pack(script.Int(0), script.Raw(lane), script.Raw(held), k.checkedName(), script.Int(t.attempts),
		script.Int(0), script.Raw(""), encode(args, q.maxPayload))
	if script.Check("", t.check) != nil {
		body = t.check
	}
	when := " 0 " + script.Duration("", t.delay, time.Duration(0)).Value() + " "
	return draft{0, [3]script.Arg{script.Raw(newID(0, len(body.Value()))), script.Raw(lane + when + held), body}}
}

func (k Kind[T]) checkedName() script.Arg {
	return script.Filled("the kind's name", k.name, script.MaxName)
}

// hash scopes a key to its use, the kind and the tenant.
func (k Kind[T]) hash(use byte, tenant, key string) string {
	scoped := script.Pack(script.Raw(string(use)), script.Raw(k.name), script.Raw(tenant), script.Raw(key))
	sum := sha256.Sum256([]byte(scoped.Value()))
	return base64.RawURLEncoding.EncodeToString(sum[:18])
}

func encode[T any](args T, limit int) script.Arg {
	payload, raw := any(args).([]byte)
	if _, bytesKind := any((*T)(nil)).(*[]byte); !raw || !bytesKind {
		var err error
		if payload, err = json.Marshal(args); err != nil {
			return script.Invalid("args: %v", err)
		}
	}
	return script.Text("the payload", string(payload), limit)
}

func decode[T any](payload []byte) (args T, err error) {
	if raw, ok := any(&args).(*[]byte); ok {
		*raw = payload
	} else if err = json.Unmarshal(payload, &args); err != nil {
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
