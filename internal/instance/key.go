package instance

import (
	"crypto/sha256"
	"encoding/base64"
	"strings"

	"github.com/redkit/redkit/internal/script"
	"github.com/redkit/redkit/keys"
)

const (
	maxReadable = 128
	hashMark    = "sha256="
)

// AnyKey makes a key of any length part of a Redis key. A long one is hashed,
// and so is one that could pass for a hash.
func AnyKey(key string) script.Arg {
	if key == "" {
		return script.Invalid("key is empty")
	}
	if len(key) > maxReadable || strings.HasPrefix(key, hashMark) {
		return script.Raw(Hashed(key))
	}
	return script.Raw(keys.Escape(key))
}

// Hashed makes key part of a Redis key that does not show it.
func Hashed(key string) string {
	sum := sha256.Sum256([]byte(key))
	return hashMark + base64.RawURLEncoding.EncodeToString(sum[:])
}
