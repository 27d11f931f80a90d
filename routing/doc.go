// Package routing keeps a site's URLs in Redis, so that any path can lead to
// any handler, and pages can come and move without a deploy.
//
// [Table.Set] gives a path a [Route]: the name of a handler, and its
// parameters. [Table.Handler] serves the table, and [Table.Lookup] reads it.
// [Table.Rename] moves a route and leaves a redirect behind, and
// [Table.Redirect] adds one. A route with [Route.Prefix] also serves the paths
// below it, and the longest prefix wins.
//
// # Paths
//
// A path starts with a slash, has no query or fragment, and takes up to 1 KiB
// once decoded. It may be percent-encoded or not. Every call first brings it to
// one canonical form:
//
//	/news/  //news  /x/../news       /news       slashes and dot segments
//	/News  /%6Eews                   /news       case, and needless escapes
//	/café  /cafe%CC%81               /caf%C3%A9  Unicode NFC, percent-encoded
//	/a%2fb                           /a%2Fb      one segment, unlike /a/b
//	/100%                            /100%25     a % that starts no escape
//
// [Options.CaseSensitive] keeps the case. Paths are decoded once, so for a
// request pass URL.EscapedPath(), not URL.Path. Spaces and invisible marks
// around a path are dropped.
//
// A path is never a pattern. A new one may not have a segment that is * or
// {name}: use [Route.Prefix].
//
// # Guarantees
//
// Every old path of a route redirects straight to its present one, however
// often it has moved, so there are no chains and no loops. A redirect always
// leads to a route or a reserved path, and cannot name another site.
// [Table.Delete] takes a route's redirects with it.
//
// # Storage and cost
//
// The keys are below <namespace>:routing:{<name>}:
//
//	paths         hash: a path's route, or its redirect
//	index         sorted set of the paths, in byte order
//	prefixes      set of the paths that cover those below them
//	destinations  hash: the present path of a destination
//	arrivals      hash: the destination that is at a path
//	sources       sorted set of the paths that redirect, by destination
//	settings      hash: CaseSensitive
//
// A redirect names a destination by a random id, not by its path, so Rename
// changes one entry however many old paths there are. Lookup takes constant
// time, and Set and Rename O(log n). Each is one round trip, but a Lookup that
// meets a redirect may take two. Delete and Redirect take one for every 100
// redirects that lead to the path, as Rename does for those to other spellings
// of a path that was reserved. Nothing expires.
package routing
