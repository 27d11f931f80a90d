package leaderboard

import (
	"context"

	"github.com/redkit/redkit/internal/script"
)

var (
	boardVote    = script.Write("leaderboard: Vote", lua("vote"), readVoteResult)
	boardBallots = newBallots("leaderboard: VotesBy", "leaderboard: AllVotes", "votes", "ZSCAN", "scores")
)

// A VoteResult is what a vote replaced, and the member's all-time score after it.
type VoteResult struct {
	Previous int // 1, -1, or 0 for none
	Score    float64
}

func readVoteResult(r *script.Reply) VoteResult {
	return VoteResult{Previous: r.Int(), Score: r.Float()}
}

// Vote sets the one vote that voter has on member: 1, -1, or 0 to withdraw it.
// The score moves by the difference, so a repeated vote changes nothing and is
// safe to retry.
//
// A vote counts in the periods in which it is cast. Changing or withdrawing it
// takes it back only from those that have not ended.
func (b *Board) Vote(ctx context.Context, member, voter string, v int) (VoteResult, error) {
	id := script.ID("member", member)
	return inPresentPeriods(ctx, b, boardVote, id, boardBallots.key(b.slot, id), script.ID("voter", voter), script.Range("v", v, -1, 1))
}

// VotesBy returns the vote that voter has on each of up to 1,000 members: 1 or
// -1. Members with none are left out.
func (b *Board) VotesBy(ctx context.Context, voter string, members []string) (map[string]int, error) {
	return castBy(ctx, &boardBallots, b.slot, voter, "member", members, func(v int64) int { return int(v) })
}
