package chatwall

import (
	"context"
	"crypto/rand"
	"iter"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/redkit/redkit/internal/cursor"
	"github.com/redkit/redkit/internal/script"
	"github.com/redkit/redkit/keys"
)

const (
	defaultViewerTTL = 45 * time.Second
	maxProfile       = 4 << 10
)

var (
	join         = script.Write("chatwall: Join", lua("join"), (*script.Reply).None)
	heartbeat    = script.Write("chatwall: Heartbeat", lua("heartbeat"), (*script.Reply).None)
	leave        = script.Write("chatwall: Leave", lua("leave"), (*script.Reply).None)
	countViewers = script.Read("chatwall: CountViewers", lua("countviewers"), (*script.Reply).Int)
	listViewers  = script.Read("chatwall: Viewers", lua("viewers"), readRoster)
)

var viewerLayouts = []keys.Layout{
	{Template: "tabs:<wall>:<user>", Type: keys.SortedSet, Expires: true, Description: "A viewer's sessions on a wall, by deadline."},
	{Template: "viewers:<wall>", Type: keys.SortedSet, Expires: true, Description: "A wall's viewers, by their last deadline."},
	{Template: "profiles:<wall>", Type: keys.Hash, Expires: true, Description: "The profile of each viewer of a wall."},
	{Template: "visits:<user>", Type: keys.SortedSet, Expires: true, Description: "The walls that a user views, by deadline."},
	{Template: "viewers", Type: keys.SortedSet, Expires: true, Description: "The viewers of all walls, by their last deadline."},
	{Template: "visits", Type: keys.SortedSet, Expires: true, Description: "Each `<wall> <user>`, by deadline."},
	{Template: "comings", Type: keys.List, Expires: true,
		Description: "The latest joins and leaves, each `<number>.<time> <j or l> <wall> <user>`."},
}

// A Viewer is a user who has a wall open.
type Viewer struct {
	User string

	// Profile is what others may see, such as a name, in up to 4 KiB.
	Profile map[string]string
}

func readViewer(r *script.Reply) Viewer {
	user, err := url.PathUnescape(r.Text())
	if err != nil {
		r.Fail(err)
	}
	return Viewer{user, r.Pairs()}
}

// A Session is one tab or connection of a viewer. It is opaque, and whoever has
// it can keep it alive or end it.
type Session string

func (id Session) args() (user, token script.Arg) {
	random, escaped, _ := strings.Cut(string(id), ".")
	name, err := url.PathUnescape(escaped)
	if err != nil || random == "" || name == "" {
		return script.Invalid("session is not one that Join returned"), token
	}
	return keyPart("session", name), script.Text("session", random, script.MaxName)
}

// Join starts a session of a viewer on a wall, and sets their profile there. It
// lasts for Options.ViewerTTL after the last [Store.Heartbeat]. A user is one
// viewer for as long as any of their sessions lasts.
func (s *Store) Join(ctx context.Context, wall string, v Viewer) (Session, error) {
	user, token := keyPart("User", v.User), rand.Text()
	_, err := join.Do(ctx, s.slot, keyPart("wall", wall), user, script.Raw(token), script.Pairs("Profile", v.Profile, maxProfile))
	if err != nil {
		return "", err
	}
	return Session(token + "." + user.Value()), nil
}

// Heartbeat keeps a session alive. Call it about three times in each
// Options.ViewerTTL. For one that has ended it returns redkit.ErrNotFound: join again.
func (s *Store) Heartbeat(ctx context.Context, wall string, id Session) error {
	user, token := id.args()
	_, err := heartbeat.Do(ctx, s.slot, keyPart("wall", wall), user, token)
	return err
}

// Leave ends a session, unless it has ended already.
func (s *Store) Leave(ctx context.Context, wall string, id Session) error {
	user, token := id.args()
	_, err := leave.Do(ctx, s.slot, keyPart("wall", wall), user, token)
	return err
}

// CountViewers returns how many users view a wall.
func (s *Store) CountViewers(ctx context.Context, wall string) (int, error) {
	return countViewers.Do(ctx, s.slot, s.key("viewers:", keyPart("wall", wall)))
}

// CountAllViewers returns how many users view any wall.
func (s *Store) CountAllViewers(ctx context.Context) (int, error) {
	return countViewers.Do(ctx, s.slot, s.key("viewers", script.Raw("")))
}

// Viewers yields each viewer of a wall once, in no set order. One who comes or
// goes meanwhile may be left out.
func (s *Store) Viewers(ctx context.Context, wall string) iter.Seq2[Viewer, error] {
	on := keyPart("wall", wall)
	return s.viewers(ctx, s.key("viewers:", on), on)
}

// AllViewers is Viewers for all walls together. A user who views several has the
// profile from the one that heard from them last.
func (s *Store) AllViewers(ctx context.Context) iter.Seq2[Viewer, error] {
	return s.viewers(ctx, s.key("viewers", script.Raw("")), script.Raw(""))
}

type roster struct {
	next    string // "" after the last page
	viewers []Viewer
}

func readRoster(r *script.Reply) roster { return roster{r.Cursor(), script.All(readViewer)(r)} }

func (s *Store) viewers(ctx context.Context, key, wall script.Arg) iter.Seq2[Viewer, error] {
	return func(yield func(Viewer, error) bool) {
		seen := map[string]bool{} // ZSCAN can repeat a member
		cursor.All(func(at string) ([]Viewer, string, error) {
			page, err := listViewers.Do(ctx, s.slot, key, wall, script.Cursor(at))
			return slices.DeleteFunc(page.viewers, func(v Viewer) bool {
				again := seen[v.User]
				seen[v.User] = true
				return again
			}), page.next, err
		})(yield)
	}
}
