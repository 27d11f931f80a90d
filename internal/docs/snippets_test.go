package docs_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const module = "github.com/redkit/redkit"

var (
	goBlock  = regexp.MustCompile("(?ms)^```go\n(.*?)^```")
	declared = regexp.MustCompile(`(?m)^(\w+(?:, \w+)*) :=`)
	comment  = regexp.MustCompile(`(?m)// .*$`)
	code     = regexp.MustCompile("(?s)```.*?```|`[^`]*`")
	link     = regexp.MustCompile(`\]\(([^):#]+)(?:#[^)]*)?\)`)

	importable = append(strings.Fields("context database/sql errors fmt hash/crc32 net/http net/netip os strconv time"),
		module, module+"/chatwall", module+"/keys", module+"/keys/cache", module+"/leaderboard", module+"/queue",
		module+"/queue/dashboard", module+"/queue/queueotel", module+"/routing", module+"/routing/nav",
		module+"/routing/shorturl", module+"/throttle", module+"/topstory", module+"/examples/recipes/fromsql")
)

// pages returns the text of each Markdown file, by its path.
func pages(t *testing.T) map[string]string {
	t.Helper()
	texts := map[string]string{}
	for _, pattern := range []string{"../../*.md", "../../docs/*.md"} {
		names, err := filepath.Glob(pattern)
		require.NoError(t, err)
		for _, name := range names {
			text, err := os.ReadFile(name)
			require.NoError(t, err)
			texts[name] = strings.ReplaceAll(string(text), "\r\n", "\n")
		}
	}
	require.NotEmpty(t, texts)
	return texts
}

// asFile makes statements the body of a function. In the README they must use
// what they declare, so that they can be pasted as they are.
func asFile(page string, line int, statements string) string {
	var file strings.Builder
	file.WriteString("package snippets\n")
	for _, name := range importable {
		if regexp.MustCompile(`\b` + path.Base(name) + `\.[A-Z]`).MatchString(comment.ReplaceAllString(statements, "")) {
			fmt.Fprintf(&file, "import %q\n", name)
		}
	}
	fmt.Fprintf(&file, "func _() error {{\n//line %s:%d\n%s", filepath.Base(page), line, statements)
	if filepath.Base(page) != "README.md" {
		for _, names := range declared.FindAllStringSubmatch(statements, -1) {
			for name := range strings.SplitSeq(names[1], ", ") {
				file.WriteString(strings.Replace("_ = "+name+"\n", "_ = _\n", "", 1))
			}
		}
	}
	return file.String() + "}\nreturn nil\n}\n"
}

func TestSnippetsCompileAndTheirTestsPass(t *testing.T) {
	here, err := os.Getwd()
	require.NoError(t, err)
	scratch, overlay := t.TempDir(), map[string]string{}
	add := func(dir, suffix, source string) {
		name := fmt.Sprint("s", len(overlay), suffix)
		require.NoError(t, os.WriteFile(filepath.Join(scratch, name), []byte(source), 0o600))
		overlay[filepath.Join(here, dir, name)] = filepath.Join(scratch, name)
	}
	overlay[filepath.Join(here, "snippets", "given.go")] = filepath.Join(here, "testdata", "given.go")
	var tests []string
	for page, text := range pages(t) {
		for _, at := range goBlock.FindAllStringSubmatchIndex(text, -1) {
			if source := text[at[2]:at[3]]; strings.HasPrefix(source, "package ") {
				tests = append(tests, fmt.Sprint("whole", len(tests)))
				add(tests[len(tests)-1], "_test.go", source)
			} else {
				add("snippets", ".go", asFile(page, 1+strings.Count(text[:at[2]], "\n"), source))
			}
		}
	}
	require.NotEmpty(t, tests)
	plan, err := json.Marshal(struct{ Replace map[string]string }{overlay})
	require.NoError(t, err)
	planFile := filepath.Join(scratch, "overlay.json")
	require.NoError(t, os.WriteFile(planFile, plan, 0o600))

	run := func(command ...string) {
		output, err := exec.CommandContext(t.Context(), command[0], command[1:]...).CombinedOutput()
		require.NoError(t, err, "%s", output)
	}
	run("go", "build", "-overlay", planFile, "-gcflags=-e", "./snippets")
	for _, dir := range tests {
		binary := filepath.Join(scratch, dir+".exe")
		run("go", "test", "-overlay", planFile, "-vet=off", "-c", "-o", binary, "./"+dir)
		run(binary)
	}
}

func TestLinksLeadToFiles(t *testing.T) {
	for page, text := range pages(t) {
		for _, target := range link.FindAllStringSubmatch(code.ReplaceAllString(text, ""), -1) {
			_, err := os.Stat(filepath.Join(filepath.Dir(page), target[1]))
			assert.NoError(t, err, page)
		}
	}
}
