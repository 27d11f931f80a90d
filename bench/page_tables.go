package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

type markdownTable struct{ strings.Builder }

func newTable(alignment string, headings ...string) *markdownTable {
	table := &markdownTable{}
	table.add(headings...)
	table.WriteString(alignment + "\n")
	return table
}

func (t *markdownTable) add(cells ...string) {
	t.WriteString("| " + strings.Join(cells, " | ") + " |\n")
}

// groupBy groups entries by a key, in the order that the keys first appear.
func groupBy[K comparable](entries []entry, key func(entry) K) [][]entry {
	var groups [][]entry
	for _, e := range entries {
		i := slices.IndexFunc(groups, func(group []entry) bool { return key(group[0]) == key(e) })
		if i < 0 {
			i, groups = len(groups), append(groups, nil)
		}
		groups[i] = append(groups[i], e)
	}
	return groups
}

// skipped returns why an entry or one of its peers was not measured.
func (e entry) skipped() string {
	reason := e.Skipped
	for _, r := range e.Sides {
		reason = cmp.Or(reason, r.Skipped)
	}
	return reason
}

// target returns a ratio's target, marked if it is missed.
func (r measure) target() string {
	switch {
	case r.Target == 0:
		return ""
	case r.Verdict == missed:
		return fmt.Sprintf("%vx, **missed**", r.Target)
	}
	return fmt.Sprintf("%vx", r.Target)
}

// besidePeers returns an entry's ratio to each peer, with its target, for one cell.
func (e entry) besidePeers() string {
	if e.skipped() != "" {
		return "skipped"
	}
	var lines []string
	for _, peer := range e.Sides[1:] {
		line := fmt.Sprintf("%.2fx %s", peer.Ratio, peer.Name)
		if peer.Target > 0 {
			line += " (" + peer.target() + ")"
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "<br>")
}

func deployedTable(entries []entry) string {
	table := newTable("|---|---|--:|--:|---|--:|", "Work", "Peer", "Calls a second, redkit / peer", "Ratio", "Target", "Redis µs a call, redkit / peer")
	for _, e := range entries {
		if e.skipped() != "" {
			table.add(e.Name, "skipped: "+e.skipped(), "", "", "", "")
			continue
		}
		own, peer := e.Sides[0], e.Sides[1]
		table.add(e.Name, peer.Name, both(own.Value, peer.Value), fmt.Sprintf("%.2fx", peer.Ratio), peer.target(),
			both(microseconds(own.ServerCPU), microseconds(peer.ServerCPU)))
	}
	return table.String()
}

// batchedTable has one line for each job, with its busy row beside its one-caller row.
func batchedTable(entries []entry) string {
	table := newTable("|---|--:|---|---|", "Work", "redkit, a second", "Under load (target)", "One caller (target)")
	for _, rows := range groupBy(entries, entry.job) {
		var speed, busy, alone string
		for _, e := range rows {
			if e.Callers == 1 {
				alone = e.besidePeers()
				continue
			}
			busy = e.besidePeers()
			if len(e.Sides) > 0 {
				speed = number(e.Sides[0].Value)
			}
		}
		table.add(rows[0].job(), speed, busy, alone)
	}
	return table.String()
}

// job is an entry's name without its callers.
func (e entry) job() string {
	job, _, _ := strings.Cut(e.Name, ", callers: ")
	return job
}

// summaryTable counts the targets that each topic meets, and names those that it misses.
func summaryTable(entries []entry) string {
	table := newTable("|---|--:|---|", "Rows", "Targets met", "Missed")
	for _, rows := range groupBy(entries, func(e entry) topic { return e.Topic }) {
		var met, skipped int
		var misses []string
		for _, e := range rows {
			if e.skipped() != "" {
				skipped++
			}
			for _, r := range e.Sides {
				if r.Verdict == missed {
					got, want := r.outcome()
					misses = append(misses, fmt.Sprintf("%s: %s (%s)", e.Name, got, want))
				} else if r.Verdict != "" {
					met++
				}
			}
		}
		count := fmt.Sprintf("%d of %d", met, met+len(misses))
		if skipped > 0 {
			count += fmt.Sprintf(", %d skipped", skipped)
		}
		table.add(string(rows[0].Topic), count, strings.Join(misses, "<br>"))
	}
	return table.String()
}

func memoryTable(entries []entry) string {
	table := newTable("|---|--:|---|", "Item", "Bytes", "Peer")
	for _, e := range entries {
		bytes, beside := "skipped", ""
		if len(e.Sides) > 0 {
			bytes = fmt.Sprintf("%.0f", e.Sides[0].Value)
		}
		if len(e.Sides) > 1 && e.skipped() == "" {
			peer := e.Sides[1]
			beside = fmt.Sprintf("%s: %.0f, or %.2fx as much (target %s)", peer.Name, peer.Value, peer.Ratio, peer.target())
		}
		table.add(strings.TrimPrefix(e.Name, perItem), bytes, beside)
	}
	return table.String()
}
