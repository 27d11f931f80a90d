package main

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"unicode/utf8"
)

// A form is what a visitor typed and what is wrong with it, so that a refused
// form can be shown again with nothing lost.
type form struct {
	Values  map[string]string
	Errors  map[string]string // by field
	Problem string            // with the form as a whole
	status  int
}

// newForm returns an empty form, with the visitor's last nickname.
func newForm(r *http.Request) *form {
	return &form{
		Values: map[string]string{"name": cookie(r, "name"), "token": rand.Text()},
		Errors: map[string]string{},
		status: http.StatusOK,
	}
}

// readForm returns the form that r submits.
func readForm(r *http.Request) *form {
	f := newForm(r)
	if err := r.ParseForm(); err != nil {
		f.refuse(http.StatusBadRequest, "That was too large or too garbled to read. Go back to get your text.")
	}
	for field := range r.PostForm {
		text := strings.ToValidUTF8(r.PostForm.Get(field), "\uFFFD")
		f.Values[field] = strings.TrimSpace(strings.ReplaceAll(text, "\r\n", "\n"))
	}
	return f
}

// text returns a field that must have from 1 to limit characters.
func (f *form) text(field, label string, limit int) string {
	switch n := utf8.RuneCountInString(f.Values[field]); {
	case n == 0:
		f.Errors[field] = fmt.Sprintf("Please enter a %s.", label)
	case n > limit:
		f.Errors[field] = fmt.Sprintf("A %s can have up to %d characters, and this has %d.", label, limit, n)
	}
	if f.ok() && len(f.Errors) > 0 {
		f.status = http.StatusUnprocessableEntity
	}
	return f.Values[field]
}

// line is text for a field of one line.
func (f *form) line(field, label string, limit int) string {
	f.Values[field] = strings.Join(strings.Fields(f.Values[field]), " ")
	return f.text(field, label, limit)
}

func (f *form) nickname() string { return f.line("name", "nickname", 24) }

func (f *form) ok() bool { return f.status == http.StatusOK }

func (f *form) refuse(status int, problem string) { f.status, f.Problem = status, problem }

// failed refuses the form if Redis returned an error. Every form is idempotent,
// so the advice holds even for redkit.ErrOutcomeUnknown.
func (f *form) failed(r *http.Request, err error) {
	if err != nil {
		logFailure(r, err)
		f.refuse(http.StatusServiceUnavailable, "That may not have been saved. Please send it again; it will not count twice.")
	}
}

// fingerprint returns a short id that is the same only for the same parts.
func fingerprint(parts ...string) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", parts))
	return hex.EncodeToString(sum[:8])
}

func cookie(r *http.Request, name string) string {
	c, err := r.Cookie("shed-" + name)
	if err != nil {
		return ""
	}
	value, _ := url.QueryUnescape(c.Value) // a damaged cookie is as good as none
	return value
}

func setCookie(w http.ResponseWriter, name, value string) {
	http.SetCookie(w, &http.Cookie{
		Name: "shed-" + name, Value: url.QueryEscape(value),
		Path: "/", MaxAge: 365 * 24 * 60 * 60, HttpOnly: true, SameSite: http.SameSiteLaxMode,
	})
}
