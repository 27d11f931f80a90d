// Package cache is a typed read-through cache for data that lives in your own
// database. Its keys are in the namespace's [keys.CacheSpace].
//
// A miss leaves a random token in the entry, and the load is stored only if the
// token is still there. [Cache.Set] and [Cache.Invalidate] remove it, so a slow
// load never overwrites them, in any process. Callers share a load only when
// Redis has just shown them its token, so one that arrives after an
// invalidation never gets the result of a load from before it.
//
// A hit is a plain GET, and a miss takes two more round trips.
// When Redis fails or is slow, each read calls its loader and stores nothing.
package cache
