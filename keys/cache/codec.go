package cache

import (
	"encoding/json"
	"fmt"

	"github.com/redkit/redkit"
)

func encode[T any](value T) (string, error) {
	switch v := any(&value).(type) {
	case *string:
		return *v, nil
	case *[]byte:
		return string(*v), nil
	}
	body, err := json.Marshal(&value)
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
		err = json.Unmarshal([]byte(body), v)
	}
	return value, err
}
