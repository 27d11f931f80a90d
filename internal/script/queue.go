package script

import (
	"runtime"
	"slices"
	"sync"
	"time"
)

const (
	// A pipeline carries at most this much, unless one call is larger.
	maxRows  = 256
	maxBytes = 256 << 10

	// Few pipelines in flight make large ones, which suits a near server. A second
	// goes out once half of the callers wait, and at least so many. Then Redis serves
	// one half while the process serves the other.
	worthASecond = 4

	// Callers often call again at once. After a pipeline of fewer calls than this, the
	// sender lets them, which keeps them together.
	yieldBelow = 2 * worthASecond

	// A far server gets a pipeline for each of these in its round trip, and each
	// waits for twice its share of the callers, which keeps batches large.
	pipelineEvery = 100 * time.Microsecond
	maxInFlight   = 16

	// A pipeline that is out for this long holds up no other. Its connection may
	// have gone silent.
	overdueAfter = 20 * time.Millisecond
)

// A queue holds the calls that wait for one server, and sends them in pipelines.
// It has no goroutine once it has been empty for overdueAfter.
type queue struct {
	server *server

	// A sender with nothing to send waits here until the next watch. A new goroutine
	// for each lone call would have to grow its stack each time.
	resume chan bool

	mu        sync.Mutex
	waiting   []*call
	inFlight  []*pipeline
	overdue   int           // how many of those are
	crowd     int           // the calls that were waiting or in flight when a pipeline last ended
	hasSender bool          // a goroutine is about to take the waiting calls
	parked    bool          // one is waiting on resume
	watching  bool          // a timer will call watch
	roundTrip time.Duration // with no queueing and little work
}

func (q *queue) add(c *call) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.waiting = append(q.waiting, c)
	q.dispatch()
}

// dispatch starts a sender if the waiting calls may go. The caller holds the mutex.
func (q *queue) dispatch() {
	if !q.hasSender && q.maySend() {
		q.hasSender = true
		if q.parked {
			q.unpark(true)
		} else {
			go q.send()
		}
	}
}

func (q *queue) unpark(hasWork bool) {
	q.parked = false
	q.resume <- hasWork
}

func (q *queue) maySend() bool {
	if len(q.waiting) == 0 || len(q.inFlight) == maxInFlight {
		return false
	}
	allowed := 1
	if far := min(int(q.roundTrip/pipelineEvery), maxInFlight); far > 1 && len(q.waiting) >= 2*q.crowd/far {
		allowed = far
	}
	if len(q.waiting) >= max(worthASecond, q.crowd/2) || q == &q.server.large {
		allowed = max(2, allowed)
	}
	return len(q.inFlight)-q.overdue < allowed
}

// send runs pipelines for as long as calls are waiting for it.
func (q *queue) send() {
	for {
		p, park := q.take()
		switch {
		case park && <-q.resume:
		case p == nil || !p.run():
			return
		case len(p.calls) > 1 && len(p.calls) < yieldBelow:
			runtime.Gosched()
		}
	}
}

// take makes a pipeline of the calls that have waited longest. If none may go, it
// says whether the sender is to wait on resume.
func (q *queue) take() (p *pipeline, park bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.hasSender = false
	if !q.maySend() {
		park = q.watching && !q.parked
		q.parked = q.parked || park
		return nil, park
	}
	p = &pipeline{queue: q, began: time.Now(), alone: len(q.inFlight) == 0 && len(q.waiting) == 1}
	n, rows := 0, 0
	for _, c := range q.waiting {
		if n > 0 && (rows+c.rows > maxRows || p.bytes+c.bytes() > maxBytes) {
			break
		}
		n, rows, p.bytes = n+1, rows+c.rows, p.bytes+c.bytes()
	}
	p.board(q.waiting[:n])
	q.waiting = dropFirst(q.waiting, n)
	q.inFlight = append(q.inFlight, p)
	if !q.watching {
		q.watching = true
		time.AfterFunc(overdueAfter, q.watch)
	}
	q.dispatch()
	return p, false
}

// dropFirst takes time in proportion to n, and keeps the room of a list that it empties.
func dropFirst(calls []*call, n int) []*call {
	clear(calls[:n])
	if n == len(calls) && cap(calls) <= 4*maxRows {
		return calls[:0]
	}
	return calls[n:]
}

// remove takes a pipeline out of flight, and reports whether it was still there.
// If so, and stay is set, its goroutine becomes the sender unless there is one.
func (q *queue) remove(p *pipeline, stay bool) (removed, isSender bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	i := slices.Index(q.inFlight, p)
	if i < 0 {
		return false, false
	}
	q.crowd = len(q.waiting)
	for _, other := range q.inFlight {
		q.crowd += len(other.calls)
	}
	q.inFlight = slices.Delete(q.inFlight, i, i+1)
	if p.overdue {
		q.overdue--
	}
	if stay && !q.hasSender {
		q.hasSender = true
		return true, true
	}
	q.dispatch()
	return true, false
}

// observe keeps the estimate of the round trip. Only a call that ran alone can
// raise it, because the others' times include queueing behind each other.
func (q *queue) observe(p *pipeline) {
	took := time.Since(p.began)
	q.mu.Lock()
	defer q.mu.Unlock()
	switch {
	case q.roundTrip == 0 || took < q.roundTrip:
		q.roundTrip = took
	case p.alone:
		q.roundTrip += (took - q.roundTrip) / 8
	}
}

// watch runs every overdueAfter while pipelines are in flight. It lets calls pass
// those that are overdue, and ends those that are past their deadline.
func (q *queue) watch() {
	var late []*pipeline
	q.mu.Lock()
	for _, p := range q.inFlight {
		age := time.Since(p.began)
		if !p.overdue && age >= overdueAfter {
			p.overdue = true
			q.overdue++
		}
		if age >= p.timeout() {
			late = append(late, p)
		}
	}
	if q.overdue > 0 {
		q.waiting = slices.DeleteFunc(q.waiting, (*call).dropIfLeft)
	}
	if q.watching = len(q.inFlight) > 0; q.watching {
		time.AfterFunc(overdueAfter, q.watch)
	}
	q.dispatch()
	if q.parked {
		q.unpark(false)
	}
	q.mu.Unlock()
	for _, p := range late {
		p.abort(errNoReply)
	}
}
