package testenv

import (
	"bufio"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// ErrNoMariaDB means that the machine has no MariaDB to start.
var ErrNoMariaDB = errors.New("needs mariadbd and mariadb-install-db, from Debian's mariadb-server")

// A MariaDB is a server on a loopback port, with one empty database.
type MariaDB struct {
	DSN string // for go-sql-driver/mysql, which the caller imports

	process *exec.Cmd
}

// NewMariaDB starts a server that ends with the test. On a machine that has none
// it skips the test, unless CI is true.
func NewMariaDB(t testing.TB) *MariaDB {
	t.Helper()
	m, err := StartMariaDB(t.TempDir())
	if errors.Is(err, ErrNoMariaDB) && os.Getenv("CI") != "true" {
		t.Skip(err)
	}
	require.NoError(t, err)
	t.Cleanup(m.Kill)
	return m
}

// StartMariaDB starts a server that keeps all its files in dir, and reads none of
// the machine's settings.
func StartMariaDB(dir string) (*MariaDB, error) {
	server, err := exec.LookPath("mariadbd")
	if err != nil {
		server, err = exec.LookPath("/usr/sbin/mariadbd") // only root has it on PATH
	}
	install, errInstall := exec.LookPath("mariadb-install-db")
	if err != nil || errInstall != nil {
		return nil, ErrNoMariaDB
	}
	common := []string{
		"--no-defaults", "--datadir=" + filepath.Join(dir, "data"), "--tmpdir=" + dir, "--skip-name-resolve",
		"--innodb-log-file-size=32M", "--innodb-flush-log-at-trx-commit=0",
	}
	if os.Geteuid() == 0 {
		common = append(common, "--user=root")
	}
	if log, err := exec.Command(install, append(common, "--skip-test-db")...).CombinedOutput(); err != nil {
		return nil, fmt.Errorf("%s: %w\n%s", install, err, log)
	}
	password, setup := rand.Text(), filepath.Join(dir, "setup.sql")
	if err := os.WriteFile(setup, []byte("CREATE DATABASE IF NOT EXISTS site CHARACTER SET utf8mb4;\n"+
		"GRANT ALL ON site.* TO site@'127.0.0.1' IDENTIFIED BY '"+password+"';\n"), 0o600); err != nil {
		return nil, err
	}
	for range 3 { // another process can take the port first
		var addr string
		if addr, err = freeAddr(); err != nil {
			return nil, err
		}
		host, port, _ := strings.Cut(addr, ":")
		m := &MariaDB{
			DSN: "site:" + password + "@tcp(" + addr + ")/site?parseTime=true&multiStatements=true",
			process: exec.Command(server, slices.Concat(common, []string{
				"--bind-address=" + host, "--port=" + port, "--socket=mariadb.sock", "--init-file=" + setup,
			})...),
		}
		if err = m.start(); err == nil {
			return m, nil
		}
	}
	return nil, err
}

func (m *MariaDB) start() error {
	dieWithParent(m.process)
	output, err := m.process.StderrPipe()
	if err != nil {
		return err
	}
	if err := m.process.Start(); err != nil {
		return err
	}
	var log strings.Builder
	for lines := bufio.NewScanner(io.TeeReader(output, &log)); lines.Scan(); {
		if strings.Contains(lines.Text(), "ready for connections") {
			go func() { _, _ = io.Copy(io.Discard, output) }()
			return nil
		}
	}
	return errors.Join(m.process.Wait(), fmt.Errorf("mariadbd did not start:\n%s", &log))
}

// Kill ends the server at once.
func (m *MariaDB) Kill() {
	_ = m.process.Process.Kill()
	_ = m.process.Wait()
}
