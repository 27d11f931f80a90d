package dashboard

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

const (
	maxTextShown   = 64 << 10
	maxBinaryShown = 2 << 10
	maxJSONDepth   = 32
)

// label shows a name. It quotes one that could pass for another, or for nothing.
func label(name string) string {
	quoted := strconv.Quote(name)
	switch {
	case name == "":
		return "(no tenant)"
	case quoted[1:len(quoted)-1] != name, strings.TrimSpace(name) != name, name == "(no tenant)":
		return quoted
	}
	return name
}

// text shows about limit bytes of s, with escapes for whatever is invisible, is not
// UTF-8 or changes the direction of writing.
func text(limit int, s string) string {
	var out strings.Builder
	for i := 0; i < len(s); {
		if i >= limit {
			return out.String() + "…"
		}
		r, size := utf8.DecodeRuneInString(s[i:])
		char := s[i : i+size]
		if r != '\n' && r != '\t' && (!unicode.IsGraphic(r) || !utf8.ValidString(char)) {
			char = strings.Trim(strconv.Quote(char), `"`)
		}
		out.WriteString(char)
		i += size
	}
	return out.String()
}

type payload struct {
	Format, Text string
	Cut          bool
}

// readableJSON undoes the escapes that encoding/json adds for the sake of HTML.
var readableJSON = strings.NewReplacer(`\\`, `\\`, `\u003c`, "<", `\u003e`, ">", `\u0026`, "&")

func showPayload(b []byte) payload {
	if !utf8.Valid(b) || bytes.IndexByte(b, 0) >= 0 {
		return payload{"binary", hex.Dump(b[:min(len(b), maxBinaryShown)]), len(b) > maxBinaryShown}
	}
	format, s := "text", string(b[:min(len(b), maxTextShown+utf8.UTFMax)])
	var indented bytes.Buffer
	if len(b) <= maxTextShown && shallow(b) && json.Indent(&indented, b, "", "  ") == nil {
		format, s = "JSON", readableJSON.Replace(indented.String())
	}
	return payload{format, text(maxTextShown, s), len(s) > maxTextShown}
}

// shallow guards json.Indent, whose output grows with the square of the depth.
func shallow(b []byte) bool {
	tokens := json.NewDecoder(bytes.NewReader(b))
	tokens.UseNumber()
	for depth := 0; depth <= maxJSONDepth; {
		switch token, err := tokens.Token(); {
		case err != nil:
			return depth == 0
		case token == json.Delim('['), token == json.Delim('{'):
			depth++
		case token == json.Delim(']'), token == json.Delim('}'):
			depth--
		}
	}
	return false
}

func number[N int | int64](n N) string {
	s := strconv.FormatInt(int64(n), 10)
	for i := len(s) - 3; i > 0 && s[i-1] != '-'; i -= 3 {
		s = s[:i] + "," + s[i:]
	}
	return s
}

// span shows a duration in its two largest units.
func span(d time.Duration) string {
	switch s := int64(d.Abs() / time.Second); {
	case s < 60:
		return fmt.Sprintf("%ds", s)
	case s < 3600:
		return fmt.Sprintf("%dm %ds", s/60, s%60)
	case s < 86400:
		return fmt.Sprintf("%dh %dm", s/3600, s/60%60)
	default:
		return fmt.Sprintf("%dd %dh", s/86400, s/3600%24)
	}
}

func relative(now, t time.Time) string {
	if t.After(now) {
		return "in " + span(t.Sub(now))
	}
	return span(now.Sub(t)) + " ago"
}

func stamp(t time.Time) string { return t.UTC().Format("2006-01-02 15:04:05 UTC") }
