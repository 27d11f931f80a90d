package keys

import (
	"context"
	"fmt"
	"slices"

	"github.com/redis/go-redis/v9"

	"github.com/redkit/redkit/internal/script"
)

const (
	maxExamples = 20
	maxSamples  = 100
)

// A Report is what [Audit] found.
type Report struct {
	Unknown    Finding // keys that match no template
	WrongType  Finding // keys of another type than their layout's
	MissingTTL Finding // keys that should expire and do not

	// Usage has a row for each layout of each schema, in their order.
	Usage []Usage
}

// A Finding is the keys that have one kind of fault.
type Finding struct {
	Count    int
	Examples []string // the first 20
}

// Usage is how much one layout stores.
type Usage struct {
	Space  Space
	Layout Layout
	Keys   int

	// Bytes is an estimate, from MEMORY USAGE of up to 100 of the keys. It is 0
	// where the server does not allow that command.
	Bytes int64
}

// Clean reports whether the audit found no fault.
func (r Report) Clean() bool {
	return r.Unknown.Count+r.WrongType.Count+r.MissingTTL.Count == 0
}

func (f *Finding) add(key string) {
	f.Count++
	if len(f.Examples) < maxExamples {
		f.Examples = append(f.Examples, key)
	}
}

// Audit compares the keys of s with schemas. It only reads, in small steps, on
// every master. On a server that is being written to, the counts are estimates.
func Audit(ctx context.Context, rdb redis.UniversalClient, s Space, schemas ...*Schema) (Report, error) {
	err := script.Check("keys: Audit", script.Client(rdb),
		script.Require(!slices.Contains(schemas, nil), "a schema is nil"))
	if err != nil {
		return Report{}, err
	}
	a := auditor{schemas: schemas, tallies: map[row]*tally{}}
	if err := scan(ctx, rdb, s, func(page []string) error { return a.inspect(ctx, rdb, page) }); err != nil {
		return Report{}, fmt.Errorf("keys: Audit: %w", err)
	}
	for _, schema := range schemas {
		for _, t := range schema.templates {
			sum := a.tally(schema, t.Layout)
			bytes := sum.bytes * int64(sum.keys) / int64(max(1, sum.measured))
			a.report.Usage = append(a.report.Usage, Usage{schema.spaces[0], t.Layout, sum.keys, bytes})
		}
	}
	return a.report, nil
}

type row struct {
	schema   *Schema
	template string
}

type tally struct {
	keys, sampled, measured int
	bytes                   int64
}

type auditor struct {
	schemas []*Schema
	tallies map[row]*tally
	report  Report
}

func (a *auditor) tally(schema *Schema, l Layout) *tally {
	key := row{schema, l.Template}
	if a.tallies[key] == nil {
		a.tallies[key] = &tally{}
	}
	return a.tallies[key]
}

func (a *auditor) match(key string) (Layout, *tally) {
	for _, schema := range a.schemas {
		if l, _, ok := schema.Match(key); ok {
			return l, a.tally(schema, l)
		}
	}
	return Layout{}, nil
}

// A probe is the questions about one key.
type probe struct {
	key    string
	layout Layout
	tally  *tally
	kind   *redis.StatusCmd
	ttl    *redis.DurationCmd
	bytes  *redis.IntCmd
}

func (a *auditor) inspect(ctx context.Context, rdb redis.UniversalClient, page []string) error {
	pipe := rdb.Pipeline()
	var probes []probe
	for _, key := range page {
		p := probe{key: key}
		if p.layout, p.tally = a.match(key); p.tally == nil {
			a.report.Unknown.add(key)
			continue
		}
		p.kind, p.ttl = pipe.Type(ctx, key), pipe.PTTL(ctx, key)
		if p.tally.sampled < maxSamples {
			p.tally.sampled++
			p.bytes = pipe.MemoryUsage(ctx, key)
		}
		probes = append(probes, p)
	}
	// Each command is checked by itself below, since MEMORY USAGE may fail.
	if _, err := script.Await(ctx, func() ([]redis.Cmder, error) { return pipe.Exec(ctx) }); err != nil && ctx.Err() != nil {
		return ctx.Err()
	}
	for _, p := range probes {
		if err := a.judge(p); err != nil {
			return err
		}
	}
	return nil
}

func (a *auditor) judge(p probe) error {
	kind, err := p.kind.Result()
	if err != nil || kind == "none" {
		return err
	}
	p.tally.keys++
	if Type(kind) != p.layout.Type {
		a.report.WrongType.add(p.key)
	}
	if p.layout.Expires && p.ttl.Val() == -1 {
		a.report.MissingTTL.add(p.key)
	}
	if p.bytes != nil && p.bytes.Err() == nil {
		p.tally.measured++
		p.tally.bytes += p.bytes.Val()
	}
	return p.ttl.Err()
}
