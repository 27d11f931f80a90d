// Package throttle limits how often something may happen, across every process
// that shares a Redis.
//
// A [Limiter] applies a [Policy] to keys, such as users or addresses.
// [TokenBucket] suits most APIs, [FixedWindow] is the cheapest, [SlidingWindow]
// is the strictest, and [Daily], [Monthly] and [Ever] are quotas. [All] combines
// them, and [Limiter.With] applies another to the same counters.
//
// [Limiter.Middleware] guards an HTTP handler. To limit how many
// things run at once, see [NewConcurrency].
//
// # Guarantees
//
// A decision and its charge are one atomic step, so racing callers are allowed
// exactly the limit. A denied call charges nothing. Time is Redis's, in whole
// microseconds, and the arithmetic is exact.
//
// No wait is longer than the policy needs to recover from empty, even after a
// change of policy or a step back of Redis's clock.
//
// # Storage and cost
//
// Each key in use is one short string, <namespace>:throttle:{<name>}:use:<key>,
// that expires by itself. A sliding window adds a list with the time of each
// event, and Ever a hash that does not expire. Every call is one round trip, shared with concurrent calls, and takes
// constant time, or O(log n + cost) for a sliding window. Keys of over 128
// bytes are stored as their SHA-256.
package throttle
