package topstory

import (
	"context"
	"fmt"
	"iter"
	"time"

	"github.com/redkit/redkit"
	"github.com/redkit/redkit/internal/script"
)

var (
	get          = script.Read("topstory: Get", lua("get"), readPage(readStory))
	getScheduled = get.Named("topstory: GetIncludingScheduled")

	latest        = script.Read("topstory: Latest", lua("page"), readPage(readStory))
	storyPage     = latest.Named("topstory: Page")
	allStories    = latest.Named("topstory: All")
	storiesSince  = latest.Named("topstory: Since")
	listScheduled = latest.Named("topstory: Scheduled")

	headlines      = script.Read("topstory: Headlines", lua("page"), readPage(readHeadline))
	headlinePage   = headlines.Named("topstory: HeadlinePage")
	allHeadlines   = headlines.Named("topstory: AllHeadlines")
	headlinesSince = headlines.Named("topstory: HeadlinesSince")
)

// Get returns a story whose date has come, or else [redkit.ErrNotFound].
func (f *Feed) Get(ctx context.Context, id int64) (Story, error) {
	return f.one(ctx, get, query{id: id})
}

// GetIncludingScheduled is [Feed.Get] for editors: it also returns a story dated
// in the future, and always asks Redis.
func (f *Feed) GetIncludingScheduled(ctx context.Context, id int64) (Story, error) {
	return f.one(ctx, getScheduled, query{id: id, scheduled: true})
}

func (f *Feed) one(ctx context.Context, op *script.Op[page[Story]], q query) (Story, error) {
	if err := script.Check(op.Name(), idArg(q.id)); err != nil {
		return Story{}, err
	}
	found, _, err := f.stories.read(ctx, op, q)
	if err != nil {
		return Story{}, err
	}
	if len(found) == 0 {
		return Story{}, fmt.Errorf("%s: %w: story %d", op.Name(), redkit.ErrNotFound, q.id)
	}
	return found[0], nil
}

// Latest returns the newest n stories, up to 1,000, of those whose date has come.
func (f *Feed) Latest(ctx context.Context, n int) ([]Story, error) {
	stories, _, err := f.stories.read(ctx, latest, query{n: n})
	return stories, err
}

// Headlines is [Feed.Latest] without the descriptions, which it never reads.
func (f *Feed) Headlines(ctx context.Context, n int) ([]Headline, error) {
	list, _, err := f.headlines.read(ctx, headlines, query{n: n})
	return list, err
}

// Page returns the n stories, up to 1,000, that follow from, and the cursor of
// the next page, which is empty after the last. Pages never repeat or skip a
// story that keeps its date, whatever is added or deleted between them.
func (f *Feed) Page(ctx context.Context, from Cursor, n int) ([]Story, Cursor, error) {
	return f.stories.page(ctx, storyPage, from, n)
}

// HeadlinePage is [Feed.Page] without the descriptions. They share cursors.
func (f *Feed) HeadlinePage(ctx context.Context, from Cursor, n int) ([]Headline, Cursor, error) {
	return f.headlines.page(ctx, headlinePage, from, n)
}

// All yields every story whose date has come, newest first, reading a page at a
// time. An error is the last thing yielded.
func (f *Feed) All(ctx context.Context) iter.Seq2[Story, error] {
	return f.stories.all(ctx, allStories, query{})
}

// AllHeadlines is [Feed.All] without the descriptions.
func (f *Feed) AllHeadlines(ctx context.Context) iter.Seq2[Headline, error] {
	return f.headlines.all(ctx, allHeadlines, query{})
}

// Since is [Feed.All] for the stories dated t or later.
func (f *Feed) Since(ctx context.Context, t time.Time) iter.Seq2[Story, error] {
	return f.stories.all(ctx, storiesSince, query{since: t.UnixMicro(), bounded: true})
}

// HeadlinesSince is [Feed.Since] without the descriptions.
func (f *Feed) HeadlinesSince(ctx context.Context, t time.Time) iter.Seq2[Headline, error] {
	return f.headlines.all(ctx, headlinesSince, query{since: t.UnixMicro(), bounded: true})
}

// Scheduled yields, for editors, the stories dated in the future, the furthest
// first. It always asks Redis. An error is the last thing yielded.
func (f *Feed) Scheduled(ctx context.Context) iter.Seq2[Story, error] {
	return f.stories.all(ctx, listScheduled, query{scheduled: true})
}
