package chatwall

import (
	"context"
	"errors"
	"net/http"
	"reflect"
	"time"

	"github.com/redkit/redkit"
)

// errStreamOver means that the client has gone, or that its access has changed.
var errStreamOver = errors.New("the stream is over")

// An sseStream is one authorised request. Only the request's goroutine uses it,
// so nothing is sent while authorize is being asked again.
type sseStream struct {
	*sseHandler
	request *http.Request
	access  Access
	out     sseWriter
	session Session
}

func (s *sseStream) run() error {
	if err := s.out.keepAlive(); err != nil {
		return err
	}
	keepAlive, recheck, beat := time.NewTicker(s.opts.KeepAlive), time.NewTicker(s.opts.Recheck), time.NewTicker(s.store.viewerTTL/3)
	defer keepAlive.Stop()
	defer recheck.Stop()
	defer beat.Stop()

	ctx, cancel := context.WithCancel(s.request.Context())
	defer cancel()
	messages, failed := make(chan sseMessage), make(chan error, 1)
	source := sseSource{store: s.store, wall: s.access.Wall, opts: s.opts, messages: messages}
	from, joined := Position(s.request.Header.Get("Last-Event-ID")), s.session != ""
	go func() { failed <- source.run(ctx, from, joined) }()

	var err error
	for err == nil {
		select {
		case m := <-messages:
			err = s.out.write(m)
		case <-keepAlive.C:
			err = s.out.keepAlive()
		case <-recheck.C:
			err = s.recheck()
		case <-beat.C:
			err = s.attend()
		case err = <-failed:
		case <-ctx.Done():
			err = ctx.Err()
		}
	}
	return err
}

func (s *sseStream) recheck() error {
	access, err := s.ask(s.request)
	if err == nil && !reflect.DeepEqual(access, s.access) {
		return errStreamOver
	}
	return err
}

// sessionContext outlasts the request, so that a client that goes away leaves no
// session behind, and ends in time for the next heartbeat.
func (s *sseStream) sessionContext() (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(s.request.Context()), min(max(s.store.viewerTTL/3, time.Second), readTimeout))
}

// attend keeps the viewer on the wall. It fails only for an invalid viewer: the
// next call makes up for any other fault, and the posts go on meanwhile.
func (s *sseStream) attend() error {
	if s.access.Viewer == nil {
		return nil
	}
	ctx, cancel := s.sessionContext()
	defer cancel()
	err := redkit.ErrNotFound
	if s.session != "" {
		err = s.store.Heartbeat(ctx, s.access.Wall, s.session)
	}
	if errors.Is(err, redkit.ErrNotFound) {
		s.session, err = s.store.Join(ctx, s.access.Wall, *s.access.Viewer)
	}
	if errors.Is(err, redkit.ErrInvalid) {
		return err
	}
	s.report(s.request, err)
	return nil
}

func (s *sseStream) leave() {
	if s.session != "" {
		ctx, cancel := s.sessionContext()
		defer cancel()
		_ = s.store.Leave(ctx, s.access.Wall, s.session) // or else the session expires
	}
}

// An sseSource turns a wall into messages, no faster than they are taken.
type sseSource struct {
	store    *Store
	wall     string
	opts     HandlerOptions
	messages chan<- sseMessage
}

// run returns only with an error.
func (s sseSource) run(ctx context.Context, from Position, joined bool) (err error) {
	if !positionForm.MatchString(string(from)) {
		from, err = s.reset(ctx)
	}
	// In a store without viewers a watch starts with no ViewersReset, and a
	// client that resumes may still hold a list.
	if err == nil && !joined {
		err = s.viewers(ctx)
	}
	for err == nil {
		if err = s.follow(ctx, from); err == nil {
			from, err = s.reset(ctx)
		}
	}
	return err
}

// follow sends the events after from, until a Reset.
func (s sseSource) follow(ctx context.Context, from Position) error {
	for e, err := range s.store.Watch(ctx, s.wall, from) {
		switch {
		case err != nil:
		case e.Kind == Reset:
			return nil
		case e.Kind == ViewersReset:
			err = s.viewers(ctx)
		case e.Kind == Joined || e.Kind == Left:
			err = s.send(ctx, e.Kind, "", viewerJSON(e.Viewer))
		case e.Gone:
			err = s.send(ctx, "", e.Position, nil)
		default:
			err = s.send(ctx, e.Kind, e.Position, newPostJSON(e.Post))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s sseSource) reset(ctx context.Context) (Position, error) {
	read, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	posts, at, err := s.store.Recent(read, s.wall, s.opts.Posts)
	if err != nil {
		return "", err
	}
	list := postsJSON{make([]postJSON, len(posts))}
	for i, p := range posts {
		list.Posts[i] = newPostJSON(p)
	}
	return at, s.send(ctx, Reset, at, list)
}

func (s sseSource) viewers(ctx context.Context) error {
	read, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	list := viewersJSON{Viewers: []viewerJSON{}}
	for v, err := range s.store.Viewers(read, s.wall) {
		if err != nil {
			return err
		}
		if list.More = len(list.Viewers) == s.opts.Viewers; list.More {
			break
		}
		list.Viewers = append(list.Viewers, viewerJSON(v))
	}
	return s.send(ctx, ViewersReset, "", list)
}

func (s sseSource) send(ctx context.Context, kind EventKind, id Position, data any) error {
	m, err := newSSEMessage(kind, id, data)
	if err != nil {
		return err
	}
	select {
	case s.messages <- m:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
