package code

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var (
	module   = regexp.MustCompile(`^\w+(\.\w+)*$`)
	pyImport = regexp.MustCompile(`(?m)^[ \t]*(?:from[ \t]+(\.*)([\w.]*)[ \t]+)?import[ \t]+\(?\s*([\w., \t]+)`)
)

// Named returns the source files that a command's words name, as seen from
// dir, and the Python modules beside them that those import.
func Named(dir string, words []string) []string {
	const mostFiles = 2000
	var files []string
	add := func(path string) {
		info, err := os.Stat(within(dir, path))
		if err == nil && info.Mode().IsRegular() && len(files) < mostFiles && !slices.Contains(files, path) {
			files = append(files, path)
		}
	}
	addModule := func(folder, name string) {
		for part := range strings.SplitSeq(name, ".") {
			folder = filepath.Join(folder, part)
			add(folder + ".py")
			add(filepath.Join(folder, "__init__.py"))
		}
	}
	for i, word := range words {
		path := filepath.Clean(word)
		if IsSource(path) || !filepath.IsAbs(path) && isExecutable(within(dir, path)) {
			add(path)
		}
		if i > 0 && words[i-1] == "-m" && module.MatchString(word) {
			addModule(".", word)
			addModule(".", word+".__main__")
		}
	}
	// Python looks beside the script, or for -m in the working folder.
	roots := []string{"."}
	for _, script := range files {
		roots = append(roots, filepath.Dir(script))
	}
	roots = slices.Compact(slices.Sorted(slices.Values(roots)))
	for i := 0; i < len(files); i++ {
		if filepath.Ext(files[i]) != ".py" {
			continue
		}
		for _, match := range pyImport.FindAllStringSubmatch(string(head(within(dir, files[i]), MaxFileSize)), -1) {
			dots, from, folders := match[1], match[2], roots
			if dots != "" {
				folders = []string{filepath.Join(files[i], strings.Repeat("../", len(dots)))}
			}
			for item := range strings.SplitSeq(match[3], ",") {
				name, _, _ := strings.Cut(strings.TrimSpace(item), " ")
				for _, folder := range folders {
					addModule(folder, strings.Trim(from+"."+name, "."))
				}
			}
		}
	}
	return files
}

func within(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

// isExecutable goes by the content, since some disks mark every file so.
func isExecutable(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	start := head(path, 4)
	return bytes.HasPrefix(start, []byte("#!")) || slices.Contains([]string{"\x7fELF", "\xcf\xfa\xed\xfe"}, string(start))
}

// head returns the first bytes of a file, or nothing if it cannot be read.
func head(path string, most int64) []byte {
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, most))
	return start
}
