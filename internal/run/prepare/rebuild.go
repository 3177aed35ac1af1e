package prepare

import (
	"context"
	"fmt"
	"slices"

	"concbench/internal/result"
	"concbench/internal/runtimes"
)

// builds remembers, by directory, the last build that ran there.
type builds map[string]string

// rebuild runs a build that has a setting, unless it was the last in its directory: that of another combination
// or service may have replaced what it made. It returns nil if the case can run.
func (last builds) rebuild(ctx context.Context, e *entry) *result.Outcome {
	if e.Own == nil || !e.Own.BuildVaries {
		return nil
	}
	line, env := e.buildLine()
	dir, key := e.Own.Dir, fmt.Sprintf("%q %q", line, env)
	if last[dir] == key {
		return nil
	}
	failure := runBuild(ctx, dir, line, slices.Concat(e.buildEnv, env))
	if last[dir] = key; failure != nil {
		delete(last, dir)
	}
	return failure
}

// claimFolders keeps other processes from building in the folders where this one builds between its runs.
// One of them would measure the other's program.
func (p *Prepared) claimFolders() error {
	p.claims = map[string]func(){}
	for _, e := range p.entries {
		if e.Own == nil || !e.Own.BuildVaries || p.claims[e.Own.Dir] != nil {
			continue
		}
		cache, err := runtimes.DefaultCache()
		if err != nil {
			return err
		}
		if p.claims[e.Own.Dir], err = cache.Claim(e.Own.Dir); err != nil {
			return err
		} else if p.claims[e.Own.Dir] == nil {
			return fmt.Errorf("another concbench is building with other settings in %s, and each would overwrite the other's program. "+
				"Wait for it to end, or use a copy of that folder", e.Own.Dir)
		}
	}
	return nil
}
