package workspace

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sweeptui/runner/spec/command"
	"sweeptui/runner/store/folder"
	"sweeptui/text"
)

// record is the part of a snapshot that says how to get its code back. Its paths
// are relative to Root, which is the git repository or else the project.
type record struct {
	Root   string `json:"root"`
	Commit string `json:"commit,omitempty"`
	// Changed are the files that the commit lacks or has otherwise.
	Changed []string `json:"saved,omitempty"`
	Deleted []string `json:"deleted,omitempty"`
	// Sums holds the digest of each file of the code.
	Sums map[string]string `json:"sums"`
}

// The parts of a snapshot's folder.
const (
	recordFile  = "code.json"
	restoreFile = "restore.sh"
	savedFolder = "files"
)

func digest(content []byte) string { return fmt.Sprintf("%.8x", sha256.Sum256(content)) }

// below returns a path relative to root. One that lies elsewhere goes under "outside".
func below(root, path string) string {
	if within(root, path) {
		return relative(root, path)
	}
	return filepath.Join("outside", path)
}

// recordChanges also saves the edits that the rest of the repository has.
func (s *snapshot) recordChanges(repo *repository) error {
	changed := map[string]bool{}
	for path, e := range s.Entries {
		if name := below(s.Root, s.inProject(path)); e.Code && (repo == nil && e.Used || repo != nil && !repo.committed[name]) {
			changed[name] = true
		}
	}
	for i := 0; repo != nil && i < len(repo.changed); i++ {
		name := repo.changed[i]
		from, to := filepath.Join(s.Root, name), filepath.Join(s.store, savedFolder, name)
		switch info := stat(from); {
		case info == nil:
			s.Deleted = append(s.Deleted, name)
		case s.Entries[relative(s.Dir, from)].Saved:
			changed[name] = true
		case info.Mode().IsRegular() && info.Size() <= smallFile && !documentName.MatchString(name) && !recordName.MatchString(name):
			if content := head(from, smallFile); content != nil && !isSecret(name, content) && !isSweepFile(name, content) {
				changed[name] = true
				if err := cmp.Or(os.MkdirAll(filepath.Dir(to), 0o777), copyFile(from, to, visibleMode(from, info, s.store))); err != nil {
					return err
				}
			}
		}
	}
	s.Changed = slices.Sorted(maps.Keys(changed))
	return os.WriteFile(filepath.Join(s.store, restoreFile), s.restoreScript(), 0o777)
}

func (r record) restoreScript() []byte {
	lines := []string{
		"#!/usr/bin/env bash",
		"# Puts this code into a new folder. A second argument names the git repository, if it has moved.",
		"set -e",
		`to=${1:?name a new folder}`,
		`mkdir -- "$to"`,
	}
	if r.Commit != "" {
		lines = append(lines,
			"repository="+command.Quote(r.Root),
			`git clone --quiet --no-checkout -- "${2:-$repository}" "$to"`,
			`git -C "$to" checkout --quiet --detach `+r.Commit)
	}
	for _, path := range r.Deleted {
		lines = append(lines, `rm -f -- "$to"/`+command.Quote(path))
	}
	lines = append(lines, `cp -Rp -- "$(dirname -- "$0")/`+savedFolder+`/." "$to"`)
	return []byte(strings.Join(lines, "\n") + "\n")
}

// edited returns the files of the code that the project now has otherwise.
func (r record) edited() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(r.Sums)), func(path string) bool {
		return digest(head(filepath.Join(r.Root, path), largestProgram)) == r.Sums[path]
	})
}

// DescribeCode says in words what a trial's code was, and returns a shell
// command that brings it back. Both are empty if there is no record of it.
func DescribeCode(f folder.Folder, id string) (what, restore string) {
	s, err := readSnapshot(filepath.Join(f.File(codeFolder), id))
	if err != nil || s.Commit == "" && len(s.Changed) == 0 {
		return "", ""
	}
	files := text.Clean(text.List(slices.Concat(s.Changed, s.Deleted), 3))
	switch {
	case s.Commit == "":
		what = files
	case files == "":
		what = fmt.Sprintf("commit %.10s", s.Commit)
	default:
		what = fmt.Sprintf("commit %.10s with changes to %s", s.Commit, files)
	}
	return what, command.Join([]string{"bash", folder.Short(filepath.Join(s.store, restoreFile)), "code-" + id})
}
