package prepare

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"concbench/internal/plan/expfile"
)

func TestABuildRunsAgainAfterThatOfAnotherService(t *testing.T) {
	dir, last := t.TempDir(), builds{}
	for _, word := range []string{"a", "a", "b", "a"} {
		e := &entry{}
		e.Own, e.record.Contender = &expfile.Contender{Dir: dir, Build: "printf " + word + " >> built", BuildVaries: true}, "app/"+word
		if failure := last.rebuild(t.Context(), e); failure != nil {
			t.Fatal(failure.Reason)
		}
	}
	if built, err := os.ReadFile(filepath.Join(dir, "built")); string(built) != "aba" {
		t.Errorf("the builds were %q: %v", built, err)
	}
}

func TestOnlyOneExperimentAtATimeBuildsSettingsInAFolder(t *testing.T) {
	t.Setenv("CONCBENCH_CACHE", t.TempDir())
	in := func(dir string, varies bool) *Prepared {
		one, other := &entry{}, &entry{}
		one.Own, other.Own = &expfile.Contender{Dir: dir, BuildVaries: varies}, &expfile.Contender{Dir: dir, BuildVaries: varies}
		return &Prepared{entries: []*entry{one, other}}
	}
	dir := t.TempDir()
	first := in(dir, true)
	if err := errors.Join(first.claimFolders(), in(dir, false).claimFolders(), in(t.TempDir(), true).claimFolders()); err != nil {
		t.Fatal(err)
	}
	if err := in(dir, true).claimFolders(); err == nil || !strings.Contains(err.Error(), "use a copy of that folder") {
		t.Errorf("the second got %v", err)
	}
	first.claims[dir]()
	if err := in(dir, true).claimFolders(); err != nil {
		t.Errorf("after the first had ended: %v", err)
	}
}
