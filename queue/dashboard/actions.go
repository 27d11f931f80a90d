package dashboard

import (
	"context"
	"fmt"
	"net/http"
	"strconv"

	"github.com/redkit/redkit"
	"github.com/redkit/redkit/queue"
)

// A scope is a whole queue or one tenant.
type scope interface {
	List(context.Context, queue.State, queue.Cursor, int) ([]queue.JobInfo, queue.Cursor, error)
	Pause(context.Context) error
	Resume(context.Context) error
	RetryDead(context.Context) (int, error)
	DeleteDead(context.Context) (int, error)
}

func scopeOf(q *queue.Queue, at place) scope {
	if at.Has("tenant") {
		return q.Tenant(at.Get("tenant"))
	}
	return q
}

// An action has one of its three functions.
type action struct {
	notice string
	job    func(*queue.Queue, context.Context, string) error
	scope  func(scope, context.Context) error
	bulk   func(scope, context.Context) (int, error)
}

var actions = map[string]action{
	"retry":       {notice: "The job is ready to run again.", job: (*queue.Queue).Retry},
	"run":         {notice: "The job is ready to run.", job: (*queue.Queue).RunNow},
	"cancel":      {notice: "The job is cancelled.", job: (*queue.Queue).Cancel},
	"delete":      {notice: "The job is deleted.", job: (*queue.Queue).Delete},
	"pause":       {notice: "Paused. Running jobs go on, and new ones wait.", scope: scope.Pause},
	"resume":      {notice: "Resumed.", scope: scope.Resume},
	"retry-dead":  {notice: "Dead jobs retried", bulk: scope.RetryDead},
	"delete-dead": {notice: "Dead jobs deleted", bulk: scope.DeleteDead},
}

// act carries out a POST, and sends the browser to a page that reports it.
func (d *dashboard) act(ctx context.Context, w http.ResponseWriter, at place) error {
	q, err := d.queue(at.Get("queue"))
	if err != nil {
		return err
	}
	name := at.Get("do")
	back := at.Only("queue", "tenant", "state", "at").With("did", name)
	switch a := actions[name]; {
	case a.job != nil:
		err = a.job(q, ctx, at.Get("job"))
	case a.scope != nil:
		err = a.scope(scopeOf(q, at), ctx)
	case a.bulk == nil:
		err = fmt.Errorf("%w: %q is not an action", redkit.ErrInvalid, name)
	case at.Get("confirmed") != "yes":
		back = at.Only("queue", "tenant").With("ask", name)
	default:
		var n int
		if n, err = a.bulk(scopeOf(q, at), ctx); err != nil {
			err = fmt.Errorf("stopped after %d jobs: %w", n, err)
		}
		back = back.With("n", strconv.Itoa(n))
	}
	if err == nil {
		back.redirect(w)
	}
	return err
}

// notice reports the action that led to a page. No text comes from the address.
func notice(at place) string {
	a := actions[at.Get("did")]
	if a.bulk == nil {
		return a.notice
	}
	n, _ := strconv.Atoi(at.Get("n"))
	return a.notice + ": " + number(n) + "."
}
