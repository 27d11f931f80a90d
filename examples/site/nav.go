package main

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/redkit/redkit/routing/nav"
)

// setUpMenus keeps the menus in process memory for a minute, as every page shows them.
func (s *site) setUpMenus() (err error) {
	s.menus, err = nav.New(s.rdb, "menus", &nav.Options{Namespace: namespace, MaxStale: time.Minute})
	return err
}

func (s *site) loadMenus(ctx context.Context) error {
	return errors.Join(
		s.menus.Replace(ctx, "main", []nav.Link{
			{ID: "tips", Title: "Tips", URL: "/tips"},
			{ID: "wall", Title: "Wall", URL: "/wall"},
			{ID: "about", Title: "About", URL: "/about"},
		}),
		s.menus.Replace(ctx, "footer", []nav.Link{
			{ID: "about", Title: "How it works", URL: "/about"},
			{ID: "jobs", Title: "Job queue", URL: "/jobs/"},
			{ID: "feeds", Title: "Follow the tips:"},
			{ID: "rss", Parent: "feeds", Title: "RSS", URL: "/feed.rss"},
			{ID: "atom", Parent: "feeds", Title: "Atom", URL: "/feed.atom"},
			{ID: "json", Parent: "feeds", Title: "JSON", URL: "/feed.json"},
		}))
}

// menusFor returns the menus with the trail to r's page. A page is still worth
// showing without them.
func (s *site) menusFor(r *http.Request) map[string][]nav.Item {
	ctx, cancel := context.WithTimeout(r.Context(), time.Second)
	defer cancel()
	menus, err := s.menus.Menus(ctx, r.URL.RequestURI(), "main", "footer")
	if err != nil {
		logFailure(r, err)
	}
	return menus
}
