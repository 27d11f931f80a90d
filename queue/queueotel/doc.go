// Package queueotel reports a queue's work to OpenTelemetry.
//
// A [Telemetry] has three parts. [Telemetry.OnEnqueue] makes a send span for each
// job and stores the trace context in its metadata. [Telemetry.Worker] continues
// that trace in a process span around the handler. [Telemetry.Observe] reports
// the queue's depth.
//
// Names follow version 1.45.0 of the messaging conventions. What those do not
// cover is named under redkit.queue. The tenant is on spans, and by default on no
// metric. The package uses only OpenTelemetry's API: the program brings the SDK.
package queueotel
