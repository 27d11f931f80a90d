package e2e_test

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/mod/module"
	"golang.org/x/mod/zip"

	"github.com/redkit/redkit/internal/testenv"
)

var release = module.Version{Path: "github.com/redkit/redkit", Version: "v0.1.0"}

// A shell runs commands in a directory, with more in the environment.
type shell struct {
	t   *testing.T
	dir string
	env []string
}

func (s shell) run(command ...string) string {
	s.t.Helper()
	cmd := exec.CommandContext(s.t.Context(), command[0], command[1:]...)
	var stderr bytes.Buffer
	cmd.Dir, cmd.Env, cmd.Stderr = s.dir, append(os.Environ(), s.env...), &stderr
	output, err := cmd.Output()
	require.NoError(s.t, err, "%v:\n%s%s", command, output, &stderr)
	return strings.TrimSpace(string(output))
}

// publish packs the checkout as a module proxy's directory and as a git repository.
func publish(t *testing.T) (proxy, repository string) {
	proxy, repository = t.TempDir(), filepath.Join(t.TempDir(), "redkit")
	var packed bytes.Buffer
	require.NoError(t, zip.CreateFromDir(&packed, release, ".."))
	goMod, err := os.ReadFile("../go.mod")
	require.NoError(t, err)
	stem := filepath.Join(proxy, release.Path, "@v", release.Version)
	require.NoError(t, os.MkdirAll(filepath.Dir(stem), 0o700))
	for suffix, content := range map[string][]byte{".zip": packed.Bytes(), ".mod": goMod, ".info": []byte(`{"Version":"` + release.Version + `"}`)} {
		require.NoError(t, os.WriteFile(stem+suffix, content, 0o600))
	}

	require.NoError(t, zip.Unzip(repository, release, stem+".zip"))
	git := shell{t, repository, []string{"GIT_CONFIG_GLOBAL=" + os.DevNull}}
	git.run("git", "init", "-q", "-b", "main")
	git.run("git", "add", ".")
	git.run("git", "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-qm", "Release")
	git.run("git", "tag", release.Version)
	return proxy, repository
}

func TestAStrangerCanInstallAndUseIt(t *testing.T) {
	proxy, repository := publish(t)
	readme, err := os.ReadFile("../README.md")
	require.NoError(t, err)
	unitTest := regexp.MustCompile("(?s)```go\n(package .*?)```").FindSubmatch(readme)
	require.NotNil(t, unitTest)

	// Everything else comes from this machine's module cache, with no network.
	checkout := shell{t: t, dir: ".."}
	checkout.run("go", "mod", "download")
	others := "file://" + filepath.Join(checkout.run("go", "env", "GOMODCACHE"), "cache", "download")

	for name, source := range map[string][]string{
		"proxy": {"GOPROXY=file://" + proxy + "," + others},
		"git": {
			"GOPROXY=" + others, "GOPRIVATE=" + release.Path, "GIT_ALLOW_PROTOCOL=file", "GIT_CONFIG_COUNT=1",
			"GIT_CONFIG_KEY_0=url.file://" + repository + ".insteadOf", "GIT_CONFIG_VALUE_0=https://" + release.Path,
		},
	} {
		t.Run(name, func(t *testing.T) {
			user := shell{t, t.TempDir(), append(source, "GOMODCACHE="+t.TempDir(), "GOSUMDB=off", "GOFLAGS=-mod=mod -modcacherw -trimpath")}
			require.NoError(t, os.CopyFS(user.dir, os.DirFS("testdata/service")))
			require.NoError(t, os.Mkdir(filepath.Join(user.dir, "login"), 0o700))
			require.NoError(t, os.WriteFile(filepath.Join(user.dir, "login", "login_test.go"), unitTest[1], 0o600))
			user.run("go", "mod", "init", "example.com/service")
			user.run("go", "get", release.String())

			assert.Equal(t, "1 4 2 1 Hello story", user.run("go", "run", ".", testenv.NewServer(t).Addr))
			assert.Regexp(t, `^ok\s+example.com/service/login`, user.run("go", "test", "./login"))

			linked := func(pkg string) []string {
				return strings.Fields(user.run("go", "list", "-deps", "-f", "{{with .Module}}{{.Path}}{{end}}", pkg))
			}
			assert.Subset(t, append(linked("github.com/redis/go-redis/v9"), release.Path), linked(release.Path+"/throttle"))
		})
	}
}
