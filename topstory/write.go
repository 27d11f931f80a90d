package topstory

import (
	"context"
	"maps"
	"time"

	"github.com/redkit/redkit/internal/script"
	"github.com/redkit/redkit/keys"
)

var (
	add    = script.Write("topstory: Add", lua("add"), readAdded)
	edit   = script.Write("topstory: Edit", lua("edit"), readEdited)
	remove = script.Write("topstory: Delete", lua("delete"), (*script.Reply).Bool)
	trim   = script.Write("topstory: Trim", lua("trim"), (*script.Reply).Int)
)

// added is the reply to an Add.
type added struct {
	Story
	isNew bool // the story has only its id, and the present time as its date
}

func readAdded(r *script.Reply) added {
	if r.Len() == 1 {
		return added{Story{ID: r.Int64(), Date: r.Clock()}, true}
	}
	return added{readStory(r), false}
}

// readEdited returns the zero Story if the call must be made again.
func readEdited(r *script.Reply) Story {
	if r.Nil() {
		return Story{}
	}
	return readStory(r)
}

// Add stores a story, and returns it with its id and date. A date so old that
// retention would remove the story at once gives [redkit.ErrConflict].
func (f *Feed) Add(ctx context.Context, d Draft) (Story, error) {
	defer f.edited()
	var receiptKey script.Arg
	if d.IdempotencyKey != "" {
		receiptKey = script.ID("IdempotencyKey", d.IdempotencyKey).Map(f.receiptKey)
	}
	url := urlArg(d.URL)
	got, err := add.Do(ctx, f.slot, headlineArg(d.Headline), url, f.descriptionArg(d.Description),
		detailsArg(time.Time{}, d.Meta), script.Time("Date", d.Date), receiptKey)
	if !got.isNew {
		return got.Story, err
	}
	s := Story{ID: got.ID, Date: got.Date, Headline: d.Headline, URL: url.Value(), Description: d.Description}
	if !d.Date.IsZero() {
		s.Date = time.UnixMicro(d.Date.UnixMicro()).UTC()
	}
	if len(d.Meta) > 0 {
		s.Meta = maps.Clone(d.Meta)
	}
	return s, nil
}

func (f *Feed) receiptKey(key string) string {
	return f.slot.Prefix() + "idempotency:" + keys.Escape(key)
}

// A Change names the fields of a story to replace, within the limits of a
// [Draft]. A nil or zero field stays as it is.
type Change struct {
	Headline, URL, Description *string

	// Date moves the story. One in the future hides it until then.
	Date time.Time

	// Meta replaces all the metadata. An empty map that is not nil clears it.
	Meta map[string]string
}

// Edit changes a story, public or scheduled, and returns it. Edits to
// different fields never undo each other. It fails with [redkit.ErrNotFound],
// or with [redkit.ErrConflict] for a date that retention does not keep.
func (f *Feed) Edit(ctx context.Context, id int64, c Change) (Story, error) {
	defer f.edited()
	var date, meta script.Arg
	if !c.Date.IsZero() {
		date = replacement(script.Time("Date", c.Date))
	}
	if c.Meta != nil {
		meta = replacement(metaArg(c.Meta))
	}
	for {
		s, err := edit.Do(ctx, f.slot, idArg(id), date,
			optional(c.Headline, headlineArg), optional(c.URL, urlArg), optional(c.Description, f.descriptionArg), meta)
		if s.ID != 0 || err != nil {
			return s, err
		}
	}
}

func replacement(arg script.Arg) script.Arg {
	return arg.Map(func(value string) string { return "=" + value })
}

func optional(text *string, check func(string) script.Arg) script.Arg {
	if text == nil {
		return script.Arg{}
	}
	return replacement(check(*text))
}

// Delete removes a story, public or scheduled, or fails with
// [redkit.ErrNotFound]. Add never uses its id again.
func (f *Feed) Delete(ctx context.Context, id int64) error {
	defer f.edited()
	for {
		if done, err := remove.Do(ctx, f.slot, idArg(id)); done || err != nil {
			return err
		}
	}
}

// Trim removes from Redis every story that [Options.MaxStories] or
// [Options.MaxAge] hides, and returns how many. Each write removes up to 100 of
// them, so Trim is for a feed that is seldom written, or a limit just lowered.
func (f *Feed) Trim(ctx context.Context) (int, error) {
	for total := 0; ; {
		n, err := trim.Do(ctx, f.slot)
		if total += n; n == 0 || err != nil {
			return total, err
		}
	}
}
