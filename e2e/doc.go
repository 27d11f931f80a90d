// Package e2e tests redkit with real processes, on a Redis that it starts.
package e2e
