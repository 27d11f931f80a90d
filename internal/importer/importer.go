// Package importer is the loop behind every pattern's Import.
package importer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"

	"github.com/redkit/redkit"
	"github.com/redkit/redkit/internal/instance"
	"github.com/redkit/redkit/internal/script"
)

const (
	batchItems = 1000
	batchBytes = 4 << 20
	maxListed  = 100
)

type run struct {
	op     *script.Op[string]
	slot   *script.Slot
	opts   redkit.ImportOptions
	report redkit.ImportReport
	sent   int
	calls  [][]script.Arg
	bytes  int
}

// Run stores items with op, whose script answers 'added', 'same', or the reason
// for a conflict. args gives the call for one item.
func Run[T any](ctx context.Context, op *script.Op[string], slot *script.Slot,
	items iter.Seq2[T, error], o *redkit.ImportOptions, args func(T) []script.Arg,
) (redkit.ImportReport, error) {
	if err := script.Check(op.Name(), script.Require(items != nil, "the iterator is nil")); err != nil {
		return redkit.ImportReport{}, err
	}
	r := run{op: op, slot: slot, opts: instance.Options(o)}
	for item, err := range items {
		var call []script.Arg
		if err = cmp.Or(err, ctx.Err()); err == nil {
			call = args(item)
			err = script.Check("refused", call...)
		}
		if err != nil {
			err = fmt.Errorf("%s: item %d: %w", op.Name(), r.sent+len(r.calls)+1, err)
			err = cmp.Or(r.flush(ctx), err)
			return r.report, err
		}
		r.calls = append(r.calls, call)
		for _, arg := range call {
			r.bytes += len(arg.Value())
		}
		if len(r.calls) == batchItems || r.bytes >= batchBytes {
			if err := r.flush(ctx); err != nil {
				return r.report, err
			}
		}
	}
	err := r.flush(ctx)
	return r.report, err
}

func (r *run) flush(ctx context.Context) error {
	if len(r.calls) == 0 {
		return nil
	}
	outcomes, err := r.op.DoAll(ctx, r.slot, r.calls)
	for _, o := range outcomes {
		switch r.sent++; {
		case o.Err != nil:
			if errors.Is(o.Err, err) {
				err = fmt.Errorf("%w (item %d)", err, r.sent)
			}
		case o.Value == "added":
			r.report.Added++
		case o.Value == "same":
			r.report.Unchanged++
		default:
			r.conflict(redkit.ImportConflict{Item: r.sent, Reason: o.Value})
		}
	}
	r.calls, r.bytes = r.calls[:0], 0
	if r.opts.Progress != nil {
		r.opts.Progress(r.report)
	}
	return err
}

func (r *run) conflict(c redkit.ImportConflict) {
	if r.report.Conflicts++; len(r.report.FirstConflicts) < maxListed {
		r.report.FirstConflicts = append(r.report.FirstConflicts, c)
	}
	if r.opts.OnConflict != nil {
		r.opts.OnConflict(c)
	}
}
