package testenv

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// MasterName is what a test's Sentinel calls its master.
const MasterName = "main"

// NewSentinel starts a Sentinel that watches master and ends with the test. It
// decides alone, and takes a master that is silent for downAfter milliseconds to
// be down.
func NewSentinel(t testing.TB, master *Server, downAfter int) *Server {
	t.Helper()
	dir := t.TempDir()
	config := filepath.Join(dir, "sentinel.conf")
	require.NoError(t, os.WriteFile(config, fmt.Appendf(nil,
		"sentinel monitor %[1]s %[2]s 1\nsentinel down-after-milliseconds %[1]s %[3]d\nsentinel failover-timeout %[1]s 5000\n",
		MasterName, strings.Replace(master.Addr, ":", " ", 1), downAfter), 0o600))
	s, err := start(&Server{dir: dir, lead: []string{config, "--sentinel"}, ready: "+monitor master"})
	require.NoError(t, err)
	t.Cleanup(s.Kill)
	return s
}
