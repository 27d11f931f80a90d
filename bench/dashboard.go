package main

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/redkit/redkit/queue"
	"github.com/redkit/redkit/queue/dashboard"
)

// A dashboardPage is a page, with text that only a complete one has.
type dashboardPage struct{ name, query, shows string }

func dashboardPages(ctx context.Context, q *queue.Queue) ([]dashboardPage, error) {
	in, heavy := "queue="+q.Name(), crowdTenant(0)
	pages := []dashboardPage{
		{"overview", "", fmt.Sprint(crowd.Ready/1000, ",000")},
		{"queue and tenants", in, heavy},
		{"confirmation", in + "&state=dead&ask=delete-dead", "<form"},
	}
	for _, state := range []queue.State{queue.Ready, queue.Scheduled, queue.Running, queue.Dead} {
		first, next, err := q.List(ctx, state, "", 1)
		if err != nil {
			return nil, err
		}
		list := in + "&state=" + string(state)
		pages = append(pages,
			dashboardPage{string(state) + " jobs", list, "job="},
			dashboardPage{string(state) + " jobs, later page", list + "&at=" + url.QueryEscape(string(next)), "job="},
			dashboardPage{string(state) + " jobs of a tenant", list + "&tenant=" + heavy, "job="},
			dashboardPage{"one job, " + string(state), in + "&job=" + url.QueryEscape(first[0].ID), first[0].Tenant})
	}
	return pages, nil
}

// timePages renders each page once a round. Each has a new dashboard, so that
// nothing is remembered from the one before.
func timePages(ctx context.Context, rdb *redis.Client, q *queue.Queue, out *sheet) error {
	pages, err := dashboardPages(ctx, q)
	if err != nil {
		return err
	}
	var scripts, slowest []float64
	for _, page := range pages {
		var times []float64
		longest, err := longestScript(ctx, rdb, func() error {
			for range *rounds {
				took, err := page.render(ctx, q)
				if err != nil {
					return err
				}
				times = append(times, milliseconds(took))
			}
			return nil
		})
		if err != nil {
			return fmt.Errorf("%s: %w", page.name, err)
		}
		slowest = append(slowest, slices.Max(times))
		scripts = append(scripts, longest)
	}
	out.limit(fmt.Sprintf("Slowest of %d dashboard pages, 1,000,000 jobs", len(pages)), 100, slowest...)
	out.limit("Longest script of a dashboard page", 10, scripts...)
	return nil
}

func (p dashboardPage) render(ctx context.Context, q *queue.Queue) (time.Duration, error) {
	h, err := dashboard.New(func(*http.Request) bool { return true }, nil, q)
	if err != nil {
		return 0, err
	}
	reply, request := httptest.NewRecorder(), httptest.NewRequestWithContext(ctx, http.MethodGet, "/?"+p.query, nil)
	began := time.Now()
	h.ServeHTTP(reply, request)
	took := time.Since(began)
	if reply.Code != http.StatusOK || !strings.Contains(reply.Body.String(), p.shows) {
		return 0, fmt.Errorf("got status %d, want 200 and a page with %q", reply.Code, p.shows)
	}
	return took, nil
}
