package instance

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTrustHoldsUntilItEndsOrRunsOut(t *testing.T) {
	var trust Trust
	assert.False(t, trust.Holds())
	trust.Renew()
	assert.True(t, trust.Holds())
	trust.until.Add(-int64(trustFor))
	assert.False(t, trust.Holds())
	trust.Renew()
	trust.End()
	assert.False(t, trust.Holds())
}
