package queue

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/redkit/redkit/internal/script"
)

var (
	scanTenants = script.Read("queue: Waiting", lua("tenants"), readScan)
	list        = script.Read("queue: Waiting", lua("list"), readListed)
)

type scanned struct {
	cursor  string
	tenants []string // escaped
}

func readScan(r *script.Reply) scanned {
	page := scanned{cursor: r.Text()}
	for pairs := r.List(); pairs.More(); pairs.Text() {
		page.tenants = append(page.tenants, pairs.Text())
	}
	return page
}

type listed struct {
	passed int
	jobs   []string // id, record, ...
}

func readListed(r *script.Reply) listed { return listed{r.Int(), script.All((*script.Reply).Text)(r)} }

// Waiting returns the jobs of this kind that are ready or scheduled, in the order
// in which they were made. It is meant for tests: it reads the whole queue, and
// can miss jobs while workers are taking them.
func (k Kind[T]) Waiting(ctx context.Context, q *Queue) ([]*Job[T], error) {
	var jobs []*Job[T]
	keep := func(j record) error {
		if j.Kind != k.name {
			return nil
		}
		args, err := decode[T](j.Args)
		jobs = append(jobs, withArgs(&j.Job, args))
		return err
	}
	for shard := range q.shards {
		lists, err := q.waitingKeys(ctx, shard)
		for i := 0; err == nil && i < len(lists); i++ {
			err = q.readAll(ctx, shard, lists[i], keep)
		}
		if err != nil {
			return nil, err
		}
	}
	slices.SortFunc(jobs, func(a, b *Job[T]) int { return strings.Compare(a.ID, b.ID) })
	return slices.CompactFunc(jobs, func(a, b *Job[T]) bool { return a.ID == b.ID }), nil
}

func (q *Queue) waitingKeys(ctx context.Context, shard int) (lists []string, err error) {
	for _, index := range []string{"due", "backlogs"} {
		for page, more := (scanned{cursor: "0"}), true; more; more = page.cursor != "0" {
			if page, err = on(ctx, q, shard, scanTenants, script.Raw(index), script.Raw(page.cursor)); err != nil {
				return nil, err
			}
			for _, tenant := range page.tenants {
				if index == "due" {
					lists = append(lists, "scheduled:"+tenant)
				} else {
					lists = append(lists, "ready:"+tenant+":1", "ready:"+tenant+":2", "ready:"+tenant+":3")
				}
			}
		}
	}
	return lists, nil
}

func (q *Queue) readAll(ctx context.Context, shard int, key string, visit func(record) error) error {
	for offset := 0; ; {
		page, err := on(ctx, q, shard, list, script.Raw(key), script.Int(offset), script.Int(500))
		if err != nil || page.passed == 0 {
			return err
		}
		offset += page.passed
		for pair := range slices.Chunk(page.jobs, 2) {
			j, err := readRecord(pair[0], pair[len(pair)-1])
			if err == nil {
				err = visit(j)
			}
			if err != nil {
				return fmt.Errorf("queue: Waiting: job %s: %w", pair[0], err)
			}
		}
	}
}
