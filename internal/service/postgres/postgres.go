// Package postgres runs a throwaway PostgreSQL server from conda-forge as a helper. It speaks to
// the server through psql, so that no driver is linked into the binary, which is also the launcher.
package postgres

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"concbench/internal/run/measure"
	"concbench/internal/runtimes"
	"concbench/internal/service/helper"
	"concbench/internal/text/secret"
)

// Package is what --install fetches.
var Package = runtimes.Package{
	Name: "postgresql", Title: "PostgreSQL", Packages: "postgresql=18", Executables: []string{"initdb", "postgres", "psql"}, Size: 42e6,
}

// Host is the only address on which a server listens.
const Host = "127.0.0.1"

const (
	superuser = "concbench"
	// patience bounds each step of a start, and each psql.
	patience = time.Minute
)

// Find returns the directory of the installation in the default cache. It has bin and lib.
func Find() (dir string, err error) {
	cache, err := runtimes.DefaultCache()
	if err != nil {
		return "", err
	}
	dir, installed := cache.FindPackage(Package)
	if !installed {
		return "", errors.New("PostgreSQL is not installed. Run `concbench install postgresql`")
	}
	return dir, nil
}

// A Server is a running PostgreSQL. It starts with fsync off, and its data go with it.
type Server struct {
	*helper.Process
	// Installation is the directory that Find gave.
	Installation string
	Port         int

	password string
}

// NewPassword returns a random password, which no output of concbench will show.
func NewPassword(name string) string {
	password := rand.Text()
	secret.Register(name, password)
	return password
}

// Start makes an empty cluster in a temporary directory, and returns once its server answers. Each
// setting is NAME=VALUE. The server is ended if it passes maxMemory, unless that is 0.
func Start(ctx context.Context, maxMemory int64, settings ...string) (*Server, error) {
	installation, err := Find()
	if err != nil {
		return nil, err
	}
	s := &Server{Installation: installation, password: NewPassword("PGPASSWORD")}
	if s.Process, err = helper.NewProcess(); err != nil {
		return nil, err
	}
	if err := s.start(ctx, maxMemory, settings); err != nil {
		s.Stop()
		return nil, err
	}
	return s, nil
}

func (s *Server) start(ctx context.Context, maxMemory int64, settings []string) error {
	s.StopSignals = []syscall.Signal{syscall.SIGINT, syscall.SIGQUIT}
	asUser, err := Unprivileged(ctx, s.Installation)
	if err != nil {
		return err
	}
	data, passwordFile := filepath.Join(s.Dir(), "data"), filepath.Join(s.Dir(), "password")
	spec := func(name string, args ...string) measure.Spec {
		words := slices.Concat(asUser, []string{s.executable(name), "-D", data}, args)
		return measure.Spec{Path: words[0], Args: words, Dir: s.Dir(), Env: []string{"PATH=/usr/bin:/bin", "LC_ALL=C"}}
	}
	if err := os.WriteFile(passwordFile, []byte(s.password), 0o600); err != nil {
		return err
	}
	initdb := spec("initdb", "--no-sync", "--no-locale", "--encoding=UTF8", "--auth=scram-sha-256", "--username="+superuser, "--pwfile="+passwordFile,
		// The default would leave files in /dev/shm after a SIGKILL.
		"--set=dynamic_shared_memory_type=mmap",
		// On the server's command line, ALTER SYSTEM could not turn it on.
		"--set=fsync=off")
	// Killing initdb or the server would leave their shared memory. On these signals they remove it.
	initdb.Timeout, initdb.EndSignal = patience, syscall.SIGTERM
	if err := s.RunFirst(ctx, "initdb", initdb); err != nil {
		return err
	}
	port, release, err := helper.TakePort(0)
	if err != nil {
		return err
	}
	defer release()
	s.Port, s.Known[helper.Port] = port, strconv.Itoa(port)
	var args []string
	for _, setting := range slices.Concat([]string{
		"listen_addresses=" + Host, "port=" + s.Known[helper.Port], "unix_socket_directories=",
	}, settings) {
		args = append(args, "-c", setting)
	}
	server := spec("postgres", args...)
	server.MaxMemory, server.EndSignal = maxMemory, syscall.SIGQUIT
	if err := s.Start(server); err != nil {
		return err
	}
	if err := s.Await(ctx, patience, func(ctx context.Context) error {
		_, err := s.SQL(ctx, "postgres", "SELECT 1")
		return err
	}); err != nil {
		return err
	}
	releaseSegment(data)
	return nil
}

func (s *Server) executable(name string) string { return filepath.Join(s.Installation, "bin", name) }

// psql returns a command that runs its input as the superuser, and stops at the first error.
func (s *Server) psql(ctx context.Context, database string) *exec.Cmd {
	psql := exec.CommandContext(ctx, s.executable("psql"), "--no-psqlrc", "--no-password", "--quiet", "--no-align", "--tuples-only",
		"--set=ON_ERROR_STOP=1", "--host="+Host, "--port="+strconv.Itoa(s.Port), "--username="+superuser, "--dbname="+database)
	psql.Env = []string{"PGPASSWORD=" + s.password, "PGSSLMODE=disable", "PGGSSENCMODE=disable", "LC_ALL=C"}
	// A Ctrl-C at the terminal is for concbench alone, which must not take it for a failure of the server.
	psql.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	return psql
}

// SQL runs a script as the superuser, and returns what it selects: a line a row, with | between the columns.
func (s *Server) SQL(ctx context.Context, database, script string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	psql := s.psql(ctx, database)
	var problems strings.Builder
	psql.Stdin, psql.Stderr = strings.NewReader(script), &problems
	rows, err := psql.Output()
	if err != nil {
		first, _, _ := strings.Cut(secret.Hide(problems.String()), "\n")
		return "", fmt.Errorf("psql failed (%w): %q", err, first)
	}
	return strings.TrimSpace(string(rows)), nil
}
