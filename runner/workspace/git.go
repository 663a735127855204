package workspace

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// repository is the git working tree that holds a project. Its paths are
// relative to root.
type repository struct {
	root, commit string
	// committed holds the files that git knows to be just as the commit has them.
	committed map[string]bool
	// changed are the other tracked files.
	changed []string
}

// openRepository returns nil if dir is in none with a commit, or git cannot tell of it.
func openRepository(dir string) *repository {
	r := &repository{root: dir, committed: map[string]bool{}}
	for stat(filepath.Join(r.root, ".git")) == nil {
		if r.root == filepath.Dir(r.root) {
			return nil
		}
		r.root = filepath.Dir(r.root)
	}
	commit, err := r.git("rev-parse", "--verify", "HEAD")
	if err != nil {
		return nil
	}
	tracked, err := r.git("ls-files", "-z", "-v")
	if err != nil {
		return nil
	}
	r.changed, err = r.git("diff", "-z", "--name-only", "--no-renames", "HEAD", "--")
	if err != nil {
		return nil
	}
	r.commit = strings.TrimSpace(commit[0])
	for _, line := range tracked {
		// Any tag but H marks a file that git has been told not to look at.
		if tag, path, _ := strings.Cut(line, " "); tag == "H" {
			r.committed[path] = true
		} else if stat(filepath.Join(r.root, path)) != nil {
			r.changed = append(r.changed, path)
		}
	}
	for _, path := range r.changed {
		delete(r.committed, path)
	}
	return r
}

// git returns a command's output, split at zero bytes.
func (r *repository) git(args ...string) ([]string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), 20*time.Second)
	defer cancel()
	git := exec.CommandContext(ctx, "git", args...)
	// Without the lock, the user's own git commands never find the index busy.
	git.Dir, git.Env, git.WaitDelay = r.root, append(os.Environ(), "GIT_OPTIONAL_LOCKS=0"), time.Second
	out, err := git.Output()
	return strings.FieldsFunc(string(out), func(c rune) bool { return c == 0 }), err
}
