package keeper

import (
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sweeptui/resources/proc"
)

// scratch is where a job's tmux and Ray keep their files.
type scratch struct {
	// short is in /tmp, because the path of a socket must be short.
	short string
	// roomy is in the user's TMPDIR, if that is elsewhere. Ray's folder in short
	// is a link to it, since Ray spills gigabytes there.
	roomy string
}

const rayFolder = "ray"

// prepare makes the folders, unless an earlier job has.
func (s *scratch) prepare() (err error) {
	if s.short != "" {
		return nil
	}
	self, _ := proc.Read(os.Getpid()) // a process can always read itself
	prefix := scratchPrefix(self.ID)
	s.short, err = os.MkdirTemp("/tmp", prefix)
	if err != nil {
		return err
	}
	if parent, _ := filepath.Abs(os.TempDir()); parent != "/tmp" {
		// Where TMPDIR is of no use, Ray does with /tmp.
		if roomy, err := os.MkdirTemp(parent, prefix); err == nil {
			s.roomy = roomy
			return os.Symlink(roomy, filepath.Join(s.short, rayFolder))
		}
	}
	return nil
}

func (s *scratch) empty() {
	if s.roomy == "" {
		emptyFolder(s.short, "")
		return
	}
	emptyFolder(s.short, rayFolder)
	emptyFolder(s.roomy, "")
}

func emptyFolder(path, spared string) {
	entries, _ := os.ReadDir(path)
	for _, entry := range entries {
		if entry.Name() != spared {
			_ = os.RemoveAll(filepath.Join(path, entry.Name())) // the next job can do with leftovers
		}
	}
}

func (s *scratch) remove() {
	_ = os.RemoveAll(s.short)
	_ = os.RemoveAll(s.roomy)
}

var scratchName = regexp.MustCompile(`/sweeptui-[0-9a-f]{8}-\d+/`)

// InScratch reports whether a path lies in some keeper's temporary folder.
func InScratch(path string) bool { return scratchName.MatchString(path) }

func scratchPrefix(keeper proc.ID) string {
	return fmt.Sprintf("sweeptui-%08x-", crc32.ChecksumIEEE(fmt.Append(nil, keeper)))
}

// RemoveScratch deletes the temporary folders of keepers that were killed.
// Any other process among the IDs has none.
func RemoveScratch(dead ...proc.ID) {
	var prefixes []string
	for _, id := range dead {
		prefixes = append(prefixes, scratchPrefix(id))
	}
	for _, parent := range []string{"/tmp", os.TempDir()} {
		entries, _ := os.ReadDir(parent)
		for _, entry := range entries {
			if slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(entry.Name(), prefix) }) {
				_ = os.RemoveAll(filepath.Join(parent, entry.Name()))
			}
		}
	}
}
