package redkit

// ImportOptions adjusts the Import method of any pattern. Import reads items from
// an iterator, such as one over SQL rows, and stores them in batches. It never
// overwrites, so it can be run again after an error, and beside live traffic.
//
// An invalid item, or an error from the iterator, stops the import. The items
// before it are stored, and the error says which it was.
type ImportOptions struct {
	// Progress, if set, gets the totals after each batch.
	Progress func(ImportReport)

	// OnConflict, if set, hears of every conflict.
	OnConflict func(ImportConflict)
}

// An ImportReport counts what became of the items of an import.
type ImportReport struct {
	Added     int
	Unchanged int // stored already, just as they are
	Conflicts int // left out, because something else is stored in their place

	// FirstConflicts describes up to 100 of the conflicts.
	FirstConflicts []ImportConflict
}

// An ImportConflict is an item that an import left out.
type ImportConflict struct {
	Item   int // its place in the input, from 1
	Reason string
}
