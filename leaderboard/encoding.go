package leaderboard

import (
	"errors"
	"strconv"
	"strings"

	"github.com/redkit/redkit/internal/script"
)

// idList checks a list of members or items, and then joins it.
func idList(field string, ids []string, join func([]string) script.Arg) script.Arg {
	if len(ids) > script.MaxPage {
		return script.Invalid("there are %d %ss; the limit is %d", len(ids), field, script.MaxPage)
	}
	for _, id := range ids {
		if arg := script.ID(field, id); arg.Refused() {
			return arg
		}
	}
	return join(ids)
}

func packed(ids []string) script.Arg {
	args := make([]script.Arg, len(ids))
	for i, id := range ids {
		args[i] = script.Raw(id)
	}
	return script.Pack(args...)
}

// readIntegers reads a stored string of integers between spaces, of which the
// first few are required.
func readIntegers(r *script.Reply, into []int64, required int) {
	rest := r.Text()
	for i := 0; i < len(into) && (i < required || rest != ""); i++ {
		var digits string
		var err error
		digits, rest, _ = strings.Cut(rest, " ")
		if into[i], err = strconv.ParseInt(digits, 10, 64); err != nil {
			r.Fail(errors.New("corrupt record"))
		}
	}
}
