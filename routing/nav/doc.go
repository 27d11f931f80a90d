// Package nav keeps a site's menus: named trees of links, ordered by weight.
//
// Each link names its parent. Lighter siblings come first, and equal ones stay
// in the order in which they joined the menu. A link cannot be stored under a
// missing parent or under itself, however edits race.
//
// [Store.Menus] returns several menus in one round trip, or none with
// Options.MaxStale, as trees for html/template with the trail to the current
// page marked. Every edit is one atomic round trip, and rewrites its menu, which
// holds up to 1,000 links and 256 KiB.
//
// The one key, after <namespace>:nav:{<name>}:, is
//
//	menus  for each menu, a line for each link
package nav
