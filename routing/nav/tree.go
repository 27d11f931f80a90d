package nav

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"github.com/redkit/redkit/internal/urlpath"
)

// An Item is a link as a template shows it.
type Item struct {
	Link
	Current  bool   // the link is to the current page
	Active   bool   // the link is on the trail to the current page
	Children []Item // in order
}

// An address is a page of the site. Anything else has an empty path.
type address struct {
	path     string // canonical
	query    url.Values
	fragment bool
}

func parseAddress(link string, keepCase bool) address {
	link, _, fragment := strings.Cut(link, "#")
	path, query, _ := strings.Cut(link, "?")
	if !strings.HasPrefix(urlpath.Trim(path), "/") {
		return address{}
	}
	a := address{path: urlpath.Canonical("path", path, keepCase).Value(), fragment: fragment}
	if query != "" {
		a.query, _ = url.ParseQuery(query) // malformed pairs are left out
	}
	return a
}

// covers reports whether a is the page, or a section that holds it. The home
// page is not a section, or it would be active everywhere.
func (a address) covers(page address) bool {
	below, ok := strings.CutPrefix(page.path, a.path)
	if a.path == "" || !ok || below != "" && below[0] != '/' {
		return false
	}
	for name, values := range a.query {
		if !slices.Equal(values, page.query[name]) {
			return false
		}
	}
	return true
}

// A node is a link in a tree that calls share, and so never change.
type node struct {
	Link
	address
	children []node
}

func grow(links []Link, keepCase bool) []node {
	slices.SortStableFunc(links, func(a, b Link) int { return cmp.Compare(a.Weight, b.Weight) })
	families := map[string][]node{}
	for _, link := range links {
		link.URL = urlpath.Trim(link.URL) // a stored link may have padding
		families[link.Parent] = append(families[link.Parent], node{Link: link, address: parseAddress(link.URL, keepCase)})
	}
	for _, siblings := range families {
		for i := range siblings {
			siblings[i].children = families[siblings[i].ID]
		}
	}
	return families[""]
}

// size estimates the bytes that a tree takes.
func size(nodes []node) int {
	bytes := 0
	for _, n := range nodes {
		bytes += 200 + len(n.ID) + len(n.Parent) + len(n.Title) + len(n.URL) + len(n.path) + 400*len(n.query) + size(n.children)
	}
	return bytes
}

// closest returns the link that best describes page, or nil. The longest path
// wins, then the most parameters, then no fragment, then the deepest, then the first.
func closest(tree []node, page address) *node {
	var (
		best     *node
		bestRank [4]int
		search   func([]node, int)
	)
	search = func(nodes []node, depth int) {
		for i := range nodes {
			n := &nodes[i]
			rank := [4]int{len(n.path), len(n.query), 1, depth}
			if n.fragment {
				rank[2] = 0
			}
			if n.covers(page) && slices.Compare(rank[:], bestRank[:]) > 0 {
				best, bestRank = n, rank
			}
			search(n.children, depth+1)
		}
	}
	search(tree, 0)
	return best
}

// items copies nodes for one caller, and marks the trail that leads to end.
func items(nodes []node, end *node, page address) (list []Item, active bool) {
	list = slices.Grow(list, len(nodes))
	for i := range nodes {
		n := &nodes[i]
		children, below := items(n.children, end, page)
		item := Item{Link: n.Link, Current: n == end && n.path == page.path, Active: n == end || below, Children: children}
		list, active = append(list, item), active || item.Active
	}
	return list, active
}
