package keys

import "strings"

// Slot returns the Redis Cluster slot of key, from 0 to 16383. Only the text
// between the first { and the next } counts, if there is any.
func Slot(key string) int {
	_, rest, _ := strings.Cut(key, "{")
	if tag, _, closed := strings.Cut(rest, "}"); closed && tag != "" {
		key = tag
	}
	var crc uint16 // CRC-16/XMODEM
	for _, c := range []byte(key) {
		crc ^= uint16(c) << 8
		for range 8 {
			crc = crc<<1 ^ (crc>>15)*0x1021
		}
	}
	return int(crc % 16384)
}
