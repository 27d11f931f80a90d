package topstory

import (
	"encoding/json"
	"encoding/xml"
	"html"
	"regexp"
	"strings"
	"time"

	gorilla "github.com/gorilla/feeds"
)

// A Format is a kind of document for feed readers.
type Format int

// The formats that [Feed.Handler] serves.
const (
	RSS  Format = iota + 1 // RSS 2.0
	Atom                   // Atom 1.0
	JSON                   // JSON Feed 1.1
)

const atomNamespace = "http://www.w3.org/2005/Atom"

// ContentType returns the format's media type, as for a <link rel="alternate">.
func (f Format) ContentType() string {
	switch f {
	case RSS:
		return "application/rss+xml"
	case Atom:
		return "application/atom+xml"
	case JSON:
		return "application/feed+json"
	}
	return ""
}

// An entry is a story with an absolute URL.
type entry struct {
	Story
	guid    string
	updated time.Time
}

// encode relies on encoding/xml and encoding/json to replace or escape whatever
// a document cannot hold. Nothing goes in CDATA, where they do not.
func (f Format) encode(c Channel, entries []entry) ([]byte, error) {
	var body []byte
	var err error
	switch f {
	case JSON:
		return json.Marshal(newJSON(c, entries))
	case RSS:
		body, err = xml.Marshal(newRSS(c, entries))
	case Atom:
		body, err = xml.Marshal(newAtom(c, entries))
	}
	return append([]byte(xml.Header), body...), err
}

// lastUpdate never reads a clock, or the ETag would change with every request.
func lastUpdate(entries []entry) time.Time {
	last := time.Unix(0, 0).UTC()
	for i, e := range entries {
		if i == 0 || e.updated.After(last) {
			last = e.updated
		}
	}
	return last
}

// The types below add to those of gorilla/feeds, which have no self link in
// XML, write empty links, and leave out fields that JSON Feed requires.

type rssDocument struct {
	XMLName xml.Name `xml:"rss"`
	Version string   `xml:"version,attr"`
	Atom    string   `xml:"xmlns:atom,attr"`
	Channel rssChannel
}

type rssChannel struct {
	gorilla.RssFeed
	Self struct {
		Href string `xml:"href,attr"`
		Rel  string `xml:"rel,attr"`
		Type string `xml:"type,attr"`
	} `xml:"atom:link"`
	Items []rssItem `xml:"item"`
}

type rssItem struct {
	gorilla.RssItem
	Link string `xml:"link,omitempty"`
}

var markup = regexp.MustCompile(`<[A-Za-z/!?]|&#|&\w+;`)

// rssText is for titles, which RSS gives no type. Readers guess, so text that
// could pass for HTML is escaped as HTML, and "Q&A" is left alone.
func rssText(text string) string {
	if markup.MatchString(text) {
		return html.EscapeString(text)
	}
	return text
}

func newRSS(c Channel, entries []entry) rssDocument {
	channel := rssChannel{RssFeed: gorilla.RssFeed{Title: rssText(c.Title), Link: c.SiteURL, Description: rssText(c.Description)}}
	channel.Self.Href, channel.Self.Rel, channel.Self.Type = c.SelfURL, "self", RSS.ContentType()
	if len(entries) > 0 {
		channel.LastBuildDate = lastUpdate(entries).Format(time.RFC1123Z)
	}
	for _, e := range entries {
		channel.Items = append(channel.Items, rssItem{Link: e.URL, RssItem: gorilla.RssItem{
			Title:       rssText(e.Headline),
			Description: strings.ReplaceAll(html.EscapeString(e.Description), "\n", "<br>\n"),
			Guid:        &gorilla.RssGuid{Id: e.guid, IsPermaLink: "false"},
			PubDate:     e.Date.Format(time.RFC1123Z),
		}})
	}
	return rssDocument{Version: "2.0", Atom: atomNamespace, Channel: channel}
}

type atomDocument struct {
	gorilla.AtomFeed
	Links   []gorilla.AtomLink   `xml:"link"`
	Entries []*gorilla.AtomEntry `xml:"entry"` // after the links, as Atom requires
}

func newAtom(c Channel, entries []entry) atomDocument {
	doc := atomDocument{
		AtomFeed: gorilla.AtomFeed{
			Xmlns: atomNamespace, Id: c.SelfURL, Title: c.Title, Subtitle: c.Description,
			Updated: lastUpdate(entries).Format(time.RFC3339Nano),
			Author:  &gorilla.AtomAuthor{AtomPerson: gorilla.AtomPerson{Name: c.Author}},
		},
		Links: []gorilla.AtomLink{{Href: c.SiteURL, Rel: "alternate"}, {Href: c.SelfURL, Rel: "self", Type: Atom.ContentType()}},
	}
	for _, e := range entries {
		item := &gorilla.AtomEntry{
			Id: e.guid, Title: e.Headline, Content: &gorilla.AtomContent{Type: "text", Content: e.Description},
			Published: e.Date.Format(time.RFC3339Nano), Updated: e.updated.Format(time.RFC3339Nano),
		}
		if e.URL != "" {
			item.Links = []gorilla.AtomLink{{Href: e.URL, Rel: "alternate"}}
		}
		doc.Entries = append(doc.Entries, item)
	}
	return doc
}

type jsonDocument struct {
	gorilla.JSONFeed
	Items []jsonItem `json:"items"`
}

type jsonItem struct {
	gorilla.JSONItem
	ContentText string `json:"content_text"`
}

func newJSON(c Channel, entries []entry) jsonDocument {
	doc := jsonDocument{Items: make([]jsonItem, len(entries)), JSONFeed: gorilla.JSONFeed{
		Version: "https://jsonfeed.org/version/1.1", Title: c.Title, Description: c.Description,
		HomePageUrl: c.SiteURL, FeedUrl: c.SelfURL, Authors: []*gorilla.JSONAuthor{{Name: c.Author}},
	}}
	for i, e := range entries {
		doc.Items[i] = jsonItem{ContentText: e.Description, JSONItem: gorilla.JSONItem{
			Id: e.guid, Url: e.URL, Title: e.Headline, PublishedDate: &e.Date, ModifiedDate: &e.updated,
		}}
	}
	return doc
}
