// Package queue runs background jobs, fairly between tenants.
//
// A [Kind] is a type of job. It adds jobs to a [Queue], and gives a [Worker] the
// handler for them. [Kind.Repeat] adds them on a schedule, and [Queue.Tenant]
// pauses, weights and caps one tenant.
//
// # Guarantees
//
// Every accepted job runs at least once, and ends as done, cancelled or dead.
// With no faults it runs exactly once. Within a tenant and priority, jobs start
// in order, and tenants take turns. A worker holds its jobs under a lease that
// it renews; if it dies they run again, and its late results are refused.
//
// # Storage and cost
//
// Jobs are records in one hash under <namespace>:queue:{<name>}. Each tenant has
// lists of ready ids and a sorted set of scheduled ones, and the tenants that
// have work stand in one more list. Enqueue is one round trip, shared with
// concurrent calls. A worker sends finished jobs and claims new ones in one
// call, and when idle makes about one call a second.
package queue
