// Package topstory keeps a site's stories in order of date, for a front page
// or a "latest news" box.
//
// [Feed.Add] stores a story. [Feed.Headlines] lists the newest without loading
// their descriptions, and [Feed.Latest] lists them whole. [Feed.Page] and
// [Feed.All] go through the archive, and [Feed.Handler] serves RSS, Atom and
// JSON Feed.
//
// # Guarantees
//
// A story is added whole or not at all. Ids count up from 1. Lists are newest
// first, and stories of one date come highest id first. Dates are kept to the
// microsecond, from the year 1685 to 2254, and come back in UTC.
//
// A story dated in the future is hidden until then, by Redis's clock. Nothing
// has to run to publish it. A list kept under [Options.MaxStale] is dropped
// when the next story that it knows of comes due. Until then only
// [Feed.Scheduled] and [Feed.GetIncludingScheduled] read it.
//
// Headlines and descriptions come back byte for byte, so escape them for the
// page, as html/template does.
//
// # Storage and cost
//
// The keys are below <namespace>:topstory:{<name>}:
//
//	dates              sorted set of ids, by date
//	headlines          hash, by id
//	urls               hash, by id
//	descriptions       hash, by id
//	details            hash, by id: the time of the last edit, and metadata
//	last-id            the highest id so far
//	idempotency:<key>  the result of an Add, for 24 hours
//
// Stories stay unless [Options.MaxStories] or [Options.MaxAge] is set.
//
// Calls take O(log n), plus the length of the list that
// they return, in one round trip. So that it cannot stall Redis, a list of more
// than 1 MiB comes in several, each going on from the last story read.
package topstory
