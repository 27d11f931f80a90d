// Package instance does what every constructor does: it checks the client, the
// name and the namespace, and places the instance's keys.
package instance

import (
	"hash/crc32"
	"slices"
	"strconv"
	"strings"

	"github.com/redis/go-redis/v9"

	"github.com/redkit/redkit/internal/script"
	"github.com/redkit/redkit/keys"
)

// MaxShards bounds Options.Shards.
const MaxShards = 1024

// SettingsLayout is the key of a pattern whose scripts import the Lua module settings.
var SettingsLayout = keys.Layout{Template: "settings", Type: keys.Hash, Description: "The options on which all processes must agree, by name."}

// A Pattern is a type of instance, with its declared keys.
type Pattern struct {
	constructor, word string
	schema            *keys.Schema
	disposable        bool
}

// Declare returns a pattern whose keys are <namespace>:<word>:{<name>}:<layout>.
// Errors start with constructor, as in "queue: New". Bad layouts panic.
func Declare(constructor, word string, layouts ...keys.Layout) Pattern {
	schema, err := keys.NewSchema(keys.Space{}, layouts...)
	if err != nil {
		panic(err)
	}
	return Pattern{constructor: constructor, word: word, schema: schema}
}

// Disposable returns the pattern with its keys in the namespace's cache space.
func (p Pattern) Disposable() Pattern {
	p.disposable = true
	return p
}

// Config is what a constructor was given.
type Config struct {
	Client    redis.UniversalClient
	Name      string
	Namespace keys.Space
	Shards    int          // 0 means 1
	Settings  []script.Arg // checked, and sent with every script
	Checks    []script.Arg // only checked
}

// An Instance is where one named instance keeps its keys.
type Instance struct {
	Schema *keys.Schema
	Slots  []*script.Slot // one for each shard
}

// Open checks c and returns its instance. It does no I/O.
func (p Pattern) Open(c Config) (Instance, error) {
	checks := slices.Concat([]script.Arg{
		script.Client(c.Client),
		script.Filled("name", c.Name, script.MaxName),
		script.Require(!strings.Contains(c.Namespace.Prefix(), "{"),
			"Namespace has a hash tag, which would put every instance in one slot"),
		script.Require(!strings.Contains(":"+c.Namespace.Prefix(), ":"+keys.CacheSpace{}.Space().Prefix()),
			"Namespace is in a cache space, which a purge may empty; pass the space above it"),
		script.Range("Shards", c.Shards, 0, MaxShards),
	}, c.Checks, c.Settings)
	if err := script.Check(p.constructor, checks...); err != nil {
		return Instance{}, err
	}
	if p.disposable {
		c.Namespace = c.Namespace.Cache().Space()
	}
	// The first shard is where an instance without shards is. The others have
	// the name outside the tag too, so that no other name can spell them.
	root := c.Namespace.Sub(p.word)
	spaces := []keys.Space{root.Tagged(c.Name)}
	for shard := 1; shard < c.Shards; shard++ {
		spaces = append(spaces, root.Sub(c.Name).Tagged(c.Name+"#"+strconv.Itoa(shard)))
	}
	in := Instance{Schema: p.schema.In(spaces[0], spaces[1:]...)}
	for _, space := range spaces {
		in.Slots = append(in.Slots, script.NewSlot(c.Client, space.Prefix(), c.Settings...))
	}
	return in, nil
}

// Shard returns the number of the shard that holds id. Stored data depends on
// this choice, so it never changes.
func (in Instance) Shard(id string) int {
	if len(in.Slots) == 1 {
		return 0
	}
	return int(crc32.ChecksumIEEE([]byte(id)) % uint32(len(in.Slots)))
}

// Slot returns the slot that holds id.
func (in Instance) Slot(id string) *script.Slot { return in.Slots[in.Shard(id)] }

// Options returns *o, or the zero options for nil.
func Options[T any](o *T) T {
	if o == nil {
		return *new(T)
	}
	return *o
}
