package runtimes

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// Cache is a directory that is safe to delete whenever concbench is not running. It holds:
//
//	runtimes/NAME/  an environment from conda-forge
//	builds/NAME/    a program's sources and what was built from them
//	projects/NAME/  the downloaded dependencies of a project
//	probes/KEY      what an executable said about itself
//	locks/          the lock files
//
// A runtime may keep a directory of its own beside these, for what its builds share.
type Cache struct {
	Dir string // absolute
}

// DefaultCache is $CONCBENCH_CACHE, or else concbench in the user's cache directory.
// It creates nothing.
func DefaultCache() (Cache, error) {
	dir := os.Getenv("CONCBENCH_CACHE")
	if dir == "" {
		base, err := os.UserCacheDir()
		if err != nil {
			return Cache{}, fmt.Errorf("there is no cache directory (%w); set CONCBENCH_CACHE to a writable one", err)
		}
		dir = filepath.Join(base, "concbench")
	}
	dir, err := filepath.Abs(dir)
	if err != nil {
		return Cache{}, fmt.Errorf("cannot locate the cache (%w); set CONCBENCH_CACHE to an absolute path", err)
	}
	return Cache{Dir: dir}, nil
}

// unwritable adds the remedy to the error of a write to the cache, if there was one.
func (c Cache) unwritable(cause error) error {
	if cause == nil {
		return nil
	}
	return fmt.Errorf("cannot write to the cache (%w); make it writable or set CONCBENCH_CACHE to another directory", cause)
}

// lock waits until no other goroutine or process is working on dir, a directory in the cache.
// The lock file is elsewhere, so that its holder may delete dir.
func (c Cache) lock(ctx context.Context, dir string) (unlock func(), err error) {
	lock, err := c.lockNamed(filepath.Base(filepath.Dir(dir)) + "-" + filepath.Base(dir))
	if err != nil {
		return nil, err
	}
	if _, err := lock.TryLockContext(ctx, 20*time.Millisecond); err != nil {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		return nil, c.unwritable(err)
	}
	return func() { _ = lock.Unlock() }, nil
}

// Claim takes a folder of the user's for this process, until release is called. It does not wait, and returns a nil release if another has it.
func (c Cache) Claim(folder string) (release func(), err error) {
	if folder, err = filepath.EvalSymlinks(folder); err != nil {
		return nil, err
	}
	lock, err := c.lockNamed("folder-" + digest(folder))
	if err != nil {
		return nil, err
	}
	if taken, err := lock.TryLock(); err != nil {
		return nil, c.unwritable(err)
	} else if !taken {
		return nil, nil
	}
	return func() { _ = lock.Unlock() }, nil
}

func (c Cache) lockNamed(name string) (*flock.Flock, error) {
	locks := filepath.Join(c.Dir, "locks")
	if err := os.MkdirAll(locks, 0o755); err != nil {
		return nil, c.unwritable(err)
	}
	return flock.New(filepath.Join(locks, name)), nil
}

// digest is a short name for a list of plain values.
func digest(values ...any) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%#v", values))
	return fmt.Sprintf("%x", sum[:8])
}

// saveJSON replaces the file in one step: a reader sees all of it or none.
func saveJSON(path string, value any) error {
	text, err := json.Marshal(value)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	draft, err := os.CreateTemp(filepath.Dir(path), ".draft-*")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(draft.Name()) }()
	_, err = draft.Write(text)
	if err := errors.Join(err, draft.Chmod(0o644), draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), path)
}

// loadJSON treats a damaged file as an absent one, since all of the cache can be made again.
func loadJSON(path string, value any) bool {
	text, err := os.ReadFile(path)
	return err == nil && json.Unmarshal(text, value) == nil
}
