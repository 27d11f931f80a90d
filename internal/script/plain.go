package script

import (
	"context"
	"fmt"
)

// leastPlainReply is the least that a plain read counts as. No budget bounds its reply
// as it does a script's, so this keeps a pipeline to 64 of them.
const leastPlainReply = maxBytes / 64

// A Plain is a read that needs no script, which saves Redis most of its work.
type Plain[T any] struct {
	direct   Op[T]
	onMaster *Op[T]
}

// Commands defines a read that is made of plain commands. decode gets one value for each.
func Commands[T any](name string, decode func(*Reply) T) *Plain[T] {
	return &Plain[T]{Op[T]{name, &program{}, decode}, Read(name, shared("plain"), decode)}
}

// Named returns the same read with another name in its errors.
func (p *Plain[T]) Named(name string) *Plain[T] {
	return &Plain[T]{*p.direct.Named(name), p.onMaster.Named(name)}
}

// Do sends commands on keys of the slot, one straight after another. They are not
// atomic. The caller has checked their arguments. A GET alone may go as a part of an
// MGET, which takes a key of another type for a missing one.
func (p *Plain[T]) Do(ctx context.Context, slot *Slot, commands ...Command) (T, error) {
	if !slot.client.readsMaster {
		// A script goes to the master, where the commands could go to a replica.
		return p.onMaster.Do(ctx, slot, packCommands(commands))
	}
	if err := ctx.Err(); err != nil {
		return *new(T), p.direct.wrap(err)
	}
	c := newCall(ctx, slot.target(p.direct.program))
	c.commands = append(c.commands, commands...)
	c.replyBytes = leastPlainReply
	_, err := c.run()
	if err == nil {
		err = c.err
	}
	if err != nil {
		return *new(T), p.direct.wrap(err)
	}
	defer c.recycle()
	return p.direct.read(c, c.values)
}

func packCommands(commands []Command) Arg {
	var all []Arg
	for _, command := range commands {
		var words []Arg
		for _, word := range command.words {
			words = append(words, Raw(fmt.Sprint(word)))
		}
		all = append(all, Pack(words...))
	}
	return Pack(all...)
}
