// Package leaderboard keeps scores, votes, ratings and trends, with exact answers
// however many callers race.
//
// A [Board] ranks members by score, for "most popular", for all time and for each
// day, week or month. [Ratings] keeps stars or marks, for "top rated". [Trending]
// keeps scores that fade.
//
// # Guarantees
//
// An increment counts once. A voter has one vote on a member and one rating of
// an item, and a new one replaces the old in the same atomic step as the scores
// or the sums change. Ranks are the same whichever call reports them.
//
// # Storage and cost
//
// A plain board is one sorted set, <namespace>:leaderboard:{<name>}:scores, and a
// hash of its options. Votes, data, periods and the other rules for ties add keys.
// Calls take O(log n), however many members are tied, plus the length of the list
// that they return. Ratings are a hash of voters for each item and one hash of integer
// sums, so a summary takes constant time. A call is one round trip, but for a
// Top that finds that its board has gained data, which takes two. Boards and ratings
// expire only where a period has a retention.
package leaderboard
