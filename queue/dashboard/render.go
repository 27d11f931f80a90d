package dashboard

import (
	"bytes"
	"crypto/sha256"
	_ "embed" // for the files in web
	"encoding/base64"
	"html/template"
	"net/http"

	"github.com/redkit/redkit/queue"
)

var (
	//go:embed web/pages.html
	pagesHTML string
	//go:embed web/style.css
	style string
	//go:embed web/refresh.js
	refresh string
)

var policy = "default-src 'none'; style-src " + hash(style) + "; script-src " + hash(refresh) +
	"; connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

func hash(source string) string {
	sum := sha256.Sum256([]byte(source))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

var templates = template.Must(template.New("").Funcs(template.FuncMap{
	"style": func() template.CSS { return template.CSS(style) }, "script": func() template.JS { return template.JS(refresh) },
	"label": label, "text": text, "payload": showPayload, "chart": newChart, "tabs": tabs,
	"number": number[int], "total": number[int64], "span": span, "relative": relative, "stamp": stamp,
}).Parse(pagesHTML))

func (p *page) render(w http.ResponseWriter, status int, name string) {
	var body bytes.Buffer
	if err := templates.ExecuteTemplate(&body, name, p); err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_, _ = body.WriteTo(w) // it fails only if the browser has gone
}

// A tab is a link to the jobs in one state.
type tab struct {
	State   string
	Count   int
	To      place
	Current bool
}

func tabs(at place, c queue.Counts) []tab {
	to := func(state queue.State, n int) tab {
		s := string(state)
		return tab{s, n, at.Only("queue", "tenant").With("state", s), at.Get("state") == s}
	}
	return []tab{to(queue.Ready, c.Ready), to(queue.Running, c.Running), to(queue.Scheduled, c.Scheduled), to(queue.Dead, c.Dead)}
}
