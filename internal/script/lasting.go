package script

// Lasting reports whether err, from Do, is one that a background loop cannot
// wait out: the client is closed, or Redis refuses the script for good.
func Lasting(err error) bool { return lasting(err) }
