package leaderboard

import (
	"context"
	"iter"
	"strings"

	"github.com/redkit/redkit/internal/cursor"
	"github.com/redkit/redkit/internal/script"
	"github.com/redkit/redkit/keys"
)

// A ballot is a vote or a rating. Each member or item has a hash of them, by voter.
type ballot struct {
	index int // of its member or item, among those asked for
	voter string
	value int64
	cast  int64 // votes only
}

func readBallot(r *script.Reply, index int, voter string) ballot {
	var n [2]int64
	readIntegers(r, n[:], 1)
	return ballot{index, voter, n[0], n[1]}
}

// ballots reads those of boards, or those of ratings.
type ballots struct {
	kind         string // "votes" or "ratings", which names the hashes and the scripts
	scan, idsKey string // the command and the key that list the members or items

	by   *script.Op[[]ballot]
	ids  *script.Plain[scanned[string]]
	page *script.Op[ballotPage]
}

// hashes returns what the key of each hash starts with.
func (b *ballots) hashes(slot *script.Slot) script.Arg {
	return script.Raw(slot.Prefix() + b.kind + ":")
}

// key returns the key of the hash of a member or an item.
func (b *ballots) key(slot *script.Slot, id script.Arg) script.Arg {
	return id.Map(func(id string) string { return b.hashes(slot).Value() + keys.Escape(id) })
}

// scanned is a page of a SCAN command.
type scanned[T any] struct {
	next  string // "" after the last page
	items []T
}

type ballotPage struct {
	scanned[ballot]
	finished int // how many of the ids have no more
}

func newBallots(byName, allName, kind, scan, idsKey string) ballots {
	return ballots{
		kind: kind, scan: scan, idsKey: idsKey,
		by:   script.Read(byName, lua(kind+"_by"), readBallotsBy),
		ids:  script.Commands(allName, func(r *script.Reply) scanned[string] { return readScannedIDs(r, scan) }),
		page: script.Read(allName, lua(kind+"_scan"), readBallotPage),
	}
}

func readBallotsBy(r *script.Reply) (found []ballot) {
	for i := 0; r.More(); i++ {
		if !r.Nil() {
			found = append(found, readBallot(r, i, ""))
		}
	}
	return found
}

// readScannedIDs reads a reply to ZSCAN or HSCAN, without the values.
func readScannedIDs(r *script.Reply, scan string) scanned[string] {
	page := r.List()
	next, rows := page.Cursor(), page.List()
	ids := make([]string, 0, rows.Len()/2)
	for rows.More() {
		ids = append(ids, rows.Text())
		if scan == "ZSCAN" {
			rows.Float() // miniredis sends a number
		} else {
			rows.Text()
		}
	}
	return scanned[string]{next, ids}
}

func readBallotPage(r *script.Reply) (p ballotPage) {
	for p.next = r.Cursor(); r.More(); p.finished++ {
		rows := r.List()
		for rows.More() {
			p.items = append(p.items, readBallot(&rows, p.finished, rows.Text()))
		}
	}
	if p.next != "" {
		p.finished--
	}
	return p
}

// spaced joins ids as they stand in keys, where they have no spaces.
func spaced(ids []string) script.Arg {
	escaped := make([]string, len(ids))
	for i, id := range ids {
		escaped[i] = keys.Escape(id)
	}
	return script.Raw(strings.Join(escaped, " "))
}

// castBy returns the value of each ballot that voter has on ids.
func castBy[T any](ctx context.Context, b *ballots, slot *script.Slot, voter, field string, ids []string, value func(int64) T) (map[string]T, error) {
	found, err := b.by.Do(ctx, slot, b.hashes(slot), script.ID("voter", voter), idList(field, ids, spaced))
	if err != nil {
		return nil, err
	}
	values := make(map[string]T, len(found))
	for _, one := range found {
		values[ids[one.index]] = value(one.value)
	}
	return values, nil
}

// allBallots yields every ballot, as convert makes it.
func allBallots[T any](ctx context.Context, b *ballots, slot *script.Slot, convert func(id string, one ballot) T) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		var open scanned[string] // the ids that are being read
		var voters string        // the cursor in the first of them
		cursor.All(func(bool) (_ []T, more bool, err error) {
			if len(open.items) == 0 {
				scan := script.NewCommand(b.scan, slot.Prefix()+b.idsKey, script.Cursor(open.next).Value(), "COUNT", "500")
				if open, err = b.ids.Do(ctx, slot, scan); err != nil {
					return nil, false, err
				}
			}
			ids := open.items
			if voters != "" {
				ids = ids[:1]
			}
			page, err := b.page.Do(ctx, slot, b.hashes(slot), script.Cursor(voters), spaced(ids))
			all := make([]T, len(page.items))
			for i, one := range page.items {
				all[i] = convert(ids[one.index], one)
			}
			open.items, voters = open.items[page.finished:], page.next
			return all, len(open.items) > 0 || open.next != "", err
		})(yield)
	}
}
