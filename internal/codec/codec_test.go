package codec_test

import (
	"encoding/json"
	"errors"
	"math"
	"math/big"
	"math/rand/v2"
	"net/netip"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/redkit/redkit/internal/codec"
)

func roundTrip[T any](t *testing.T, value T) T {
	t.Helper()
	text, err := codec.Encode(value)
	require.NoError(t, err)
	back, err := codec.Decode[T](text)
	require.NoError(t, err)
	return back
}

func comesBackEqual[T any](t *testing.T, value T) {
	t.Helper()
	assert.Equal(t, value, roundTrip(t, value))
}

func refusal[T any](value T) error {
	_, err := codec.Encode(value)
	return err
}

type extras struct{ Extra any }

type order struct {
	extras
	ID     int64
	Exact  json.Number
	Parts  []any
	ByName map[string]extras
	Next   *order
	At     time.Time
}

func TestNumbersInInterfacesComeBackEqual(t *testing.T) {
	numbers := []any{
		int64(9007199254740993), int64(-9007199254740993), int64(math.MaxInt64), int64(math.MinInt64), int64(1e18),
		uint64(math.MaxUint64), 7.0, -0.25, float64(1 << 53), float64(1 << 60), -1e17, 1e19, 1e20, 1e300, 0.12345678901234567,
		json.Number("123456789012345678901234567890"), "9007199254740993", nil,
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		numbers = append(numbers, random.Int64()|1<<54, math.Ldexp(random.Float64(), random.IntN(80)))
	}
	for _, n := range numbers {
		comesBackEqual(t, n)
		comesBackEqual(t, map[string]any{"id": n, "small": 1.0, "deep": []any{map[string]any{"id": n}}})
		comesBackEqual(t, order{
			extras: extras{n}, ID: 1<<62 + 1, Exact: "9007199254740993", Parts: []any{n},
			ByName: map[string]extras{"a": {n}}, Next: &order{extras: extras{n}, Exact: "1"},
		})
	}
	assert.Equal(t, []any{7.0, float64(1 << 53)}, roundTrip(t, []any{7, 1 << 53}), "small numbers are floats")
	assert.Error(t, refusal(order{extras: extras{1e18}, ID: 1e18, Exact: "1"}), "the float cannot be told from the integer")
}

func TestTextThatIsNotUTF8IsRefused(t *testing.T) {
	const bad = "caf\xe9.csv"
	type name string
	for i, err := range []error{
		refusal(bad), refusal(name(bad)), refusal([]string{"ok", bad}), refusal(map[string]int{bad: 1}),
		refusal(extras{bad}), refusal(&struct{ File *string }{new(bad)}), refusal([]string{"\ufffd", `\ufffd`, bad}),
	} {
		assert.ErrorContains(t, err, "UTF-8", i)
	}
	comesBackEqual(t, []string{"café \ufffd", `\ufffd`, "\x00<\u2028>"})
	comesBackEqual(t, json.RawMessage(`"\ufffd"`))
	comesBackEqual(t, struct{ File []byte }{[]byte(bad)})
}

func TestWhatJSONWouldDropIsRefused(t *testing.T) {
	type id struct{ n int }
	for i, err := range []error{
		refusal(id{7}), refusal(struct{ ID id }{id{7}}), refusal([]any{id{7}}), refusal(struct{ Err error }{errors.New("x")}),
		refusal(math.NaN()), refusal(func() {}),
	} {
		assert.Error(t, err, i)
	}
	comesBackEqual(t, struct{ Err error }{})
	comesBackEqual(t, struct{}{})
	comesBackEqual(t, struct {
		At   time.Time
		Addr netip.Addr
		Big  *big.Int
	}{time.Unix(5, 0).UTC(), netip.MustParseAddr("::1"), big.NewInt(7)})
}

func TestShapeFollowsTheFieldsAndNotTheTypesName(t *testing.T) {
	type price struct{ Price int }
	type renamed struct {
		Price int
		_     bool
	}
	type tree struct{ Children []*tree }
	assert.Equal(t, codec.Shape[price](), codec.Shape[renamed]())
	shapes := map[string]bool{}
	for i, shape := range []string{
		codec.Shape[price](), codec.Shape[struct{ Cents int }](), codec.Shape[struct{ Price float64 }](),
		codec.Shape[struct{ Price, Tax int }](), codec.Shape[[]price](), codec.Shape[[]struct{ Cents int }](),
		codec.Shape[map[string]price](), codec.Shape[struct{ price }](), codec.Shape[tree](), codec.Shape[string](),
		codec.Shape[time.Time](), codec.Shape[netip.Addr](), codec.Shape[struct {
			Price int `json:"cents"`
		}](),
	} {
		assert.False(t, shapes[shape], i)
		shapes[shape] = true
	}
}

type money struct{ cents int }

func (m money) MarshalJSON() ([]byte, error) { return json.Marshal(map[string]int{"cents": m.cents}) }

type level int

func (level) MarshalText() ([]byte, error) { return []byte("high"), nil }

type tagged struct{ Name string }

func (g tagged) MarshalJSON() ([]byte, error) {
	return json.Marshal(map[string]string{"Name": g.Name, "type": "tagged"})
}

func TestAFormatThatGoesOneWayIsRefusedUnlessNothingIsLost(t *testing.T) {
	for i, err := range []error{
		refusal(money{5}), refusal([]*money{{5}}), refusal(struct{ Level level }{1}),
		refusal(map[string]big.Int{"b": *big.NewInt(7)}), refusal(map[string]any{"b": *big.NewInt(7)}),
	} {
		assert.Error(t, err, i)
	}
	comesBackEqual(t, tagged{"a"})
	comesBackEqual(t, []big.Int{*big.NewInt(7)})
	assert.Equal(t, []any{map[string]any{"cents": 5.0}, "high", 7.0}, roundTrip(t, []any{money{5}, level(1), big.NewInt(7)}))
}

func TestFieldsThatOthersHideAreRefused(t *testing.T) {
	type User struct{ ID int }
	type Team struct{ ID int }
	type stamped struct {
		time.Time
		Name string
	}
	type both struct {
		User
		*Team
	}
	type shadowed struct {
		User
		ID int
	}
	at := time.Unix(5, 0).UTC()
	assert.ErrorContains(t, refusal(stamped{at, "a"}), "Name is left out")
	assert.ErrorContains(t, refusal([]both{{User{1}, &Team{2}}}), "ID is left out")
	assert.ErrorContains(t, refusal(shadowed{User{1}, 2}), "ID is left out")
	comesBackEqual(t, stamped{Time: at})
	comesBackEqual(t, both{})
	comesBackEqual(t, shadowed{ID: 2})
}
