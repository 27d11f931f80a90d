package script_test

import (
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"

	"github.com/redkit/redkit/internal/script"
)

func linked(files map[string]string) string {
	fsys := fstest.MapFS{}
	for name, text := range files {
		if name != "main" {
			name = "lib/" + name
		}
		fsys["lua/"+name+".lua"] = &fstest.MapFile{Data: []byte(text)}
	}
	return script.Lua(fsys)("main")
}

func TestAScriptGetsOnlyTheDeclarationsThatItUses(t *testing.T) {
	assert.Equal(t, `local base, step = 1, 2
local function double(n)
  return n * step
end
local function name(t)
  return 'unused' .. t.unused .. double(base)
end
return name({})
`, linked(map[string]string{
		"numbers": "-- Numbers.\nlocal base, step = 1, 2\nlocal unused = 3\nlocal function double(n)\n  return n * step\nend\nreturn {base, unused, double}\n",
		"names": "local base, unused, double = import 'numbers'\nlocal function name(t)\n  -- Not unused.\n  return 'unused' .. t.unused .. double(base)\nend\n" +
			"local function other()\n  return unused\nend\nreturn {name, other}\n",
		"main": "local name = import 'names'\r\nreturn name({})\r\n",
	}))
}

func TestFaultsInModulesPanicAtOnce(t *testing.T) {
	assert.PanicsWithValue(t, "the Lua module a does not export y", func() {
		linked(map[string]string{"a": "local x, y = 1, 2\nreturn {x}\n", "main": "local y = import 'a'\nreturn y\n"})
	})
	assert.PanicsWithValue(t, "two Lua modules of one script declare own", func() {
		linked(map[string]string{
			"a":    "local own = 1\nlocal x = own\nreturn {x}\n",
			"b":    "local own = 2\nlocal y = own\nreturn {y}\n",
			"main": "local x = import 'a'\nlocal y = import 'b'\nreturn x + y\n",
		})
	})
}

func TestAnImportInsideAFunctionIsDeclaredThere(t *testing.T) {
	assert.Equal(t, "local x = 1\nif x then\nlocal y = x\n  return y\nend\n", linked(map[string]string{
		"a":    "local x = 1\nlocal y = x\nreturn {x, y}\n",
		"main": "local x = import 'a'\nif x then\n  local y = import 'a'\n  return y\nend\n",
	}))
}
