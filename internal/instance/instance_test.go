package instance_test

import (
	"strings"
	"testing"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/redkit/redkit"
	"github.com/redkit/redkit/internal/instance"
	"github.com/redkit/redkit/internal/script"
	"github.com/redkit/redkit/internal/testenv"
	"github.com/redkit/redkit/keys"
)

var (
	// Each slot's channel is named as this layout's key would be.
	pattern = instance.Declare("demo: New", "demo", keys.Layout{Template: "wake", Type: keys.String})

	// Any I/O on this client panics.
	client = new(redis.Client)
)

func open(t *testing.T, name string, shards int) instance.Instance {
	t.Helper()
	in, err := pattern.Open(instance.Config{Client: client, Name: name, Namespace: keys.New("app"), Shards: shards})
	require.NoError(t, err)
	return in
}

func TestOpenRefusesBadConfigs(t *testing.T) {
	type uncomparable struct {
		*redis.Client
		_ []int
	}
	bad := []script.Arg{script.Invalid("bad option")}
	for _, c := range []struct {
		message string
		instance.Config
	}{
		{"client is nil", instance.Config{Name: "n"}},
		{"client is nil", instance.Config{Client: (*redis.Client)(nil), Name: "n"}},
		{"use Redis Cluster", instance.Config{Client: new(redis.Ring), Name: "n"}},
		{"pass a pointer", instance.Config{Client: uncomparable{Client: client}, Name: "n"}},
		{"name is empty", instance.Config{Client: client}},
		{"name is 201 bytes", instance.Config{Client: client, Name: strings.Repeat("n", 201)}},
		{"hash tag", instance.Config{Client: client, Name: "n", Namespace: keys.New("a").Tagged("b")}},
		{"Shards is -1", instance.Config{Client: client, Name: "n", Shards: -1}},
		{"Shards is 1025", instance.Config{Client: client, Name: "n", Shards: 1025}},
		{"bad option", instance.Config{Client: client, Name: "n", Checks: bad}},
		{"bad option", instance.Config{Client: client, Name: "n", Settings: bad}},
	} {
		_, err := pattern.Open(c.Config)
		require.ErrorIs(t, err, redkit.ErrInvalid, c.message)
		assert.Regexp(t, "^demo: New: .*"+c.message, err.Error())
	}
}

func TestEveryShardOfEveryNameHasAPrefixOfItsOwn(t *testing.T) {
	seen := map[string]bool{}
	for _, name := range append([]string{"a#1"}, testenv.OddIDs...) {
		in := open(t, name, 3)
		for _, slot := range in.Slots {
			key := slot.Channel()
			assert.Regexp(t, `^app:demo:[^{}]*\{[^{}]+\}:wake$`, key)
			assert.False(t, seen[key], key)
			seen[key] = true
			_, _, ok := in.Schema.Match(key)
			assert.True(t, ok, key)
		}
	}
}

// Stored data depends on these values.
func TestPlacementNeverChanges(t *testing.T) {
	assert.Equal(t, "app:demo:{n}:wake", open(t, "n", 0).Slot("123456789").Channel())
	// The CRC-32 of these digits is 3421780262.
	assert.Equal(t, "app:demo:n:{n#262}:wake", open(t, "n", 1000).Slot("123456789").Channel())
}

func TestAnyKeyIsShortAndDistinct(t *testing.T) {
	assert.Equal(t, "ann@example.com", instance.AnyKey("ann@example.com").Value())
	assert.ErrorIs(t, script.Check("op", instance.AnyKey("")), redkit.ErrInvalid)
	long := strings.Repeat("x", 5000)
	hashed := instance.AnyKey(long).Value()
	assert.Len(t, hashed, 50)
	assert.NotEqual(t, hashed, instance.AnyKey(long+"y").Value())
	assert.NotEqual(t, hashed, instance.AnyKey(hashed).Value())
}
