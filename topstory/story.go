package topstory

import (
	"time"

	"github.com/redkit/redkit/internal/script"
)

// A Draft is a story to add.
type Draft struct {
	// Headline is required, and takes up to 1 KiB.
	Headline string

	// URL is an http or https URL, or a path on the site such as "/news/7", of
	// up to 4 KiB. Spaces around it are dropped. Empty means no link.
	URL string

	// Description takes up to [Options.MaxDescription] bytes.
	Description string

	// IdempotencyKey makes Add safe to retry. For 24 hours, another Add with
	// the same key adds nothing and returns the first one's story.
	IdempotencyKey string

	// Date places the story in the feed. Zero means now. A story dated in the
	// future is hidden until then.
	Date time.Time
}

// A Story is a stored story.
type Story struct {
	ID                         int64
	Headline, URL, Description string
	Date                       time.Time
}

// A Headline is a story without its description.
type Headline struct {
	ID            int64
	Headline, URL string
	Date          time.Time
}

func readHeadline(r *script.Reply) Headline {
	// The date is a score, which a server may print with an exponent.
	return Headline{ID: r.Int64(), Date: time.UnixMicro(int64(r.Float())).UTC(), Headline: r.Text(), URL: r.Text()}
}

func readStory(r *script.Reply) Story {
	h := readHeadline(r)
	return Story{ID: h.ID, Date: h.Date, Headline: h.Headline, URL: h.URL, Description: r.Text()}
}
