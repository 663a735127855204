package code

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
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

// record says what one state of the code is made of. Its paths are relative to Root.
type record struct {
	Root   string `json:"root"`
	Commit string `json:"commit,omitempty"`
	// Saved are the files that the commit lacks or has otherwise.
	Saved   []string `json:"saved,omitempty"`
	Deleted []string `json:"deleted,omitempty"`
	// Sums holds the start of each file's SHA-256.
	Sums map[string]string `json:"sums"`
}

// The parts of a record's folder.
const (
	recordFile  = "code.json"
	restoreFile = "restore.sh"
	savedFolder = "files"
)

// isCommitted reports whether the commit has this content for the file.
func (r *Recorder) isCommitted(repo *repository, path string, content []byte) bool {
	if repo == nil || !repo.committed[below(repo.root, path)] {
		return false
	}
	// Git has compared the project's own file, which trials may not be running.
	_, pinned := r.Pinned[path]
	return !pinned && r.seenAt(path) == path || bytes.Equal(content, head(path, int64(len(content))+1))
}

// below returns a path relative to root. One that lies elsewhere goes under "outside".
func below(root, path string) string {
	if relative, err := filepath.Rel(root, path); err == nil && filepath.IsLocal(relative) {
		return relative
	}
	return filepath.Join("outside", path)
}

// keep writes a record, unless it exists or there is no code at all.
func (r *Recorder) keep(id string, repo *repository, files map[string]file, contents map[string][]byte) error {
	dir := filepath.Join(r.store, id)
	if _, err := os.Stat(filepath.Join(dir, recordFile)); err == nil || repo == nil && len(contents) == 0 {
		return nil
	}
	rec := record{Root: r.Dir, Sums: map[string]string{}}
	if repo != nil {
		rec.Root, rec.Commit = repo.root, repo.commit
		for _, path := range repo.changed {
			if _, err := os.Lstat(filepath.Join(repo.root, path)); err != nil {
				rec.Deleted = append(rec.Deleted, path)
			}
		}
	}
	for path, f := range files {
		// A pinned text has had its line ends changed.
		if _, pinned := r.Pinned[path]; pinned {
			f.sum = sha256.Sum256(head(r.seenAt(path), largestNamed))
		}
		if relative, err := filepath.Rel(rec.Root, path); err == nil && f.exists() {
			rec.Sums[relative] = short(f.sum)
		}
	}
	if err := os.MkdirAll(filepath.Join(dir, savedFolder), 0o777); err != nil {
		return err
	}
	for _, path := range slices.Sorted(maps.Keys(contents)) {
		mode := os.FileMode(0o666)
		if info := r.stat(path); info != nil {
			mode = info.Mode().Perm() | 0o200
		}
		saved := filepath.Join(dir, savedFolder, below(rec.Root, path))
		if err := cmp.Or(os.MkdirAll(filepath.Dir(saved), 0o777), os.WriteFile(saved, contents[path], mode)); err != nil {
			return err
		}
		rec.Saved = append(rec.Saved, below(rec.Root, path))
	}
	if err := os.WriteFile(filepath.Join(dir, restoreFile), rec.restoreScript(), 0o777); err != nil {
		return err
	}
	// Written last, so that a record with this file is whole.
	data, _ := json.MarshalIndent(rec, "", "  ") // texts always encode
	return os.WriteFile(filepath.Join(dir, recordFile), append(data, '\n'), 0o666)
}

func (rec record) restoreScript() []byte {
	lines := []string{
		"#!/usr/bin/env bash",
		"# Puts this code into a new folder. A second argument names the git repository, if it has moved.",
		"set -e",
		`to=${1:?name a new folder}`,
		`mkdir -- "$to"`,
	}
	if rec.Commit != "" {
		lines = append(lines,
			"repository="+command.Quote(rec.Root),
			`git clone --quiet --no-checkout -- "${2:-$repository}" "$to"`,
			`git -C "$to" checkout --quiet --detach `+rec.Commit)
	}
	for _, path := range rec.Deleted {
		lines = append(lines, `rm -f -- "$to"/`+command.Quote(path))
	}
	lines = append(lines, `cp -R -- "$(dirname -- "$0")/`+savedFolder+`/." "$to"`)
	return []byte(strings.Join(lines, "\n") + "\n")
}

// Describe says in words what the code with this name was, and returns a shell
// command that brings it back. Both are empty if the store has no such record.
func Describe(store, id string) (what, restore string) {
	rec, ok := readRecord(store, id)
	if !ok {
		return "", ""
	}
	files := text.Clean(text.List(slices.Concat(rec.Saved, rec.Deleted), 3))
	switch {
	case rec.Commit == "":
		what = files
	case files == "":
		what = fmt.Sprintf("commit %.10s", rec.Commit)
	default:
		what = fmt.Sprintf("commit %.10s with changes to %s", rec.Commit, files)
	}
	return what, command.Join([]string{"bash", folder.Short(filepath.Join(store, id, restoreFile)), "code-" + id})
}

// EditedSince returns the files that are now otherwise than a record has them.
func EditedSince(store, id string) []string {
	rec, _ := readRecord(store, id) // without one, nothing is known to differ
	return slices.DeleteFunc(slices.Sorted(maps.Keys(rec.Sums)), func(path string) bool {
		return short(sha256.Sum256(head(filepath.Join(rec.Root, path), largestNamed))) == rec.Sums[path]
	})
}

func short(sum [sha256.Size]byte) string { return hex.EncodeToString(sum[:8]) }

func readRecord(store, id string) (rec record, ok bool) {
	data, err := os.ReadFile(filepath.Join(store, id, recordFile))
	if err == nil {
		err = json.Unmarshal(data, &rec)
	}
	return rec, err == nil
}
