// Package redkit holds the errors that its pattern packages share. The
// patterns are in the packages below it:
//
//   - throttle: rate limits
//   - queue: background jobs
//   - leaderboard: scores, votes and ratings
//   - chatwall: walls of posts, with live events
//   - topstory: recent stories
//   - routing: URL routes
//
// Package keys names their keys and yours, and package redkittest runs them
// in unit tests.
//
// # Instances
//
// Every constructor takes the go-redis client that the service already has, a
// name, and options that may be nil. It does no I/O. Make an instance once and
// share it: it is safe for concurrent use. Concurrent calls on one client travel
// to Redis together, whatever their instance, which is where the speed comes
// from. There is nothing to close, and the client is never closed or reconfigured.
//
// # Guarantees
//
// Each operation is atomic. A write that returns nil was applied
// exactly once. A write that returns an error was applied at most once, and
// the error wraps [ErrOutcomeUnknown] if it may have been. What provably did
// not run, because Redis was loading or unreachable, say, is retried for up to
// three seconds.
//
// A call returns as soon as its context ends, even when Redis hangs. Times
// come from Redis's clock, so application servers need not agree on theirs.
//
// # Limits
//
// Names take up to 200 bytes, ids and members 1 KiB, and pages 1,000 items.
// Names and ids may hold any bytes, but may not be empty. Input past a limit
// is refused with [ErrInvalid] before any I/O.
package redkit
