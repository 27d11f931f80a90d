// Package chatwall keeps walls of posts, for chat rooms and forums, and streams
// their changes with no gaps.
//
// Show a wall with [Store.Recent], and keep it live by passing the position
// that comes with the posts to [Store.Watch].
//
// # Guarantees
//
// A post is on exactly one wall, and stays there until it is moved or deleted:
// nothing is trimmed unless Options.MaxPosts is set. Every call on a post names
// its wall, and finds nothing on any other. Every change is logged in the same
// atomic step that makes it.
//
// A watcher gets each event after its position once and in order, across lost
// connections, restarts and failovers. If that cannot be done, because the log
// has moved on or Redis has lost writes, it gets a [Reset], never silence. Each
// log entry holds a random value, so a position is not mistaken for a later
// event that reuses its number.
//
// Deleting a wall deletes its log, so its watchers get a Reset. The exception is
// a watcher whose position is from before the wall's first post: it has nothing
// to take back, and goes on with the wall's next post.
//
// A log holds no text. An event's post is looked up when the event is read, so
// a replay never shows the text of a post that has left the wall.
//
// # Storage and cost
//
// A store's keys start with <namespace>:chatwall:{<name>}, so they share a
// Cluster slot, and different stores spread out. Posts are in hashes, under ids
// from one counter. Each wall is a sorted set of ids and a bounded list of
// events. [Store.Schema] lists every key. Only idempotency keys expire.
//
// A call on one post takes O(log n), and Recent, After and Before that plus the
// posts that they return. DeleteWall, DeleteByAuthor and Import work in short
// steps, between which Redis serves others. Count, Walls and Get are plain
// commands, and the other calls are scripts. Get of a post over 2 KiB takes both.
//
// A Store keeps up to 16 MiB of what Recent has returned. Each call sends the
// position of its copy, and Redis sends back only the newer posts when the log
// proves that nothing else has happened, so a result is never stale.
//
// All the watchers of a Store share one subscription and one read of each wall
// that changes. When nothing does they make one script call a second, however
// many walls they watch, which also makes up for lost pub/sub messages. A
// watched wall keeps about 1 MiB of its latest events in memory at most. A
// watcher that falls further behind reads the log, a bounded page at a time.
package chatwall
