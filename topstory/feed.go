package topstory

import (
	"cmp"
	"context"
	"embed"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/redkit/redkit/internal/instance"
	"github.com/redkit/redkit/internal/script"
	"github.com/redkit/redkit/internal/urlpath"
	"github.com/redkit/redkit/keys"
)

//go:embed lua
var files embed.FS

var (
	lua       = script.Files(files, "feed")
	add       = script.Write("topstory: Add", script.Idempotency+lua("add"), readStory)
	latest    = script.Read("topstory: Latest", lua("page"), readPage(readStory))
	headlines = script.Read("topstory: Headlines", lua("page"), readPage(readHeadline))
)

var feeds = instance.Declare("topstory: New", "topstory",
	keys.Layout{Template: "dates", Type: keys.SortedSet,
		Description: "Story ids, padded to 19 digits, by date in Unix microseconds."},
	keys.Layout{Template: "headlines", Type: keys.Hash, Description: "For each id, the headline."},
	keys.Layout{Template: "urls", Type: keys.Hash, Description: "For each id, the URL."},
	keys.Layout{Template: "descriptions", Type: keys.Hash, Description: "For each id, the description."},
	keys.Layout{Template: "last-id", Type: keys.String, Description: "The highest id so far."},
	keys.Layout{Template: "idempotency:<key>", Type: keys.String, Expires: true,
		Description: "The id and date that an Add with this key returned."},
)

// Options adjusts [New].
type Options struct {
	// Namespace goes before every key. It may not have a hash tag.
	Namespace keys.Space

	// MaxStale lets Latest and Headlines answer from process memory, with lists
	// up to this old. The Feed's own writes show at once. The default, 0, always
	// asks Redis.
	MaxStale time.Duration

	// MaxDescription is the most bytes that Add takes in a description, up to
	// 1 MiB. The default is 64 KiB.
	MaxDescription int
}

// A Feed is a list of stories, newest first.
type Feed struct {
	slot           *script.Slot
	schema         *keys.Schema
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
			script.Int(pageBytes), script.Int(pageBytes / max(maxDescription, script.MaxBody)), script.Bool(opts.MaxStale > 0),
		},
	})
	if err != nil {
		return nil, err
	}
	return &Feed{
		slot: in.Slots[0], schema: in.Schema, maxDescription: maxDescription,
		stories:   newList(latest, true, opts.MaxStale),
		headlines: newList(headlines, false, opts.MaxStale),
	}, nil
}

// Schema returns the feed's keys, for [keys.Audit].
func (f *Feed) Schema() *keys.Schema { return f.schema }

// Add stores a story, and returns it with its id and date.
func (f *Feed) Add(ctx context.Context, d Draft) (Story, error) {
	defer f.edited()
	headline := script.Text("Headline", d.Headline, script.MaxID)
	if strings.TrimSpace(d.Headline) == "" {
		headline = script.Invalid("Headline is empty")
	}
	var key script.Arg
	if d.IdempotencyKey != "" {
		key = script.ID("IdempotencyKey", d.IdempotencyKey).Map(keys.Escape)
	}
	return add.Do(ctx, f.slot, headline, urlpath.Link("URL", d.URL),
		script.Text("Description", d.Description, f.maxDescription), script.Time("Date", d.Date), key)
}

// Latest returns the newest n stories, up to 1,000, of those whose date has come.
func (f *Feed) Latest(ctx context.Context, n int) ([]Story, error) {
	return f.stories.newest(ctx, f.slot, n)
}

// Headlines is [Feed.Latest] without the descriptions, which it never reads.
func (f *Feed) Headlines(ctx context.Context, n int) ([]Headline, error) {
	return f.headlines.newest(ctx, f.slot, n)
}

func (f *Feed) edited() {
	f.stories.cache.Edited()
	f.headlines.cache.Edited()
}
