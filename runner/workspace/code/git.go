package code

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
)

// repository is the git working tree that holds a project. Its paths are
// relative to root.
type repository struct {
	root string
	// commit is empty before the first one.
	commit string
	// committed holds the files that are just as the commit has them.
	committed map[string]bool
	// changed are the tracked files that differ from the commit, or are gone.
	changed []string
	// code is what may affect a trial, tracked or not.
	code []string
}

// noCode is what people write, or trials do, without changing what runs.
var noCode = regexp.MustCompile(`(?i)\.(md|rst|tex|pdf|html|ipynb|png|jpe?g|svg|gif|csv|tsv|log|out|jsonl?|pyc|pt|pth|ckpt|pkl|npy|npz)$|(^|/)(README|LICENSE|NOTES|\.git)[^/]*$`)

// openRepository returns nil if dir is in none, or git cannot tell of it.
func openRepository(dir string) *repository {
	r := &repository{root: dir, committed: map[string]bool{}}
	for {
		if _, err := os.Stat(filepath.Join(r.root, ".git")); err == nil {
			break
		}
		if r.root == filepath.Dir(r.root) {
			return nil
		}
		r.root = filepath.Dir(r.root)
	}
	tracked, ok := r.list("ls-files", "-z")
	if !ok {
		return nil
	}
	if commit, err := r.git("rev-parse", "--verify", "HEAD"); err == nil {
		r.changed, ok = r.list("diff", "-z", "--name-only", "--no-renames", "HEAD", "--")
		if !ok {
			return nil
		}
		r.commit = strings.TrimSpace(commit)
		for _, path := range tracked {
			r.committed[path] = true
		}
		for _, path := range r.changed {
			delete(r.committed, path)
		}
	}
	r.findCode(tracked)
	return r
}

func (r *repository) findCode(tracked []string) {
	if _, err := os.Stat(filepath.Join(r.root, ".gitmodules")); err == nil {
		if all, ok := r.list("ls-files", "-z", "--recurse-submodules"); ok {
			tracked = all
		}
	}
	r.code = slices.DeleteFunc(tracked, func(path string) bool { return noCode.MatchString(path) && !IsSource(path) })
	// Git names an untracked folder without going through it, which Scan does within bounds.
	untracked, _ := r.list("ls-files", "-z", "--others", "--exclude-standard", "--directory")
	s := scanner{root: r.root}
	for _, path := range untracked {
		dir, isFolder := strings.CutSuffix(path, "/")
		switch {
		case isFolder:
			s.descend(dir)
		case IsSource(path):
			s.files = append(s.files, path)
		}
	}
	// Scripts write out their settings, so a new file of those is code only under a name such as configs.
	for _, path := range s.files {
		if program.MatchString(filepath.Base(path)) || ofConfig.MatchString(filepath.Dir(path)) {
			r.code = append(r.code, path)
		}
	}
}

func (r *repository) list(args ...string) ([]string, bool) {
	out, err := r.git(args...)
	return strings.FieldsFunc(out, func(c rune) bool { return c == 0 }), err == nil
}

func (r *repository) git(args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), 20*time.Second)
	defer cancel()
	git := exec.CommandContext(ctx, "git", args...)
	// Without the lock, the user's own git commands never find the index busy.
	git.Dir, git.Env, git.WaitDelay = r.root, append(os.Environ(), "GIT_OPTIONAL_LOCKS=0"), time.Second
	out, err := git.Output()
	return string(out), err
}
