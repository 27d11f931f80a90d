// Package dashboard is a web page for the person on call: it shows what queues are
// doing, and retries, deletes, cancels, pauses and resumes their work.
//
// [New] returns an http.Handler. It ignores the request's path and links by query
// string alone, so it works under any prefix, with or without http.StripPrefix.
//
// # Guarantees
//
// Nothing is shown or done unless the authorisation function agrees. Only a POST
// changes anything, and http.CrossOriginProtection refuses those from other sites.
// Payloads, names and errors are shown as text, under a Content-Security-Policy
// that allows only the page's own style and script. Nothing comes from another host.
//
// # Cost
//
// The dashboard stores nothing, and uses package queue's public calls. An open page
// reads its data again every five seconds while it is visible. A list reads 25 jobs,
// and the overview and a queue's page call Queue.OldestReady, which looks at each
// tenant.
package dashboard
