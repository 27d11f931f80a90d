package main

import "regexp"

// A reason says why the pairs whose "pattern.Call/case" matches can be slow.
type reason struct {
	pairs *regexp.Regexp
	why   string
}

func because(pairs, why string) reason { return reason{regexp.MustCompile(pairs), why} }

// The first reason that matches counts.
var reasons = []reason{
	because(`/64KiB$`, "**Large bodies.** A call is one atomic script, and Lua copies and hashes each string that passes through it."),
	because(`\.Import`, "**Imports** look before they write, so that they overwrite nothing and report conflicts, and they keep the "+
		"indexes and logs. The plain code is a pipeline of blind writes."),
	because(`\.All\w*(,\d+)?/`, "**Iterators** read in bounded steps, and miss no item that stays meanwhile. They add ranks, "+
		"voters, profiles or expiry. A board of up to 1,000 takes one step, so its base speed is high."),
	because(`^queue\.(Waiting|List|Tenant\.List|Get)`, "**Reading jobs** finds each one's state, and decodes a record of twelve fields."),
	because(`^queue\.(OldestReady|Dashboard,(overview|queue))/tenants$`, "**The oldest job** is found by looking at each tenant. "+
		"An index would slow every enqueue and claim."),
	because(`Dead|-dead|^queue\.(Retry|Delete)/`, "**Dead jobs** leave two indexes. A retry also rewrites the job's attempts, and "+
		"checks its unique key. The plain code moves a list of ids."),
	because(`^queue\.Repeat`, "**Periodic entries** take a round trip each, and two in a new drain, which first looks for a missed tick."),
	because(`^keys\.`, "**Purge and Audit** check that every master answers, and then take one at a time. Purge names one key to a "+
		"command, as keys may be in different slots. Audit also matches templates and reads TTLs."),
	because(`^topstory\.Trim`, "**Trim** removes 100 stories to a script, so that Redis is never held up."),
	because(`/alone$`, "**A lone call** shares nothing. It pays for a script, and for two switches of goroutine, which let its "+
		"context end it while Redis hangs. A context that cannot end skips the switches."),
	because(`^queue\.Dashboard`, "**Dashboard pages** show counts, links and guarded buttons. The plain page is a bare table."),
	because(`^queue\.Enqueue`, "**Each tenant** that a call touches has its turn and its counts updated, which keeps service fair."),
	because(`^(board|standings|ratings)\.(Get|GetMany|Page|Range|VotesBy|RatingsBy)/`, "**Reads of many members** check the "+
		"board's rules, and give exact ranks with ties, at one instant. The plain code is already one command or pipeline."),
	because(`^cache\.GetMany`, "**Cached values** are checked against Redis's clock and for loads in progress. The plain code is one MGET."),
	because(`^chatwall\.(Join|Viewers|Heartbeat)`, "**Viewers** are counted exactly over tabs and walls, with a log for watchers."),
	because(`^throttle\.(Block|Reset|Allow\+Refund)/`, "**Block, Reset and Refund** read the key's record first, as it holds the "+
		"counters of every policy. The plain code writes blindly."),
	because(`^queue\.Tenant\.Stats/tenants$`, "**Identical reads** run once in a batch. With 10,000 tenants few are identical."),
	because(`^shorturl\.Daily/`, "**Daily visits** come with checks that the link exists, and that today is Redis's today."),
	because(``, "**No reason is known.**"),
}
