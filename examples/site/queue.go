package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"

	"github.com/redkit/redkit"
	"github.com/redkit/redkit/queue"
	"github.com/redkit/redkit/queue/dashboard"
)

var publishTip = queue.NewKind[tip]("publish-tip")

func (s *site) setUpJobs() (err error) {
	if s.jobs, err = queue.New(s.rdb, "jobs", &queue.Options{Namespace: namespace}); err != nil {
		return err
	}
	// Jobs are safe to repeat, so a stop hands them back without waiting.
	if s.worker, err = queue.NewWorker(s.jobs, &queue.WorkerOptions{Grace: -1}); err != nil {
		return err
	}
	publishTip.Handle(s.worker, s.publish)

	// A real site checks for an administrator's session here.
	fromThisMachine := func(r *http.Request) bool {
		peer, err := netip.ParseAddrPort(r.RemoteAddr)
		return err == nil && peer.Addr().IsLoopback()
	}
	jobsPage, err := dashboard.New(fromThisMachine, nil, s.jobs)
	if err != nil {
		return err
	}
	s.mux.Handle("/jobs/", jobsPage)
	s.mux.HandleFunc("GET /share", func(w http.ResponseWriter, r *http.Request) {
		render(s, w, r, http.StatusOK, "share", newForm(r))
	})
	s.mux.Handle("POST /share", timed(s.shareTip))
	s.mux.Handle("GET /share/{id}", timed(s.awaitTip))
	return nil
}

// shareTip leaves the work of publishing to a background job.
func (s *site) shareTip(w http.ResponseWriter, r *http.Request) {
	f := readForm(r)
	t := newTip(f.line("title", "title", 80), f.nickname(), f.text("body", "tip", 4000))
	var job queue.Enqueued
	if admit(w, r, s.limits.tips, f) {
		var err error
		job, err = publishTip.Enqueue(r.Context(), s.jobs, t, queue.Unique(t.ID))
		f.failed(r, err)
	}
	if !f.ok() {
		render(s, w, r, f.status, "share", f)
		return
	}
	setCookie(w, "name", t.Author)
	http.Redirect(w, r, "/share/"+url.PathEscape(t.ID)+"?job="+job.ID, http.StatusSeeOther)
}

// publish gives a tip its page and its headline, and announces it. A job can run
// more than once, so each step is idempotent.
func (s *site) publish(ctx context.Context, job *queue.Job[tip]) error {
	t := job.Args
	t.Date = job.ScheduledAt
	if err := s.routeTip(ctx, t); err != nil {
		return err
	}
	if err := s.addStory(ctx, t); err != nil {
		return err
	}
	return s.say(ctx, t.Author, fmt.Sprintf("Shared a new tip: “%s”", t.Title), t.ID)
}

// awaitTip is a page that reloads until the job has published the tip.
func (s *site) awaitTip(w http.ResponseWriter, r *http.Request) {
	// Asked first, since the job is gone only once the tip is there.
	job, errJob := s.jobs.Get(r.Context(), r.FormValue("job"))
	hopeless := errors.Is(errJob, redkit.ErrNotFound) || errors.Is(errJob, redkit.ErrInvalid) || job.State == queue.Dead
	switch t, found, err := s.findTip(r.Context(), r.PathValue("id")); {
	case errors.Is(err, redkit.ErrInvalid), err == nil && !found && hopeless:
		s.notFound(w, r)
	case err != nil:
		s.unavailable(w, r, err)
	case found:
		http.Redirect(w, r, tipPath(t.ID), http.StatusSeeOther)
	default:
		w.Header().Set("Refresh", "1")
		render(s, w, r, http.StatusAccepted, "text",
			textView{"Potting up your tip", "It is in the queue. This page takes you to it as soon as it is published."})
	}
}
