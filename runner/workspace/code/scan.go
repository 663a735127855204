package code

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// MaxFileSize is the size above which a file is taken for data.
const MaxFileSize = 1 << 20

var (
	program   = regexp.MustCompile(`(?i)\.(py|pyx|sh|bash|r|jl|js|ts|lua|pl|rb|m|go|rs|c|cc|cpp|cu|cuh|h|hpp|java|scala)$|^Makefile$`)
	settings  = regexp.MustCompile(`(?i)\.(ya?ml|toml|ini|cfg|conf|gin|jsonnet)$`)
	ofConfig  = regexp.MustCompile(`(?i)(^|[/_.-])(conf|configs?|cfgs?|settings|hparams)([/_.-]|$)`)
	dataName  = regexp.MustCompile(`(?i)(^|[_-])(data|datasets?|cache|downloads?)$|^(\w*mnist|cifar[\w-]*|imagenet\w*)$`)
	outputDir = regexp.MustCompile(`(?i)^(out|outputs?|multirun|runs?|logs?|logdir|\w+_logs|wandb|mlruns|tensorboard|checkpoints?|ckpts?|results?|ray_results|saved_models|work_dirs?)$`)
)

// IsSource reports whether a relative path names a program or its settings.
// JSON is as often a result, so it counts only under a name such as configs.
func IsSource(path string) bool {
	name := filepath.Base(path)
	return program.MatchString(name) || settings.MatchString(name) || filepath.Ext(name) == ".json" && ofConfig.MatchString(path)
}

var commandKey = regexp.MustCompile(`(?im)^\s*command\s*=`)

// IsSweepFile reports whether a file describes a sweep, and so is no part of
// the code that any sweep runs.
func IsSweepFile(path string) bool {
	if filepath.Ext(path) != ".toml" {
		return false
	}
	top, _, _ := bytes.Cut(head(path, MaxFileSize), []byte("\n["))
	return !bytes.HasPrefix(top, []byte("[")) && commandKey.Match(bytes.TrimPrefix(top, []byte("\ufeff")))
}

// IsData reports whether a folder's name says that it holds data or a cache.
func IsData(name string) bool { return dataName.MatchString(name) }

// IsOutput reports whether a folder's name is one that training writes under.
func IsOutput(name string) bool { return outputDir.MatchString(name) }

// IsForeign reports whether a folder belongs to a tool: it is hidden, an
// environment, or a sweep's own.
func IsForeign(dir string) bool {
	name := filepath.Base(dir)
	if strings.HasPrefix(name, ".") || slices.Contains([]string{"__pycache__", "node_modules", "site-packages"}, name) {
		return true
	}
	return slices.ContainsFunc([]string{"pyvenv.cfg", "conda-meta", "events.jsonl"}, func(marker string) bool {
		_, err := os.Lstat(filepath.Join(dir, marker))
		return err == nil
	})
}

// Bounds on a scan, in entries of folders.
const (
	// MaxEntries is the most that a folder of source holds.
	MaxEntries = 5000
	// mostBarren may be seen below a folder without any source among them.
	mostBarren  = 2000
	mostScanned = 100_000
)

// ReadFolder returns a folder's entries by name. whole is false if there are
// more than MaxEntries.
func ReadFolder(dir string) (entries []fs.DirEntry, whole bool, err error) {
	folder, err := os.Open(dir)
	if err != nil {
		return nil, false, err
	}
	defer folder.Close()
	entries, _ = folder.ReadDir(MaxEntries + 1) // an empty folder gives io.EOF
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return entries, len(entries) <= MaxEntries, nil
}

// Scan returns the source files below a folder, relative to it. It follows no
// link, and stays out of data, outputs and what IsForeign.
func Scan(root string) []string {
	s := scanner{root: root}
	for _, dir := range s.visit(".") {
		s.descend(dir)
	}
	return s.files
}

type scanner struct {
	root  string
	files []string
	seen  int
}

// descend goes breadth first, since source lies nearer the top than data does.
func (s *scanner) descend(dir string) {
	lastFind := s.seen
	for queue := []string{dir}; len(queue) > 0 && s.seen-lastFind < mostBarren && s.seen < mostScanned; {
		found := len(s.files)
		queue = append(queue[1:], s.visit(queue[0])...)
		if len(s.files) > found {
			lastFind = s.seen
		}
	}
}

// visit takes a folder's source files, and returns the folders in it.
func (s *scanner) visit(dir string) (folders []string) {
	path := filepath.Join(s.root, dir)
	if dir != "." && IsForeign(path) {
		return nil
	}
	entries, whole, _ := ReadFolder(path) // what cannot be read holds no source
	s.seen += len(entries) + 1
	if dir != "." && (!whole || !mayHoldSource(dir, entries)) {
		return nil
	}
	for _, e := range entries {
		switch inner := filepath.Join(dir, e.Name()); {
		case e.IsDir():
			folders = append(folders, inner)
		case e.Type().IsRegular() && IsSource(inner):
			s.files = append(s.files, inner)
		}
	}
	return folders
}

// mayHoldSource lets pass a package that is named data, and conf/data.
func mayHoldSource(dir string, entries []fs.DirEntry) bool {
	name := filepath.Base(dir)
	if !IsData(name) && !IsOutput(name) || ofConfig.MatchString(filepath.Dir(dir)) {
		return true
	}
	return slices.ContainsFunc(entries, func(e fs.DirEntry) bool {
		return e.Name() == "__init__.py" || dir != name && program.MatchString(e.Name())
	})
}
