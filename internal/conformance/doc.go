// Package conformance holds the tests that span every pattern: that stored data
// in format 1 reads back, that each stated limit holds, and that damaged keys
// give clear errors. It has no code of its own.
package conformance
