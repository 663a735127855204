package workspace

import (
	"cmp"
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestGatheringPrefersTheWinnerAndLosesNothing(t *testing.T) {
	root := t.TempDir()
	// Each file holds its own path, and is newer than those before it.
	for i, path := range []string{"project/best.pt", "project/study.db", "project/notes.txt", "1/" + treeStamp, "2/" + treeStamp,
		"1/work/best.pt", "1/work/study.db", "1/work/edited.txt", "1/work/models/1.pt",
		"2/work/best.pt", "2/work/notes.txt", "2/work/models/2.pt", "project/edited.txt"} {
		file := filepath.Join(root, path)
		if err := cmp.Or(os.MkdirAll(filepath.Dir(file), 0o777), os.WriteFile(file, []byte(path), 0o666), os.Chtimes(file, time.Time{}, time.Unix(int64(1e9+i), 0))); err != nil {
			t.Fatal(err)
		}
	}
	if err := Gather(root+"/project", []string{root + "/1", root + "/2"}, root+"/replaced"); err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]string{
		"project/best.pt": "1/work/best.pt", "replaced/best.pt": "project/best.pt",
		"project/models/1.pt": "1/work/models/1.pt", "project/models/2.pt": "2/work/models/2.pt",
		"project/study.db": "project/study.db", "project/notes.txt": "project/notes.txt", "project/edited.txt": "project/edited.txt",
	} {
		if got, err := os.ReadFile(filepath.Join(root, path)); string(got) != want {
			t.Errorf("%s is %q (%v), want %q", path, got, err, want)
		}
	}
}
