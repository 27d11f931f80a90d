package main

import (
	"context"
	"crypto/rand"
	"errors"
	"net/http"
	"strconv"

	"github.com/redkit/redkit"
	"github.com/redkit/redkit/leaderboard"
)

func (s *site) setUpVotes() (err error) {
	s.votes, err = leaderboard.New(s.rdb, "tips", &leaderboard.Options{Namespace: namespace})
	return err
}

// voter names the visitor by a cookie. A site with accounts uses the user's id.
func voter(w http.ResponseWriter, r *http.Request) string {
	id := cookie(r, "voter")
	if id == "" {
		id = rand.Text()
		setCookie(w, "voter", id)
	}
	return fingerprint(id)
}

// vote casts or withdraws the visitor's one vote on a tip, and redirects. If it
// returns false it has sent nothing, and the form says why.
func (s *site) vote(w http.ResponseWriter, r *http.Request, id string, f *form) bool {
	v, err := strconv.Atoi(f.Values["vote"])
	if err != nil || v < 0 || v > 1 {
		f.refuse(http.StatusUnprocessableEntity, "Please use the button to vote.")
	}
	if !admit(w, r, s.limits.votes, f) {
		return false
	}
	result, err := s.votes.Vote(r.Context(), id, voter(w, r), v)
	if f.failed(r, err); !f.ok() {
		return false
	}
	outcome := "counted"
	if v == 0 {
		outcome = "withdrawn"
	} else if result.Previous == v {
		outcome = "repeated"
	}
	http.Redirect(w, r, tipPath(id)+"?vote="+outcome+"#vote", http.StatusSeeOther)
	return true
}

// A ballot is the voting box under a tip.
type ballot struct {
	Votes   int
	Outcome string // of the vote just cast
	Form    *form
}

func (s *site) ballot(w http.ResponseWriter, r *http.Request, id string, f *form) (ballot, error) {
	voter(w, r) // named before the first click, so that a double click is one vote
	entry, err := s.votes.Get(r.Context(), id)
	if errors.Is(err, redkit.ErrNotFound) {
		err = nil // no votes yet
	}
	return ballot{int(entry.Score), r.URL.Query().Get("vote"), f}, err
}

type popularTip struct {
	Title, Path string
	Rank, Votes int
}

// popular returns the tips with the most votes.
func (s *site) popular(ctx context.Context) ([]popularTip, error) {
	top, err := s.votes.Top(ctx, 5)
	if err != nil {
		return nil, err
	}
	var list []popularTip
	for _, entry := range top {
		t, found, err := s.findTip(ctx, entry.Member)
		if err != nil {
			return nil, err
		}
		if found && entry.Score > 0 {
			list = append(list, popularTip{t.Title, tipPath(t.ID), entry.Rank, int(entry.Score)})
		}
	}
	return list, nil
}
