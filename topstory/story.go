package topstory

import (
	"maps"
	"math"
	"strings"
	"time"

	"github.com/redkit/redkit/internal/script"
	"github.com/redkit/redkit/internal/urlpath"
)

// A Draft is a story to add.
type Draft struct {
	// Headline is required, and takes up to 1 KiB.
	Headline string

	// URL is an http or https URL, or a path on the site such as "/news/7", of
	// up to 4 KiB. Spaces and invisible marks around it are dropped. Empty means
	// no link.
	URL string

	// Description takes up to [Options.MaxDescription] bytes.
	Description string

	// Meta is the application's own, such as a section or an image, up to 8 KiB.
	Meta map[string]string

	// IdempotencyKey makes Add safe to retry. For 24 hours, another Add with
	// the same key adds nothing and returns the first one's story, or
	// redkit.ErrNotFound once that is gone.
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
	Edited                     time.Time // zero until an Edit changes it
	Meta                       map[string]string
}

func (s Story) clone() Story {
	s.Meta = maps.Clone(s.Meta)
	return s
}

func (s Story) place() place { return place{s.Date.UnixMicro(), s.ID} }

// A Headline is a story without its description.
type Headline struct {
	ID            int64
	Headline, URL string
	Date          time.Time
}

func (h Headline) place() place { return place{h.Date.UnixMicro(), h.ID} }

func readHeadline(r *script.Reply) Headline {
	return Headline{ID: r.Int64(), Date: r.Time(), Headline: r.Text(), URL: r.Text()}
}

func readStory(r *script.Reply) Story {
	h := readHeadline(r)
	s := Story{ID: h.ID, Date: h.Date, Headline: h.Headline, URL: h.URL, Description: r.Text()}
	if packed := r.Text(); packed != "" {
		details := script.Unpack(packed)
		if ahead := details; ahead.Text() == "" {
			details = ahead
		} else {
			s.Edited = details.Time()
		}
		if s.Meta = details.Pairs(); details.Err() != nil {
			r.Fail(details.Err())
		}
	}
	return s
}

// detailsArg packs the fields that most stories lack, or is empty.
func detailsArg(edited time.Time, meta map[string]string) script.Arg {
	if edited.IsZero() && len(meta) == 0 {
		return script.Arg{}
	}
	return script.Pack(script.Time("Edited", edited), metaArg(meta))
}

func metaArg(meta map[string]string) script.Arg { return script.Pairs("Meta", meta, 8<<10) }

func idArg(id int64) script.Arg { return script.Range("id", id, 1, math.MaxInt64).Map(padded) }

// padded is an id as it is stored, in 19 digits.
func padded(digits string) string { return strings.Repeat("0", 19-len(digits)) + digits }

func headlineArg(headline string) script.Arg {
	if strings.TrimSpace(headline) == "" {
		return script.Invalid("Headline is empty")
	}
	return script.Text("Headline", headline, script.MaxID)
}

func urlArg(url string) script.Arg { return urlpath.Link("URL", url) }

func (f *Feed) descriptionArg(description string) script.Arg {
	return script.Text("Description", description, f.maxDescription)
}
