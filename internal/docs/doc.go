// Package docs holds the tests that keep the generated parts of docs/ current.
// To rewrite them, run go test ./internal/docs -update.
package docs
