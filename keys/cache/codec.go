package cache

import (
	"fmt"

	"github.com/redkit/redkit"
	"github.com/redkit/redkit/internal/codec"
)

func encode[T any](value T) (string, error) {
	switch v := any(&value).(type) {
	case *string:
		return *v, nil
	case *[]byte:
		return string(*v), nil
	}
	body, err := codec.Encode(value)
	if err != nil {
		return "", fmt.Errorf("%w: value: %w", redkit.ErrInvalid, err)
	}
	return string(body), nil
}

func decode[T any](body string) (value T, err error) {
	switch v := any(&value).(type) {
	case *string:
		*v = body
	case *[]byte:
		*v = []byte(body)
	default:
		return codec.Decode[T]([]byte(body))
	}
	return value, nil
}

// hit returns the value in an entry, if it has one that was stored for a type of
// the same shape as T.
func (c *Cache[T]) hit(e entry) (value T, ok bool) {
	if e.kind != found || e.shape != c.shape && e.shape != "" {
		return value, false
	}
	value, err := decode[T](e.body)
	if e.shape == "" {
		// An entry that names no shape counts if T writes it back just as it is.
		again, _ := encode(value)
		return value, err == nil && again == e.body
	}
	if err != nil {
		c.opts.OnError(fmt.Errorf("cache: a stored value is not a %T: %w", value, err))
	}
	return value, err == nil
}
