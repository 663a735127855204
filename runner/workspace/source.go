package workspace

import (
	"bytes"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
)

// Bounds on the search for source, in entries of folders.
const (
	// crowded is more than a folder of source holds.
	crowded = 5000
	// mostBarren may be seen below a folder without any source among them.
	mostBarren  = 2000
	mostScanned = 100_000
)

// list returns up to most of a folder's entries, by name, or all if most is
// negative. A folder that cannot be read has none.
func list(dir string, most int) []fs.DirEntry {
	folder, err := os.Open(dir)
	if err != nil {
		return nil
	}
	defer folder.Close()
	entries, _ := folder.ReadDir(most) // an empty folder gives io.EOF
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return entries
}

// head returns the first bytes of a file, or nothing if it cannot be read.
func head(path string, most int64) []byte {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil // opening a pipe would block
	}
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, most))
	return start
}

// scanner finds a project's source files. It follows no link to a folder, and
// stays out of data, outputs and what isForeign.
type scanner struct {
	root  string
	files []string
	seen  int
}

func findSource(root string) []string {
	s := scanner{root: root}
	for _, dir := range s.visit(".") {
		s.descend(dir)
	}
	return s.files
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
	path, most := filepath.Join(s.root, dir), crowded
	if dir == "." {
		most = -1
	} else if isForeign(path) {
		return nil
	}
	entries := list(path, most)
	s.seen += min(len(entries), crowded) + 1
	if len(entries) == most || dir != "." && !mayHoldSource(dir, entries) {
		return nil
	}
	for _, e := range entries {
		if inner := filepath.Join(dir, e.Name()); e.IsDir() {
			folders = append(folders, inner)
		} else if isSource(inner) {
			s.files = append(s.files, inner)
		}
	}
	return folders
}

// mayHoldSource lets pass conf/data, and a package that is named data or models.
func mayHoldSource(dir string, entries []fs.DirEntry) bool {
	name := filepath.Base(dir)
	if !isData(name) && !outputName.MatchString(name) || configWord.MatchString(filepath.Dir(dir)) {
		return true
	}
	return slices.ContainsFunc(entries, func(e fs.DirEntry) bool {
		if dir == name && isData(name) {
			return e.Name() == "__init__.py" // not just the script that fetched the data
		}
		return isSource(e.Name())
	})
}

// isExecutable goes by the content, since some disks mark every file so.
func isExecutable(path string) bool {
	start := head(path, 4)
	return bytes.HasPrefix(start, []byte("#!")) || slices.Contains([]string{"\x7fELF", "\xcf\xfa\xed\xfe"}, string(start))
}

// vocabulary is the words of a sweep file and of the code that it runs. It tells
// which files that code may use, in any language, and errs towards too many.
type vocabulary map[string]bool

func splitsWords(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }

func (v vocabulary) add(text []byte) {
	for word := range bytes.FieldsFuncSeq(text, splitsWords) {
		if !v[string(word)] {
			v[string(word)] = true
		}
	}
}

// mentions reports whether the name of a file or folder, without its ending, is among the words.
func (v vocabulary) mentions(path string) bool {
	name := filepath.Base(path)
	words := strings.FieldsFunc(strings.TrimSuffix(name, filepath.Ext(name[1:])), splitsWords)
	return len(words) > 0 && !slices.ContainsFunc(words, func(word string) bool { return !v[word] })
}

// uses reports whether code with these words may load a source file. Settings and
// a package's own modules are loaded by their folder's name.
func (v vocabulary) uses(path string) bool {
	byFolder := !programName.MatchString(path) || strings.HasPrefix(filepath.Base(path), "__")
	return v.mentions(path) || byFolder && filepath.Dir(path) != "." && v.mentions(filepath.Dir(path))
}
