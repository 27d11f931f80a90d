package topstory

import (
	"cmp"
	"embed"
	"math"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/redkit/redkit/internal/instance"
	"github.com/redkit/redkit/internal/script"
	"github.com/redkit/redkit/keys"
)

//go:embed lua
var files embed.FS

var lua = script.Lua(files)

var feeds = instance.Declare("topstory: New", "topstory",
	keys.Layout{Template: "dates", Type: keys.SortedSet,
		Description: "Story ids, padded to 19 digits, by date in Unix microseconds."},
	keys.Layout{Template: "headlines", Type: keys.Hash, Description: "For each id, the headline."},
	keys.Layout{Template: "urls", Type: keys.Hash, Description: "For each id, the URL."},
	keys.Layout{Template: "descriptions", Type: keys.Hash, Description: "For each id, the description."},
	keys.Layout{Template: "details", Type: keys.Hash,
		Description: "For each id that has either, the time of the last edit and the metadata."},
	keys.Layout{Template: "last-id", Type: keys.String, Description: "The highest id so far."},
	keys.Layout{Template: "idempotency:<key>", Type: keys.String, Expires: true,
		Description: "The id and date that an Add with this key returned."},
)

// Options adjusts [New].
type Options struct {
	// Namespace goes before every key. It may not have a hash tag.
	Namespace keys.Space

	// MaxStale lets public reads answer from process memory, with results up
	// to this old. The Feed's own writes show at once. The default, 0, always
	// asks Redis.
	MaxStale time.Duration

	// MaxDescription is the most bytes in a description, up to
	// 1 MiB. The default is 64 KiB.
	MaxDescription int

	// MaxStories keeps only so many of the newest stories. Scheduled ones do not
	// count until they are due. The default, 0, keeps all.
	MaxStories int

	// MaxAge keeps a story only for so long after its date. The default, 0, keeps
	// it for good.
	MaxAge time.Duration
}

// A Feed is a list of stories, newest first.
type Feed struct {
	slot           *script.Slot
	schema         *keys.Schema
	identity       string // sets its GUIDs apart from those of a site's other feeds
	maxDescription int
	stories        list[Story]
	headlines      list[Headline]
}

// New returns the feed with this name.
func New(rdb redis.UniversalClient, name string, o *Options) (*Feed, error) {
	opts := instance.Options(o)
	maxDescription := cmp.Or(opts.MaxDescription, script.MaxBody)
	in, err := feeds.Open(instance.Config{
		Client: rdb, Name: name, Namespace: opts.Namespace,
		Checks: []script.Arg{
			script.Duration("MaxStale", opts.MaxStale, 0),
			script.Range("MaxDescription", opts.MaxDescription, 0, pageBytes),
		},
		Settings: []script.Arg{
			script.Range("MaxStories", opts.MaxStories, 0, math.MaxInt32), script.Duration("MaxAge", opts.MaxAge, 0),
			script.Int(pageBytes), script.Int(pageBytes / max(maxDescription, script.MaxBody)),
		},
	})
	if err != nil {
		return nil, err
	}
	return &Feed{
		slot: in.Slots[0], schema: in.Schema, identity: opts.Namespace.Key(name), maxDescription: maxDescription,
		stories:   newList(in.Slots[0], true, opts, Story.clone),
		headlines: newList[Headline](in.Slots[0], false, opts, nil),
	}, nil
}

// Schema returns the feed's keys, for [keys.Audit].
func (f *Feed) Schema() *keys.Schema { return f.schema }

func (f *Feed) edited() {
	f.stories.cache.Edited()
	f.headlines.cache.Edited()
}
