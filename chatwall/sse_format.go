package chatwall

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"
)

// ssePiece is how many bytes a client must take within each WriteTimeout.
const ssePiece = 16 << 10

type postJSON struct {
	ID      int64             `json:"id,string"` // JavaScript rounds numbers above 2^53
	Author  string            `json:"author,omitempty"`
	Body    string            `json:"body,omitempty"`
	Created time.Time         `json:"created,omitzero"`
	Edited  time.Time         `json:"edited,omitzero"`
	Version int               `json:"version,omitempty"`
	Meta    map[string]string `json:"meta,omitempty"`
}

func newPostJSON(p Post) postJSON {
	return postJSON{p.ID, p.Author, p.Body, p.Created.UTC(), p.Edited.UTC(), p.Version, p.Meta}
}

type postsJSON struct {
	Posts []postJSON `json:"posts"`
}

type viewerJSON struct {
	User    string            `json:"user"`
	Profile map[string]string `json:"profile,omitempty"`
}

type viewersJSON struct {
	Viewers []viewerJSON `json:"viewers"`
	More    bool         `json:"more"`
}

// An sseMessage is whole lines of the stream, ended by an empty one.
type sseMessage []byte

// newSSEMessage puts users' text only in JSON, which has no line breaks. With no
// kind, the message only moves the client's Last-Event-ID.
func newSSEMessage(kind EventKind, id Position, data any) (sseMessage, error) {
	var m sseMessage
	if id != "" {
		m = fmt.Appendf(m, "id: %s\n", id)
	}
	if kind != "" {
		line, err := json.Marshal(data)
		if err != nil {
			return nil, err
		}
		m = fmt.Appendf(m, "event: %s\ndata: %s\n", kind, line)
	}
	return append(m, '\n'), nil
}

// An sseWriter has a deadline only while it writes, since HTTP/2 ends even an
// idle stream at its deadline.
type sseWriter struct {
	w       http.ResponseWriter
	control *http.ResponseController
	timeout time.Duration
}

// deadline does nothing on a ResponseWriter that has none, such as a recorder.
func (w sseWriter) deadline(t time.Time) { _ = w.control.SetWriteDeadline(t) }

func (w sseWriter) allowTime() { w.deadline(time.Now().Add(w.timeout)) }

func (w sseWriter) keepAlive() error { return w.write(sseMessage(":\n\n")) }

func (w sseWriter) write(m sseMessage) error {
	defer w.deadline(time.Time{})
	for piece := range slices.Chunk(m, ssePiece) {
		w.allowTime()
		if _, err := w.w.Write(piece); err != nil {
			return errStreamOver
		}
	}
	err := w.control.Flush()
	if errors.Is(err, http.ErrNotSupported) {
		return fmt.Errorf("the ResponseWriter needs a Flush or Unwrap method: %w", err)
	}
	if err != nil {
		return errStreamOver
	}
	return nil
}
