package leaderboard

import "github.com/redkit/redkit/internal/script"

// An Entry is a member's place on a board.
type Entry struct {
	Member string
	Score  float64

	// Rank counts from 1, by the board's rule for [Ties]. Lists give members that
	// share a rank as Redis does: in byte order, reversed if the highest is first.
	Rank int

	Data string
}

// Ties is a rule for ranking equal scores.
type Ties int

// The rules, with the ranks that they give to scores of 9, 9 and 7.
const (
	Shared    Ties = iota // 1, 1, 3
	Dense                 // 1, 1, 2
	FirstWins             // 1, 2, 3, in the order in which they reached the score
)

// setting returns the rule as it is stored.
func (t Ties) setting(lowestFirst bool) script.Arg {
	switch {
	case t == Shared:
		return script.Raw("")
	case t == Dense:
		return script.Raw("dense")
	case t != FirstWins:
		return script.Invalid("Ties is %d, which is no rule", t)
	case lowestFirst:
		return script.Raw("first wins, lowest first")
	}
	return script.Raw("first wins, highest first")
}

// readEntry reads all but the member.
func readEntry(r *script.Reply) Entry {
	return Entry{Score: r.Float(), Rank: r.Int(), Data: readData(r)}
}

func readData(r *script.Reply) string {
	if !r.More() || r.Nil() {
		return ""
	}
	return r.Text()
}

// A window is a run of members, in which only the first has its rank.
type window struct {
	position int
	entries  []Entry
	hasData  bool // the board has, for any member
}

func readWindow(r *script.Reply) window {
	position, rank, rows := r.Int(), r.Int(), r.List()
	hasData := r.More()
	var data script.Reply
	if hasData {
		data = r.List()
	}
	return window{position, readRows(&rows, rank, &data), hasData}
}

// readRows reads members and their scores, and their data from a list of its own.
func readRows(rows *script.Reply, rank int, data *script.Reply) []Entry {
	entries := make([]Entry, 0, rows.Len()/2)
	for rows.More() {
		entries = append(entries, Entry{rows.Text(), rows.Float(), rank, readData(data)})
	}
	return entries
}

// ranked works out the other ranks, each from the one before.
func (w window) ranked(ties Ties) []Entry {
	for i := 1; i < len(w.entries); i++ {
		e, before := &w.entries[i], w.entries[i-1]
		switch {
		case ties != FirstWins && e.Score == before.Score:
			e.Rank = before.Rank
		case ties == Dense:
			e.Rank = before.Rank + 1
		default:
			e.Rank = w.position + i + 1
		}
	}
	return w.entries
}
