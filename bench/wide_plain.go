package main

import (
	"context"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"
)

// plain returns an op that sends Redis commands through go-redis. Each string is
// one round trip, and is parsed here, before anything is timed:
//
//	GET a; GET b                a pipeline
//	MULTI DEL a; DEL b          a transaction
//	HGET {p}:posts $key         a variable: one of commonVars, or of the table's own
//	MGET {p}$keys               a list, which makes an argument of each value
//	EACH $reply LLEN {p}:$each  a command for each value of a list
//
// The lists are $keys and $groups, for a page of items, and $reply, for the strings
// that the round trip before returned. The tag {p} keeps keys in one Cluster slot.
func (d *wideData) plain(trips ...string) op {
	ops := make([]op, len(trips))
	for i, text := range trips {
		text, atomic := strings.CutPrefix(text, "MULTI ")
		build := d.parseCommands(text)
		ops[i] = func(x *turn) error {
			commands := build(x)
			if err := d.send(x, commands, atomic); err != nil {
				return err
			}
			return x.keepReply(commands)
		}
	}
	return steps(ops...)
}

// stock is the plain side's importer. It sends the commands for each item, in long
// pipelines. adjust changes an item's turn first.
func (d *wideData) stock(commands string, adjust ...func(*turn)) importer {
	build := d.parseCommands(commands)
	return func(ctx context.Context, from, n int) error {
		var waiting []redis.Cmder
		for i := range n {
			x := d.turn(ctx, from+i)
			for _, change := range adjust {
				change(x)
			}
			waiting = append(waiting, build(x)...)
			if len(waiting) >= 1000 || i == n-1 {
				if err := d.send(ctx, waiting, false); err != nil {
					return err
				}
				waiting = nil
			}
		}
		return nil
	}
}

// script returns the start of the command that runs a plain side's Lua.
func (d *wideData) script(source string) string {
	script := redis.NewScript(source)
	d.scripts = append(d.scripts, script)
	return "EVALSHA " + script.Hash()
}

func (d *wideData) commonVars() map[string]func(*turn) string {
	return map[string]func(*turn) string{
		"i":       func(x *turn) string { return strconv.Itoa(x.i) },
		"pageEnd": func(x *turn) string { return strconv.Itoa(x.i + widePage - 1) },
		"key":     func(x *turn) string { return x.key },
		"user":    func(x *turn) string { return x.user },
		"wall":    func(x *turn) string { return x.group },
		"tenant":  func(x *turn) string { return x.group },
		"each":    func(x *turn) string { return x.each },
		"body":    func(*turn) string { return d.body },
		"now":     timeAgo(0),
	}
}

// timeAgo is a variable for a time, in microseconds.
func timeAgo(age time.Duration) func(*turn) string {
	return func(*turn) string { return strconv.FormatInt(time.Now().Add(-age).UnixMicro(), 10) }
}

func (d *wideData) send(ctx context.Context, commands []redis.Cmder, atomic bool) error {
	var p redis.Pipeliner
	switch {
	case atomic:
		p = d.rdb.TxPipeline()
	case len(commands) > 1:
		p = d.rdb.Pipeline()
	default:
		return d.rdb.Process(ctx, commands[0])
	}
	if err := p.BatchProcess(ctx, commands...); err != nil {
		return err
	}
	return errOf(p.Exec(ctx))
}

// keepReply keeps the strings that commands returned. An empty list is an error,
// as reading nothing would make the plain side look fast.
func (x *turn) keepReply(commands []redis.Cmder) (err error) {
	x.reply = nil
	for _, command := range commands {
		switch command := command.(type) {
		case *redis.StringCmd:
			x.reply = append(x.reply, command.Val())
		case *redis.StringSliceCmd:
			x.reply = append(x.reply, command.Val()...)
			err = nonEmpty(command.Val(), err)
		case *redis.ZSliceCmd:
			err = nonEmpty(command.Val(), err)
		case *redis.ScanCmd:
			fieldsAndValues, _ := command.Val()
			for field := range slices.Chunk(fieldsAndValues, 2) {
				x.reply = append(x.reply, field[1])
			}
		}
	}
	return err
}

func (d *wideData) parseCommands(text string) func(*turn) []redis.Cmder {
	var all []plainCommand
	for command := range strings.SplitSeq(text, ";") {
		all = append(all, d.parseCommand(strings.Fields(command)))
	}
	return func(x *turn) []redis.Cmder {
		commands := make([]redis.Cmder, 0, len(all))
		for _, c := range all {
			if c.each == nil {
				commands = append(commands, c.build(x))
				continue
			}
			for _, value := range c.each(x) {
				x.each = value
				commands = append(commands, c.build(x))
			}
		}
		return commands
	}
}

type plainCommand struct {
	name       string
	withScores bool
	words      []plainWord
	each       func(*turn) []string // if it is sent for each value of a list
}

// A plainWord is one argument. With a list, it is the prefix of one for each value.
type plainWord struct {
	text func(*turn) string
	list func(*turn) []string
}

func (d *wideData) parseCommand(words []string) plainCommand {
	lists := map[string]func(*turn) []string{
		"$keys":   d.keys,
		"$groups": func(x *turn) []string { return d.pageOf(x, d.groupOf) },
		"$reply":  func(x *turn) []string { return x.reply },
	}
	var c plainCommand
	if words[0] == "EACH" {
		c.each, words = lists[words[1]], words[2:]
	}
	c.name, c.withScores = strings.ToLower(words[0]), slices.Contains(words, "WITHSCORES")
	for _, word := range words[1:] {
		var parsed plainWord
		for name, list := range lists {
			if prefix, found := strings.CutSuffix(word, name); found {
				word, parsed.list = prefix, list
			}
		}
		parsed.text = d.text(word)
		c.words = append(c.words, parsed)
	}
	return c
}

// build gives the command the type that go-redis's own method would, so that
// reading its reply costs the same.
func (c plainCommand) build(x *turn) redis.Cmder {
	args := append(make([]any, 0, 1+len(c.words)), c.name) // the type that go-redis takes
	for _, word := range c.words {
		text := word.text(x)
		if word.list == nil {
			args = append(args, text)
			continue
		}
		for _, value := range word.list(x) {
			args = append(args, text+value)
		}
	}
	if c.withScores {
		return redis.NewZSliceCmd(x, args...)
	}
	switch c.name {
	case "get", "hget", "lindex", "lmove":
		return redis.NewStringCmd(x, args...)
	case "mget", "hmget", "hvals", "lrange", "smembers", "zrange", "zrevrange":
		return redis.NewStringSliceCmd(x, args...)
	case "hgetall":
		return redis.NewMapStringStringCmd(x, args...)
	case "hscan":
		return redis.NewScanCmd(x, nil, args...)
	}
	return redis.NewCmd(x, args...)
}

var variable = regexp.MustCompile(`\$[a-zA-Z]+`)

// text returns a function that fills in a template's variables.
func (d *wideData) text(template string) func(*turn) string {
	at := variable.FindStringIndex(template)
	if at == nil {
		return func(*turn) string { return template }
	}
	before, name, rest := template[:at[0]], template[at[0]+1:at[1]], d.text(template[at[1]:])
	value, known := d.vars[name]
	if !known {
		panic("a table names the unknown variable $" + name)
	}
	return func(x *turn) string { return before + value(x) + rest(x) }
}
