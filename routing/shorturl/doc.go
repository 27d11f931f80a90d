// Package shorturl keeps short links, redirects their visitors and counts them.
//
// A link has a code, random or chosen, and an http or https target. It ends when
// it expires or reaches its visit cap. An ended link keeps its code and its
// counts until it is deleted, so an old address never leads somewhere new by
// accident.
//
// One script checks a link and counts the visit, so a cap is exact however many
// visitors race. Every call is one round trip, except that [Store.All] takes one
// for each 100 links, and a call that guesses the day wrong on Redis's clock
// takes a second.
//
// The keys, after <namespace>:shorturl:{<name>}:, are
//
//	link:<code>        the target, the limits and the total of visits
//	days:<code>        the visits on each date
//	codes              every code, in order
//	idempotency:<key>  the result of a Create, for 24 hours
//	settings           the zone of the counts
package shorturl
