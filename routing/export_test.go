package routing

// SeemBusy makes every lookup take the way that it takes among many others.
func (t *Table) SeemBusy() { t.lookups.Add(maxPlain) }
