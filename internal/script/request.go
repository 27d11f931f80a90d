package script

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/redis/go-redis/v9"
)

// A request is the part of a pipeline that is one script call for any number of
// calls, one MGET for their GETs, or the plain commands of one call. Identical reads share their rows.
type request struct {
	pipeline *pipeline
	target   *target
	calls    []placedCall
	rows     int
	commands []redis.Cmder
	written  bool
}

// A placedCall is a call, and the first row of the request that answers it.
type placedCall struct {
	*call
	row    int
	shared bool // with an earlier call
}

// merge groups calls into as few requests as it can, in the order of their arrival.
func merge(calls []*call) []*request {
	type group struct {
		target *target
		key    string // the packed options, or the key of a plain command
	}
	var requests []*request
	open := make(map[group]*request)
	for _, c := range calls {
		g := group{c.target, c.options.packed}
		goesAlone := c.isPlain() && !c.isGet()
		if goesAlone {
			g.key = c.commands[0].key
		}
		r := open[g]
		if r == nil || goesAlone && !c.equal(r.calls[0].call) {
			r = &request{target: c.target}
			open[g], requests = r, append(requests, r)
		}
		r.add(c)
	}
	return requests
}

func (r *request) add(c *call) {
	if !r.target.program.writes {
		for _, earlier := range r.calls {
			if c.equal(earlier.call) {
				r.calls = append(r.calls, placedCall{c, earlier.row, true})
				return
			}
		}
	}
	r.calls = append(r.calls, placedCall{c, r.rows, false})
	r.rows += c.rows
}

// encode appends the request's commands. lua/lib/batch.lua describes a script's arguments.
func (r *request) encode(ctx context.Context, commands []redis.Cmder) []redis.Cmder {
	first, program := r.calls[0], r.target.program
	if first.isGet() && r.rows > 1 {
		words := append(make([]any, 0, 1+r.rows), "MGET")
		for _, c := range r.calls {
			if !c.shared {
				words = append(words, c.commands[0].words[1])
			}
		}
		return append(commands, Command{words: words}.encode(ctx))
	}
	if first.isPlain() {
		for _, words := range first.commands {
			commands = append(commands, words.encode(ctx))
		}
		return commands
	}
	slot, width := r.target.slot, len(first.args)/first.rows
	args := append(make([]any, 0, 8+len(first.options.values)+r.rows*width), "evalsha", program.sha)
	if slices.ContainsFunc(r.calls, func(c placedCall) bool { return c.sendSource }) {
		args[0], args[1] = "eval", program.source
	}
	args = append(args, slot.keys...)
	args = append(args, "", r, width)
	args = append(args, first.options.values...)
	for _, c := range r.calls {
		for i := 0; !c.shared && i < len(c.args); i++ {
			args = append(args, c.args[i].value)
		}
	}
	cmd := redis.NewCmd(ctx, args...)
	cmd.SetFirstKeyPos(3)
	if program.writes {
		return append(commands, writeCommand{command{cmd}})
	}
	return append(commands, command{cmd})
}

// MarshalBinary makes the request one of its own arguments: the number of rows.
// go-redis asks for it as it writes the command, so a request that was never
// asked provably did not run, whatever the error.
func (r *request) MarshalBinary() ([]byte, error) {
	if err := r.pipeline.beginWrite(); err != nil {
		return nil, err
	}
	// On a Cluster, go-redis tries again after a redirection or a failure to connect.
	// It would keep that as the command's error if the next reply were lost, and the
	// write would pass for one that never ran.
	r.commands[0].SetErr(nil)
	r.written = true
	return []byte(r.String()), nil
}

// String is what a hook that logs commands shows.
func (r *request) String() string { return strconv.Itoa(r.rows) }

// settle gives each call its part of the reply, or sends it again.
func (r *request) settle() {
	for _, c := range r.calls {
		c.sendSource = false
	}
	values := make([]any, len(r.commands))
	for i, cmd := range r.commands {
		if err := cmd.Err(); err != nil && !errors.Is(err, redis.Nil) {
			r.failed(cmd, err)
			return
		}
		values[i] = valueOf(cmd)
	}
	if !r.calls[0].isPlain() {
		r.settleScript(values[0])
		return
	}
	r.target.noteReply(sizeOf(values) / r.rows)
	found, _ := values[0].([]any)
	for _, c := range r.calls {
		if c.values = values; r.rows > 1 && c.row < len(found) {
			c.values = found[c.row : c.row+1] // of an MGET
		}
		c.finish()
	}
}

func (r *request) failed(cmd redis.Cmder, err error) {
	mayHaveRun := r.written && (valueOf(cmd) != nil || !refused(err))
	if r.calls[0].isPlain() && Lasting(err) {
		err = fmt.Errorf("%w (in %s %s)", err, cmd.Args()[0], cmd.Args()[1])
	}
	for _, c := range r.calls {
		switch {
		case mayHaveRun && r.target.program.writes:
			c.fail(unknown(err))
		case redis.HasErrorPrefix(err, "NOSCRIPT") && cmd.Name() == "evalsha":
			c.sendSource = true
			c.enqueue()
		default:
			c.retry(err)
		}
	}
}

// settleScript reads the reply that lua/lib/batch.lua describes.
func (r *request) settleScript(reply any) {
	values, _ := reply.([]any)
	served := max(len(values)-1, 0)
	clock, errs, err := readHeader(values, r.target.program.writes)
	if served == 0 || served > r.rows {
		err = cmp.Or(err, r.target.program.afterSending(fmt.Errorf("unexpected reply from Redis: %d values for %d calls", served, r.rows)))
		for _, c := range r.calls {
			c.fail(err)
		}
		return
	}
	r.target.noteReply(sizeOf(values) / served)
	for _, c := range r.calls {
		end := min(c.row+c.rows, served)
		if c.row >= end {
			c.enqueue()
			continue
		}
		c.clock, c.values = clock, values[1+c.row:1+end]
		if errs != nil {
			c.errs = errs[c.row:end]
		}
		c.finish()
	}
}

// readHeader returns the clock, the failure of each row that was served if any
// has one, and the failure of the script as a whole.
func readHeader(values []any, writes bool) (clock int64, errs []error, whole error) {
	reply := Reply{values: values}
	if !reply.IsList() {
		return reply.Int64(), nil, nil
	}
	header := reply.List()
	clock, wrote := header.Int64(), header.Bool()
	errs = make([]error, reply.Len())
	for header.More() {
		row, err := header.Int(), failure(header.Text(), clock, wrote && writes)
		if row >= 1 && row <= len(errs) {
			errs[row-1] = err
		} else {
			whole = err
		}
	}
	for i := range errs {
		errs[i] = cmp.Or(errs[i], whole)
	}
	return clock, errs, whole
}

// sizeOf returns the bytes of text in a reply.
func sizeOf(values []any) (size int) {
	for _, value := range values {
		switch value := value.(type) {
		case string:
			size += len(value)
		case []any:
			size += sizeOf(value)
		case *redis.ZSliceCmd:
			for _, z := range value.Val() {
				member, _ := z.Member.(string)
				size += len(member)
			}
		}
	}
	return size
}
