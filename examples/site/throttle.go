package main

import (
	"errors"
	"fmt"
	"math"
	"net/http"
	"strconv"
	"time"

	"github.com/redkit/redkit/throttle"
)

// limits has a limiter for each form.
type limits struct{ posts, tips, votes *throttle.Limiter }

func (s *site) setUpLimits() error {
	o := &throttle.Options{Namespace: namespace}
	var errs [3]error
	s.limits.posts, errs[0] = throttle.New(s.rdb, "posts", throttle.TokenBucket(1, 10*time.Second, 5), o)
	s.limits.tips, errs[1] = throttle.New(s.rdb, "tips", throttle.SlidingWindow(3, 10*time.Minute), o)
	s.limits.votes, errs[2] = throttle.New(s.rdb, "votes", throttle.FixedWindow(20, time.Minute), o)
	return errors.Join(errs[:]...)
}

// admit reports whether the form may be acted on, and if not, says why in the
// form. Only a valid form is charged, so a typo costs nothing.
func admit(w http.ResponseWriter, r *http.Request, limiter *throttle.Limiter, f *form) bool {
	if !f.ok() {
		return false
	}
	// Behind a proxy, pass its network to ClientIP.
	result, err := limiter.Allow(r.Context(), throttle.ClientIP(r))
	f.failed(r, err)
	if err == nil && !result.Allowed {
		seconds := int(math.Ceil(result.RetryAfter.Seconds()))
		w.Header().Set("Retry-After", strconv.Itoa(seconds))
		f.refuse(http.StatusTooManyRequests, "That is a lot at once. Please send this again in "+inWords(seconds)+".")
	}
	return f.ok()
}

func inWords(seconds int) string {
	switch {
	case seconds <= 1:
		return "a second"
	case seconds <= 90:
		return fmt.Sprintf("%d seconds", seconds)
	default:
		return fmt.Sprintf("%d minutes", (seconds+59)/60)
	}
}
