package workspace

import (
	"bytes"
	"cmp"
	"encoding/json"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// snapshot is the project as a sweep found it. It is the record of the code that
// ran, and the pattern for each isolated trial's tree.
type snapshot struct {
	record
	// Dir is the project's folder, without links in its path.
	Dir string `json:"dir"`
	// Empty are the paths that the sweep file lists in isolate.
	Empty []string `json:"empty,omitempty"`
	// Above are the paths that the code names above Dir, such as ../data.
	Above []string `json:"above,omitempty"`
	// Anchors go by the text of the absolute paths that they are.
	Anchors map[string]anchor `json:"anchors,omitempty"`
	// Surrounded says that trees have links to all that lies in the folders above Dir.
	Surrounded bool `json:"surrounded,omitempty"`
	// ByTime says that the code asks which file is the newest.
	ByTime bool `json:"by_time,omitempty"`
	// Entries go by their paths from Dir.
	Entries map[string]entry `json:"entries"`
	Taken   time.Time        `json:"taken"`

	// store is the folder that holds the snapshot, and is named after its code.
	store string
	words vocabulary
}

// entry is one file or folder of the project.
type entry struct {
	Kind kind        `json:"kind"`
	Mode fs.FileMode `json:"mode,omitempty"`
	stamp
	// Saved says that the snapshot holds a copy, which trials get in place of the project's file.
	Saved bool `json:"saved,omitempty"`
	// Code says that this is a program or its settings, and Used that the command may load it.
	Code bool `json:"code,omitempty"`
	Used bool `json:"used,omitempty"`
	// Anchored says that its text has anchors.
	Anchored bool `json:"anchored,omitempty"`
	// Target is the text of a link that leads elsewhere in the project.
	Target string `json:"target,omitempty"`
}

// kind says what an isolated trial's tree has for an entry.
type kind string

const (
	ownFolder kind = "folder"
	ownCopy   kind = "copy"
	// shared is a link to the project's file or folder, and foreign is one that is not watched.
	shared  kind = "shared"
	foreign kind = "foreign"
	// outside is only recorded, since trials find it by its absolute path.
	outside kind = "outside"
)

// stamp changes when a file does. The zero value stands for a missing one.
type stamp struct {
	Size     int64 `json:"size,omitempty"`
	Modified int64 `json:"modified,omitempty"`
}

func stampOf(info fs.FileInfo) stamp {
	if info == nil {
		return stamp{}
	}
	return stamp{info.Size(), info.ModTime().UnixNano()}
}

// stat follows links, and returns nil for what is missing.
func stat(path string) fs.FileInfo {
	info, err := os.Stat(path)
	if err != nil {
		return nil
	}
	return info
}

func (s *snapshot) id() string { return filepath.Base(s.store) }

func (s *snapshot) inProject(path string) string { return filepath.Join(s.Dir, path) }

// savedAt returns where the snapshot keeps its copy of a file.
func (s *snapshot) savedAt(path string) string {
	return filepath.Join(s.store, savedFolder, below(s.Root, s.inProject(path)))
}

// paths returns the entries' paths, with each folder before what it holds.
func (s *snapshot) paths() []string {
	paths := slices.Collect(maps.Keys(s.Entries))
	slices.SortFunc(paths, func(a, b string) int {
		return cmp.Or(strings.Count(a, "/")-strings.Count(b, "/"), strings.Compare(a, b))
	})
	return paths
}

// roots returns the paths outside the project that trials reach, whether they exist or not.
func (s *snapshot) roots() []string {
	roots := slices.Clone(s.Above)
	for _, a := range s.Anchors {
		if !filepath.IsLocal(a.Path) {
			roots = append(roots, a.Path)
		}
	}
	return roots
}

// linkAbove returns the shared entry that a path is reached through, or "".
func (s *snapshot) linkAbove(path string) string {
	for at := range upward(path) {
		if s.Entries[at].Kind == shared {
			return at
		}
	}
	return ""
}

// isEdited reports whether the project's file differs from the saved one.
func (s *snapshot) isEdited(path string) bool {
	return !bytes.Equal(head(s.inProject(path), largestProgram), head(s.savedAt(path), largestProgram))
}

// save keeps a copy of one of the project's files, which it reads from the path from.
func (s *snapshot) save(path, from string) error {
	info, err := os.Stat(from)
	if err != nil {
		return err
	}
	e, to := s.Entries[path], s.savedAt(path)
	e.Kind, e.Saved, e.stamp = cmp.Or(e.Kind, ownCopy), true, stampOf(info)
	e.Mode = visibleMode(s.inProject(path), info, s.store)
	s.Entries[path] = e
	return cmp.Or(os.MkdirAll(filepath.Dir(to), 0o777), copyFile(from, to, e.Mode))
}

// write comes after the files are saved, so that a snapshot with a record is whole.
func (s *snapshot) write() error {
	data, err := json.Marshal(s)
	if err != nil {
		return err
	}
	return replace(filepath.Join(s.store, recordFile), data)
}

// readSnapshot also reads the records of formats 1 and 2, which have no Entries.
func readSnapshot(store string) (*snapshot, error) {
	s := &snapshot{store: store, words: vocabulary{}}
	data, err := os.ReadFile(filepath.Join(store, recordFile))
	if err != nil {
		return s, err
	}
	return s, json.Unmarshal(data, s)
}

// learnWords reads the vocabulary of a snapshot that an earlier run took.
func (s *snapshot) learnWords() {
	for path, e := range s.Entries {
		if e.Used {
			s.words.add(head(s.savedAt(path), smallFile))
		}
	}
}

// replace writes a file in one step, so that it is never read half written.
func replace(path string, content []byte) error {
	if err := os.WriteFile(path+".new", content, 0o666); err != nil {
		return err
	}
	return os.Rename(path+".new", path)
}
