package main

import (
	"time"

	"github.com/redkit/redkit/throttle"
)

// boardCount is the number of leaderboards that requests are spread over.
const boardCount = 500

// deployedRows have the shape of a service: many processes, and requests that
// make different calls on many instances.
func deployedRows() []row {
	allow := redkitAllow(throttle.TokenBucket(1, period, burst))
	ownRequest := inTurn(allow, redkitCache, scoring(redkitBoard, boardCount))
	peerRequest := inTurn(redisRate, recipeCache, scoring(recipeBoard, boardCount))
	request := func(processes, callers int, target float64) row {
		return row{name: "Request", processes: processes, callers: callers, sides: []side{
			{name: "redkit", start: ownRequest}, {"redis_rate, commands", target, peerRequest},
		}}
	}
	onCluster, distant := request(16, 4, 0), request(16, 4, 0)
	onCluster.cluster = true
	distant.delay = time.Millisecond

	single := func(name string, own starter, peer side) row {
		return row{name: name, processes: 32, callers: 1, sides: []side{{name: "redkit", start: own}, peer}}
	}
	return []row{
		request(1, 1, 0.5),
		request(32, 1, 0.9),
		request(16, 4, 1.4),
		request(4, 16, 2),
		request(1, 64, 2),
		onCluster,
		distant,
		single("Allow", allow, side{"redis_rate", 0.95, redisRate}),
		single("Enqueue", enqueuing(redkitBroker), side{"asynq", 0.8, enqueuing(asynqBroker)}),
		single("Post", posting(redkitChat), side{"centrifuge", 0.8, posting(centrifugeChat)}),
		single("Cache hit", redkitCache, side{"GET", 0.85, recipeCache}),
		single("Top(10)", ranking(redkitBoard, boardCount), side{"ZREVRANGE", 0.85, ranking(recipeBoard, boardCount)}),
		single("Lookup", redkitLookup(0), side{"recipe", 1.5, recipeLookup}),
	}
}
