package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"math"
	"net/http"
	"strconv"
	"time"

	"github.com/redkit/redkit/leaderboard"
)

func (s *site) setUpVotes() error {
	var errs [3]error
	s.votes, errs[0] = leaderboard.New(s.rdb, "tips", &leaderboard.Options{Namespace: namespace})
	s.stars, errs[1] = leaderboard.NewRatings(s.rdb, "tips", &leaderboard.RatingsOptions{Namespace: namespace})
	s.reads, errs[2] = leaderboard.NewTrending(s.rdb, "tips", 6*time.Hour, &leaderboard.TrendingOptions{Namespace: namespace})
	return errors.Join(errs[:]...)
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

// rate is vote for the visitor's one rating of a tip.
func (s *site) rate(w http.ResponseWriter, r *http.Request, id string, f *form) bool {
	stars, err := strconv.Atoi(f.Values["stars"])
	if err != nil || stars < 1 || stars > 5 {
		f.refuse(http.StatusUnprocessableEntity, "Please choose from one to five stars.")
	}
	if !admit(w, r, s.limits.votes, f) {
		return false
	}
	if f.failed(r, s.stars.Rate(r.Context(), id, voter(w, r), float64(stars))); !f.ok() {
		return false
	}
	http.Redirect(w, r, tipPath(id)+"#vote", http.StatusSeeOther)
	return true
}

// A ballot is the voting box under a tip.
type ballot struct {
	Votes   int
	Voted   bool
	Outcome string // of the vote just cast
	Rating  leaderboard.Summary
	Stars   int // the visitor's own
	Form    *form
}

// ballot also counts the visit, for the trending list.
func (s *site) ballot(w http.ResponseWriter, r *http.Request, id string, f *form) (ballot, error) {
	ctx, ids := r.Context(), []string{id}
	me := voter(w, r) // named before the first click, so that a double click is one vote
	entries, errVotes := s.votes.GetMany(ctx, ids)
	own, errOwn := s.votes.VotesBy(ctx, me, ids)
	rating, errRating := s.stars.Get(ctx, id)
	stars, errStars := s.stars.RatingsBy(ctx, me, ids)
	_, errRead := s.reads.Add(ctx, id, 1)
	if err := errors.Join(errVotes, errOwn, errRating, errStars, errRead); err != nil {
		return ballot{}, err
	}
	return ballot{int(entries[0].Score), own[id] > 0, r.URL.Query().Get("vote"), rating, int(stars[id]), f}, nil
}

// charts are the three lists of tips.
type charts struct{ Popular, Rated, Trending []chartRow }

type chartRow struct {
	Rank              int
	Title, Path, Note string
}

func (s *site) charts(ctx context.Context) (charts, error) {
	popular, errPopular := s.votes.Range(ctx, 1, math.Inf(1), 0, 5)
	rated, errRated := s.stars.Top(ctx, 3)
	trending, errTrending := s.reads.Top(ctx, 3)
	var c charts
	errs := []error{errPopular, errRated, errTrending}
	add := func(list *[]chartRow, rank int, id, note string) {
		t, found, err := s.findTip(ctx, id)
		if errs = append(errs, err); found {
			*list = append(*list, chartRow{rank, t.Title, tipPath(id), note})
		}
	}
	for _, e := range popular {
		add(&c.Popular, e.Rank, e.Member, counted(int(e.Score), "vote"))
	}
	for _, item := range rated {
		add(&c.Rated, item.Rank, item.Item, fmt.Sprintf("%.1f ★", item.Mean))
	}
	for _, e := range trending {
		add(&c.Trending, e.Rank, e.Member, "")
	}
	return c, errors.Join(errs...)
}
