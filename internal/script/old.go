package script

import (
	_ "embed"
	"io/fs"
	"slices"
	"strings"
)

//go:embed old/prelude.lua
var prelude string

// Idempotency is a fragment of the old form.
//
//go:embed old/idempotency.lua
var Idempotency string

// IDs is a fragment of the old form.
//
//go:embed old/ids.lua
var IDs string

// Settings is a fragment of the old form.
//
//go:embed old/settings.lua
var Settings string

// Files joins scripts of the old form.
func Files(fsys fs.FS, common ...string) func(names ...string) string {
	return func(names ...string) string {
		var source strings.Builder
		for _, name := range slices.Concat(common, names) {
			text, err := fs.ReadFile(fsys, "lua/"+name+".lua")
			if err != nil {
				panic(err)
			}
			source.Write(text)
		}
		return source.String()
	}
}
