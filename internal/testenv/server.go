package testenv

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// A Server is a Redis process on a loopback port.
type Server struct {
	Addr string

	binary, dir string
	lead, args  []string // before and after the usual arguments
	ready       string   // what its log says once it listens
	process     *exec.Cmd
}

// Binary finds REDKIT_TEST_SERVER, or else redis-server.
func Binary() (string, error) {
	return exec.LookPath(cmp.Or(os.Getenv("REDKIT_TEST_SERVER"), "redis-server"))
}

// NewServer starts a server that ends with the test. On a machine that has
// none it skips the test, unless CI is true or REDKIT_TEST_SERVER is set.
func NewServer(t testing.TB, args ...string) *Server {
	t.Helper()
	if topology() != "" {
		t.Skip("starts its own servers, whatever the topology")
	}
	return newServer(t, args...)
}

func newServer(t testing.TB, args ...string) *Server {
	t.Helper()
	if _, err := Binary(); err != nil && os.Getenv("CI") != "true" && os.Getenv("REDKIT_TEST_SERVER") == "" {
		t.Skip("needs redis-server on PATH, or REDKIT_TEST_SERVER")
	}
	s, err := StartServer(t.TempDir(), args...)
	require.NoError(t, err)
	t.Cleanup(s.Kill)
	return s
}

// StartServer starts a server that works in dir, with more settings in args.
func StartServer(dir string, args ...string) (*Server, error) {
	return start(&Server{dir: dir, args: append([]string{"--save", ""}, args...), ready: "Ready to accept connections"})
}

func start(s *Server) (_ *Server, err error) {
	if s.binary, err = Binary(); err != nil {
		return nil, err
	}
	// Another process can take the port between the two steps, and a Cluster
	// node also needs the port 10,000 above, which may be taken or out of range.
	for range 20 {
		if s.Addr, err = freeAddr(); err != nil {
			return nil, err
		}
		if err = s.Start(); err == nil {
			return s, nil
		}
	}
	return nil, err
}

func freeAddr() (string, error) {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	return l.Addr().String(), l.Close()
}

// Start runs the server again after Kill, and waits until it is ready.
func (s *Server) Start() error {
	host, port, _ := strings.Cut(s.Addr, ":")
	args := slices.Concat(s.lead, []string{"--bind", host, "--port", port, "--dir", s.dir}, s.args)
	s.process = exec.Command(s.binary, args...)
	dieWithParent(s.process)
	output, err := s.process.StdoutPipe()
	if err != nil {
		return err
	}
	s.process.Stderr = s.process.Stdout
	if err := s.process.Start(); err != nil {
		return err
	}
	var log []string
	for lines := bufio.NewScanner(output); lines.Scan(); {
		if log = append(log, lines.Text()); strings.Contains(lines.Text(), s.ready) {
			go func() { _, _ = io.Copy(io.Discard, output) }()
			return nil
		}
	}
	return errors.Join(s.process.Wait(), fmt.Errorf("%s did not start:\n%s", s.binary, strings.Join(log, "\n")))
}

// Kill ends the server at once, as a crash would.
func (s *Server) Kill() {
	_ = s.process.Process.Kill()
	_ = s.process.Wait()
}
