package nav

import (
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/redkit/redkit/internal/script"
	"github.com/redkit/redkit/internal/urlpath"
)

const (
	maxLinks = script.MaxPage
	maxBytes = 256 << 10
	maxURL   = 4 << 10
	maxMenus = 16 // so many full ones take Redis under 10 ms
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

// Scripts compare ids as they are quoted. Unlike Quote, QuoteToASCII does not
// depend on the version of Unicode.
func idArg(field, id string) script.Arg { return script.ID(field, id).Map(strconv.QuoteToASCII) }

func parentArg(id string) script.Arg {
	return script.Text("Parent", id, script.MaxID).Map(strconv.QuoteToASCII)
}

func urlArg(link string) script.Arg { return urlpath.Link("URL", link) }

// copiedURLArg is urlArg that also takes what a stored menu may hold: a web URL that
// net/url can read and browsers cannot open, such as one with port 99999.
func copiedURLArg(link string) script.Arg {
	checked := urlArg(link)
	if !checked.Refused() || strings.ContainsFunc(link, unicode.IsControl) {
		return checked
	}
	u, err := url.Parse(link)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" {
		return checked
	}
	return script.Text("URL", link, maxURL)
}

// record returns the link as lua/lib/menu.lua describes it. Records join to make a menu.
func (l Link) record(checkURL func(string) script.Arg) script.Arg {
	title := script.Text("Title", l.Title, script.MaxID).Map(strconv.Quote)
	if strings.TrimSpace(l.Title) == "" {
		title = script.Invalid("Title is blank")
	}
	return joinFields(idArg("ID", l.ID), parentArg(l.Parent), script.Int(l.Weight), checkURL(l.URL).Map(strconv.Quote), title)
}

// joinFields returns a record, or the start of one.
func joinFields(fields ...script.Arg) script.Arg {
	texts := make([]string, 0, 5)
	for _, field := range fields {
		if field.Refused() {
			return field
		}
		texts = append(texts, field.Value())
	}
	return script.Raw("\n" + strings.Join(texts, "\t"))
}

func readMenus(r *script.Reply) [][]Link {
	menus := r.List()
	return script.All(readMenu)(&menus)
}

func readMenu(r *script.Reply) (links []Link) {
	if r.Nil() {
		return nil
	}
	var record string
	field := func() (text string) {
		text, record, _ = strings.Cut(record, "\t")
		return text
	}
	check := func(err error) {
		if err != nil {
			r.Fail(fmt.Errorf("corrupt record: %w", err))
		}
	}
	text := func() string {
		unquoted, err := strconv.Unquote(field())
		check(err)
		return unquoted
	}
	menu := r.Text()
	links = slices.Grow(links, strings.Count(menu, "\n"))
	for rest := strings.TrimPrefix(menu, "\n"); rest != ""; {
		record, rest, _ = strings.Cut(rest, "\n")
		id, parent := text(), text()
		weight, err := strconv.Atoi(field())
		check(err)
		links = append(links, Link{ID: id, Parent: parent, Weight: weight, URL: text(), Title: text()})
	}
	return links
}

// packMenu checks that links form a tree, and joins their records.
func packMenu(links []Link) script.Arg {
	if len(links) > maxLinks {
		return script.Invalid("the menu has %d links; the limit is %d", len(links), maxLinks)
	}
	var packed strings.Builder
	parents := make(map[string]string, len(links))
	for _, link := range links {
		record := link.record(copiedURLArg)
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
