package nav

import (
	"strings"

	"github.com/redkit/redkit/internal/script"
	"github.com/redkit/redkit/internal/urlpath"
)

const (
	maxLinks = script.MaxPage
	maxBytes = 256 << 10
	maxMenus = 32
)

// A Link is an entry of a menu.
type Link struct {
	ID     string // unique in its menu; 1 byte to 1 KiB
	Parent string // the ID of the link above, or "" at the top level
	Title  string // plain text, up to 1 KiB
	URL    string // a site path, an http or https URL, or "" for a heading
	Weight int    // lighter links come first
}

func menuArg(name string) script.Arg { return script.Filled("menu", name, script.MaxName) }

func parentArg(id string) script.Arg { return script.Text("Parent", id, script.MaxID) }

// record packs the link's four fields. Records join to make a menu.
func (l Link) record() script.Arg {
	title := script.Text("Title", l.Title, script.MaxID)
	if strings.TrimSpace(l.Title) == "" {
		title = script.Invalid("Title is blank")
	}
	return script.Pack(script.ID("ID", l.ID), parentArg(l.Parent), script.Int(l.Weight),
		script.Pack(title, urlpath.Link("URL", l.URL)))
}

func readLink(r *script.Reply) Link {
	link := Link{ID: r.Text(), Parent: r.Text(), Weight: r.Int()}
	content := r.Record()
	link.Title, link.URL = content.Text(), content.Text()
	return link
}

func readMenu(r *script.Reply) []Link {
	menu := r.Record()
	return script.All(readLink)(&menu)
}

// packMenu checks that links form a tree, and joins their records.
func packMenu(links []Link) script.Arg {
	if len(links) > maxLinks {
		return script.Invalid("the menu has %d links; the limit is %d", len(links), maxLinks)
	}
	var packed strings.Builder
	parents := make(map[string]string, len(links))
	for _, link := range links {
		record := link.record()
		if record.Refused() {
			return record
		}
		if _, repeated := parents[link.ID]; repeated {
			return script.Invalid("two links have the ID %q", link.ID)
		}
		parents[link.ID] = link.Parent
		packed.WriteString(record.Value())
	}
	for _, link := range links {
		if _, ok := parents[link.Parent]; !ok && link.Parent != "" {
			return script.Invalid("the Parent of %q, %q, is not in the menu", link.ID, link.Parent)
		}
		for above, depth := link.Parent, 0; above != ""; above, depth = parents[above], depth+1 {
			if depth == len(links) {
				return script.Invalid("the parents of %q make a cycle", link.ID)
			}
		}
	}
	return script.Text("the menu", packed.String(), maxBytes)
}
