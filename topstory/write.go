package topstory

import (
	"context"
	"time"

	"github.com/redkit/redkit/internal/script"
	"github.com/redkit/redkit/keys"
)

var (
	add    = script.Write("topstory: Add", script.Idempotency+writeLua("add"), readWritten)
	update = script.Write("topstory: Edit", writeLua("update"), readWritten)
	remove = script.Write("topstory: Delete", writeLua("delete"), (*script.Reply).Bool)
	trim   = script.Write("topstory: Trim", writeLua("trim"), (*script.Reply).Int)
)

// written is the reply to an Add or an Edit. It is zero if the call must be made again.
type written struct {
	Story
	fresh bool // the story is new, and comes without its description
}

func readWritten(r *script.Reply) written {
	if r.Nil() {
		return written{}
	}
	return written{readStory(r), r.More()}
}

// Add stores a story, and returns it with its id and date. A date so old that
// retention would remove the story at once gives [redkit.ErrConflict].
func (f *Feed) Add(ctx context.Context, d Draft) (Story, error) {
	defer f.edited()
	var key script.Arg
	if d.IdempotencyKey != "" {
		key = script.ID("IdempotencyKey", d.IdempotencyKey).Map(keys.Escape)
	}
	w, err := add.Do(ctx, f.slot, headlineArg(d.Headline), urlArg(d.URL), f.descriptionArg(d.Description),
		detailsArg(time.Time{}, d.Meta), script.Time("Date", d.Date), key)
	if w.fresh {
		w.Description = d.Description
	}
	return w.Story, err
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
		w, err := update.Do(ctx, f.slot, idArg(id), date,
			optional(c.Headline, headlineArg), optional(c.URL, urlArg), optional(c.Description, f.descriptionArg), meta)
		if w.ID != 0 || err != nil {
			return w.Story, err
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
		n, err := trim.Do(ctx, f.slot, script.Arg{})
		if total += n; n == 0 || err != nil {
			return total, err
		}
	}
}
