package workspace

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// editableRoots returns the folders of a project, from dir, that Python imports
// from by their absolute paths, because of "pip install -e".
func editableRoots(dir string, words []string) (roots []string) {
	prefixes := []string{os.Getenv("VIRTUAL_ENV"), os.Getenv("CONDA_PREFIX"), filepath.Join(dir, ".venv"), filepath.Join(os.Getenv("HOME"), ".local")}
	for _, word := range words {
		if !strings.HasPrefix(filepath.Base(word), "python") {
			continue
		}
		if !strings.Contains(word, "/") {
			word, _ = exec.LookPath(word) // then there is no such environment
		} else if !filepath.IsAbs(word) {
			word = filepath.Join(dir, word)
		}
		prefixes = append(prefixes, filepath.Dir(filepath.Dir(word)))
	}
	inProject := regexp.MustCompile(`(?m)(^|['"])(` + regexp.QuoteMeta(dir) + `(/[^'"\n]*)?)($|['"])`)
	for _, prefix := range slices.DeleteFunc(prefixes, func(prefix string) bool { return !filepath.IsAbs(prefix) }) {
		for _, pattern := range []string{"*.pth", "__editable__*_finder.py"} {
			files, _ := filepath.Glob(filepath.Join(prefix, "lib/python*/*-packages", pattern)) // a bad pattern matches nothing
			for _, file := range files {
				for _, match := range inProject.FindAllSubmatch(head(file, smallFile), -1) {
					root := string(match[2])
					if filepath.Ext(file) == ".py" {
						root = filepath.Dir(root) // a finder names the package itself
					}
					if path := relative(dir, root); within(dir, root) && !slices.Contains(roots, path) {
						roots = append(roots, path)
					}
				}
			}
		}
	}
	return roots
}

// pythonEnv returns the variables by which Python imports a trial's copy of the
// project, and uv leaves the project's environment pointing at the original.
func pythonEnv(dir, work string, roots []string, pythonPath string) (env []string) {
	var paths []string
	for _, path := range filepath.SplitList(pythonPath) {
		if real := resolve(path); filepath.IsAbs(path) && within(dir, real) && stat(filepath.Join(work, relative(dir, real))) != nil {
			path = filepath.Join(work, relative(dir, real))
		}
		paths = append(paths, path)
	}
	for _, root := range roots {
		paths = append(paths, filepath.Join(work, root))
	}
	if moved := strings.Join(paths, ":"); moved != pythonPath {
		env = append(env, "PYTHONPATH="+moved)
	}
	if os.Getenv("UV_PROJECT") == "" && stat(filepath.Join(dir, "pyproject.toml")) != nil {
		env = append(env, "UV_PROJECT="+dir)
	}
	return env
}
