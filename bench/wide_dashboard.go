package main

import (
	"html/template"
	"net/http"

	"github.com/redkit/redkit/queue"
)

var plainPage = template.Must(template.New("").Parse(`<!doctype html><title>{{.Queue}}</title>
<h1><a href="?queue={{.Queue}}">{{.Queue}}</a></h1>
{{range .States}}<a href="?queue={{$.Queue}}&state={{.}}">{{.}} {{len $.Rows}}</a>{{end}}
<table>{{range .Rows}}<tr><td><a href="?queue={{$.Queue}}&job={{.ID}}">{{.ID}}</a>
<td><a href="?queue={{$.Queue}}&tenant={{.Tenant}}">{{.Tenant}}</a><td>{{.Text}}
<td><form method="post" action="?queue={{$.Queue}}&do=retry&job={{.ID}}"><button>Retry</button></form>{{end}}</table>`))

// renderPlainPage shows a row for each string of the last reply. A list shows no payloads.
func renderPlainPage(payloads bool) responder {
	type row struct{ ID, Tenant, Text string }
	return func(x *turn, w http.ResponseWriter, r *http.Request) error {
		rows := make([]row, len(x.reply))
		for i, record := range x.reply {
			rows[i] = row{ID: x.key, Tenant: x.group}
			if payloads {
				rows[i].Text = record
			}
		}
		return plainPage.Execute(w, struct {
			Queue  string
			States []queue.State
			Rows   []row
		}{r.URL.Query().Get("queue"), []queue.State{queue.Ready, queue.Running, queue.Scheduled, queue.Dead}, rows})
	}
}

// pages are the dashboard's.
func (b *queuePair) pages() []wideCall {
	page := func(query string) op { return b.get(b.dashboard, "/?"+query) }

	stats, job := b.plain(plainStats), b.plain(plainGetJob)
	list := func(reads ...op) op {
		return served(steps(stats, steps(reads...)), http.StatusOK, renderPlainPage(false))
	}
	health := steps(b.plainHeads(0), b.plain("HGETALL {p}:workers"))
	download := func(x *turn, w http.ResponseWriter, _ *http.Request) error {
		w.Header().Set("Content-Disposition", "attachment")
		return errOf(w.Write([]byte(x.reply[0])))
	}

	return []wideCall{
		{"Dashboard,overview", bySize | byTenant, page(""), list(health)},
		{"Dashboard,queue", bySize | byTenant, page("queue=bench"), list(health, b.plain("HGETALL {p}:periodic"), b.plainLargest(50))},
		{"Dashboard,jobs", bySize | byTenant | byBody, page("queue=bench&state=ready"), list(b.plainList(25))},
		{"Dashboard,tenant", bySize | byTenant, page("queue=bench&tenant=$tenant"),
			list(b.plain(plainTenantStats, "LRANGE {p}:ready:$tenant -25 -1", plainGetJobs))},
		{"Dashboard,job", bySize | byTenant | byBody, page("queue=bench&job=$job"), served(steps(stats, job), http.StatusOK, renderPlainPage(true))},
		{"Dashboard,confirm", bySize | byTenant, page("queue=bench&ask=delete-dead"), list()},
		{"Dashboard,download", byBody, page("queue=bench&download&job=$job"), served(job, http.StatusOK, download)},
		{"Dashboard,find", 0, b.request(b.dashboard, http.MethodGet, "/?in=bench&find=$job", http.StatusSeeOther), redirected(b.plain("HEXISTS {p}:jobs $key"))},
	}
}
