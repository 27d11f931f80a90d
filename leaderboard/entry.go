package leaderboard

import "github.com/redkit/redkit/internal/script"

// An Entry is a member's place on a board.
type Entry struct {
	Member string
	Score  float64

	// Rank counts from 1. Equal scores share one: 1, 1, 3. Lists give the
	// members that share a rank in descending byte order, as Redis does.
	Rank int
}

func readEntry(r *script.Reply) Entry {
	return Entry{Member: r.Text(), Score: r.Float(), Rank: r.Int()}
}

// readWindow reads a run of members. Only the first rank needs Redis: each
// later one is its neighbour's, or else its position.
func readWindow(r *script.Reply) []Entry {
	position, rank, rows := r.Int(), r.Int(), r.List()
	entries := make([]Entry, 0, rows.Len()/2)
	for i := 0; rows.More(); i++ {
		member, score := rows.Text(), rows.Float()
		if i > 0 && score != entries[i-1].Score {
			rank = position + i + 1
		}
		entries = append(entries, Entry{Member: member, Score: score, Rank: rank})
	}
	return entries
}

func sizeOfEntries(_ int, entries []Entry) int {
	size := 0
	for _, e := range entries {
		size += 32 + len(e.Member)
	}
	return size
}
