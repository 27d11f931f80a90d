package main

import (
	"context"
	"errors"
	"strconv"
	"time"

	"github.com/redkit/redkit"
)

// loadSample fills a new site. The marker is set last and the steps are safe to
// repeat, so a load that was cut short is finished by the next start.
func (s *site) loadSample(ctx context.Context, now time.Time) error {
	marker := namespace.Key("sample-loaded")
	if n, err := s.rdb.Exists(ctx, marker).Result(); err != nil || n > 0 {
		return err
	}
	if err := errors.Join(s.loadPages(ctx), s.loadMenus(ctx), s.loadTips(ctx, now), s.loadPosts(ctx)); err != nil {
		return err
	}
	return s.rdb.Set(ctx, marker, "1", 0).Err()
}

// loadPages leaves /colophon as an old address that redirects to /about.
func (s *site) loadPages(ctx context.Context) error {
	if _, err := s.routes.Lookup(ctx, "/about"); !errors.Is(err, redkit.ErrNotFound) {
		return err
	}
	if err := s.routeText(ctx, "/colophon", aboutPage); err != nil {
		return err
	}
	err := s.routes.Rename(ctx, "/colophon", "/about")
	if errors.Is(err, redkit.ErrNotFound) || errors.Is(err, redkit.ErrConflict) {
		return nil // another process got there first
	}
	return err
}

func (s *site) loadTips(ctx context.Context, now time.Time) error {
	for i, sample := range sampleTips {
		sample.Date = now.UTC().AddDate(0, 0, -2*i).Add(-3 * time.Hour)
		if err := s.routeTip(ctx, sample.tip); err != nil {
			return err
		}
		if err := s.addStory(ctx, sample.tip); err != nil {
			return err
		}
		for n := range sample.votes {
			voter := "sample-" + strconv.Itoa(n)
			_, err := s.votes.Vote(ctx, sample.ID, voter, 1)
			if err := errors.Join(err, s.stars.Rate(ctx, sample.ID, voter, float64(5-n*i%3))); err != nil {
				return err
			}
		}
		if _, err := s.reads.Add(ctx, sample.ID, float64(1+i*i%5)); err != nil {
			return err
		}
	}
	return nil
}

func (s *site) loadPosts(ctx context.Context) error {
	for i, post := range samplePosts {
		if err := s.say(ctx, post.Author, post.Body, "sample-"+strconv.Itoa(i)); err != nil {
			return err
		}
	}
	return nil
}
