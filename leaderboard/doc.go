// Package leaderboard keeps scores, votes and ratings, with exact answers
// however many callers race.
//
// A [Board] ranks members by score, for "most popular". [Ratings] keeps stars
// or marks, with their mean and deviation.
//
// # Guarantees
//
// An increment counts once. A voter has one vote on a member and one rating of
// an item, and a new one replaces the old in the same atomic step as the score
// or the sums change. Ranks are the same whichever call reports them.
//
// # Storage and cost
//
// A board is one sorted set, <namespace>:leaderboard:{<name>}:scores, and a hash
// of voters for each member that has votes. Calls take O(log n), plus the
// length of the list that they return. Ratings are a hash of voters for each
// item and one hash of integer sums, so a summary takes constant time. Every
// call is one round trip. Nothing expires.
package leaderboard
