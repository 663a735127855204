// Package code knows which of a project's files are its code, names each state
// of them, and keeps what is needed to get that state back.
package code

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"
)

const (
	// largestNamed leaves room for a compiled program that the command names.
	largestNamed = 64 << 20
	mostBytes    = 256 << 20
)

// Project says where a sweep's code is. Its paths are absolute.
type Project struct {
	Dir string
	// Words are those of the command, and may name files.
	Words []string
	// Frozen, unless empty, is the copy of Dir that trials run.
	Frozen string
	// Pinned holds the files that trials see with this text, whatever is on disk.
	Pinned map[string][]byte
}

// Recorder follows the code of one project.
type Recorder struct {
	Project
	store string

	id    string
	files map[string]file
	// nextLook is when all the files are worth a look again.
	nextLook time.Time
	named    []string
}

// file is one file as it was last read. The zero value is one that is missing.
type file struct {
	size, modified int64
	sum            [sha256.Size]byte
}

func (f file) exists() bool { return f.sum != [sha256.Size]byte{} }

// NewRecorder returns a recorder that keeps its records in the folder store.
func NewRecorder(store string, p Project) *Recorder { return &Recorder{Project: p, store: store} }

// Current returns a short text that is the same whenever the code is, and makes
// sure that there is a record under it. changed names the files that differ
// from the last call.
func (r *Recorder) Current() (id string, changed []string, err error) {
	if r.id != "" && !r.touched() {
		return r.id, nil, nil
	}
	repo := openRepository(r.Dir)
	files, contents := r.read(repo)
	whole := sha256.New()
	for _, path := range slices.Sorted(maps.Keys(files)) {
		if f := files[path]; f.exists() {
			fmt.Fprintf(whole, "%q %x\n", r.relative(path), f.sum)
		}
		if r.id != "" && files[path].sum != r.files[path].sum {
			changed = append(changed, r.relative(path))
		}
	}
	id = fmt.Sprintf("%.5x", whole.Sum(nil))
	if err := r.keep(id, repo, files, contents); err != nil {
		return "", nil, fmt.Errorf("recording the code: %w", err)
	}
	r.id, r.files = id, files
	return id, changed, nil
}

// touched looks at a large project only every so often, to keep short trials cheap.
func (r *Recorder) touched() bool {
	const fewFiles, pausePerFile = 64, 50 * time.Microsecond
	differs := func(path string) bool {
		now, before := stamp(r.stat(path)), r.files[path]
		return now.size != before.size || now.modified != before.modified
	}
	if time.Now().Before(r.nextLook) {
		return slices.ContainsFunc(r.named, differs)
	}
	if len(r.files) > fewFiles {
		r.nextLook = time.Now().Add(time.Duration(len(r.files)) * pausePerFile)
	}
	for path := range r.files {
		if differs(path) {
			return true
		}
	}
	return false
}

// stat returns nil unless trials see a regular file there.
func (r *Recorder) stat(path string) fs.FileInfo {
	if info, err := os.Stat(r.seenAt(path)); err == nil && info.Mode().IsRegular() {
		return info
	}
	return nil
}

func stamp(info fs.FileInfo) file {
	if info == nil {
		return file{}
	}
	return file{size: info.Size(), modified: info.ModTime().UnixNano()}
}

// seenAt returns where trials find one of the project's files.
func (r *Recorder) seenAt(path string) string {
	if inside := r.relative(path); r.Frozen != "" && filepath.IsLocal(inside) {
		return filepath.Join(r.Frozen, inside)
	}
	return path
}

func (r *Recorder) relative(path string) string {
	relative, _ := filepath.Rel(r.Dir, path) // both are absolute
	return relative
}

// candidates returns the paths of the code, those that the command names first.
func (r *Recorder) candidates(repo *repository) []string {
	const mostFiles = 20_000
	r.named = nil
	for _, path := range Named(r.seenAt(r.Dir), r.Words) {
		r.named = append(r.named, within(r.Dir, path))
	}
	paths := slices.AppendSeq(slices.Clone(r.named), maps.Keys(r.Pinned))
	// A file that is gone for now, as while an editor saves it, is still watched.
	paths = append(paths, slices.Sorted(maps.Keys(r.files))...)
	if r.Frozen != "" {
		for _, path := range Scan(r.Frozen) {
			paths = append(paths, filepath.Join(r.Dir, path))
		}
	}
	if repo != nil {
		for _, path := range repo.code {
			paths = append(paths, filepath.Join(repo.root, path))
		}
	}
	seen := map[string]bool{}
	paths = slices.DeleteFunc(paths, func(path string) bool {
		repeated := seen[path]
		seen[path] = true
		return repeated || IsSweepFile(r.seenAt(path)) && r.Pinned[path] == nil && !slices.Contains(r.named, path)
	})
	return paths[:min(len(paths), mostFiles)]
}

// read returns the state of every file, and the content of those that the
// commit would not bring back.
func (r *Recorder) read(repo *repository) (files map[string]file, contents map[string][]byte) {
	files, contents = map[string]file{}, map[string][]byte{}
	total := int64(0)
	for _, path := range r.candidates(repo) {
		f := stamp(r.stat(path))
		largest := int64(MaxFileSize)
		if slices.Contains(r.named, path) {
			largest = largestNamed
		}
		if f.size > largest || total+f.size > mostBytes {
			continue
		}
		total += f.size
		content, present := r.Pinned[path]
		if !present && f != (file{}) {
			content, present = head(r.seenAt(path), largest), true
		}
		if present {
			f.sum = sha256.Sum256(content)
			if !r.isCommitted(repo, path, content) {
				contents[path] = content
			}
		}
		files[path] = f
	}
	return files, contents
}
