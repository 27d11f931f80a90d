package main

import (
	"bytes"
	"embed"
	"html/template"
	"log/slog"
	"net/http"
	"strconv"
	"strings"

	"github.com/redkit/redkit/routing/nav"
)

//go:embed static templates
var assets embed.FS

var templates = template.Must(template.New("").Funcs(template.FuncMap{
	"paragraphs": func(text string) []string { return strings.Split(text, "\n\n") },
	"counted":    counted,
}).ParseFS(assets, "templates/*.html"))

func counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

// A frame is a page's own data, and what the layout puts around it.
type frame[View any] struct {
	View  View
	Title string
	Menus map[string][]nav.Item
}

// Titled is how a page gives the layout its title.
func (f frame[View]) Titled(title string) frame[View] {
	f.Title = title
	return f
}

// render sends the page in templates/<name>.html, whole or not at all.
func render[View any](s *site, w http.ResponseWriter, r *http.Request, status int, name string, view View) {
	var page bytes.Buffer
	if err := templates.ExecuteTemplate(&page, name+".html", frame[View]{View: view, Menus: s.menusFor(r)}); err != nil {
		slog.Error("rendering a page", "page", name, "error", err)
		http.Error(w, "This page could not be shown.", http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Cache-Control", "private, no-cache")
	w.WriteHeader(status)
	_, _ = page.WriteTo(w)
}

// A textView is a page with only a title and some paragraphs.
type textView struct{ Title, Body string }

func (s *site) notFound(w http.ResponseWriter, r *http.Request) {
	render(s, w, r, http.StatusNotFound, "text", textView{"Nothing grows here", "There is no page at this address."})
}

func (s *site) unavailable(w http.ResponseWriter, r *http.Request, err error) {
	logFailure(r, err)
	render(s, w, r, http.StatusServiceUnavailable, "text",
		textView{"The shed door is stuck", "This page could not be loaded. Please try again in a moment."})
}

func logFailure(r *http.Request, err error) {
	slog.Error("request failed", "method", r.Method, "path", r.URL.Path, "error", err)
}
