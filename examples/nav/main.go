// Command nav renders a nested menu with the trail to the current page.
package main

import (
	"context"
	"html/template"
	"os"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/redkit/redkit/examples/demo"
	"github.com/redkit/redkit/routing/nav"
)

var menu = template.Must(template.New("menu").Parse(`<ul>
{{range .}}<li{{if .Active}} class="active"{{end}}>
{{- if .URL}}<a href="{{.URL}}"{{if .Current}} aria-current="page"{{end}}>{{.Title}}</a>{{else}}{{.Title}}{{end}}
{{- with .Children}}{{template "menu" .}}{{end}}</li>
{{end}}</ul>`))

func main() { demo.Run(run) }

func run(ctx context.Context, rdb redis.UniversalClient) error {
	store, err := nav.New(rdb, "example-site", &nav.Options{MaxStale: time.Second})
	if err != nil {
		return err
	}
	err = store.Replace(ctx, "main", []nav.Link{
		{ID: "help", Title: "Help"},
		{ID: "faq", Parent: "help", Title: "Q&A", URL: "/faq"},
		{ID: "home", Title: "Home", URL: "/", Weight: -1},
	})
	if err != nil {
		return err
	}
	menus, err := store.Menus(ctx, "/faq", "main") // in a handler, r.URL.RequestURI()
	if err != nil {
		return err
	}
	return menu.Execute(os.Stdout, menus["main"])
}
