package keeper

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"sweeptui/resources/proc"
)

func (k keeper) start(job Job) (*tree, error) {
	var files []uintptr
	for i, path := range []string{os.DevNull, job.Stdout, job.Stderr} {
		flags := syscall.O_WRONLY | syscall.O_CREAT | syscall.O_APPEND
		if i == 0 {
			flags = syscall.O_RDONLY
		}
		fd, err := syscall.Open(path, flags|syscall.O_CLOEXEC, 0o666)
		if err != nil {
			return nil, &os.PathError{Op: "open", Path: path, Err: err}
		}
		defer syscall.Close(fd)
		files = append(files, uintptr(fd))
	}
	env := k.environment(job)
	program, err := lookPath(job.Argv[0], job.Dir, env)
	if err != nil {
		return nil, err
	}
	k.oom.mark()
	t := &tree{oom: k.oom, exited: make(chan proc.Status, 1), gone: make(chan struct{})}
	// In a group of its own, a trial's "kill 0" does not reach the keeper.
	pid, err := syscall.ForkExec(program, job.Argv, &syscall.ProcAttr{Dir: job.Dir, Env: env, Files: files, Sys: &syscall.SysProcAttr{Setpgid: true}})
	if err != nil {
		return nil, fmt.Errorf("%s in %s: %w", job.Argv[0], job.Dir, err)
	}
	root, _ := proc.Read(pid) // an unreaped child can always be read
	t.root = root.ID
	go t.reap(pid)
	return t, nil
}

func (k keeper) environment(job Job) []string {
	// A tmux server of the trial's own is a descendant, and so can be ended.
	changes := []string{"TMUX", "TMUX_PANE", "TMUX_TMPDIR=" + k.scratch, "PWD=" + job.Dir}
	if os.Getenv("RAY_TMPDIR") == "" {
		changes = append(changes, "RAY_TMPDIR="+k.scratch)
	}
	env := os.Environ()
	for _, change := range append(changes, job.Env...) {
		name, _, sets := strings.Cut(change, "=")
		env = slices.DeleteFunc(env, func(entry string) bool {
			return strings.HasPrefix(entry, name) && strings.HasPrefix(entry[len(name):], "=")
		})
		if sets {
			env = append(env, change)
		}
	}
	return env
}

// lookPath searches the job's PATH, not the keeper's.
func lookPath(program, dir string, env []string) (string, error) {
	if strings.Contains(program, "/") {
		return program, nil
	}
	for _, entry := range env {
		list, isPath := strings.CutPrefix(entry, "PATH=")
		if !isPath {
			continue
		}
		for _, folder := range filepath.SplitList(list) {
			if !filepath.IsAbs(folder) {
				folder = filepath.Join(dir, folder)
			}
			if path, err := exec.LookPath(filepath.Join(folder, program)); err == nil {
				return path, nil
			}
		}
	}
	return "", fmt.Errorf("the program %q was not found on PATH", program)
}

func (k keeper) emptyScratch() {
	entries, _ := os.ReadDir(k.scratch)
	for _, entry := range entries {
		_ = os.RemoveAll(filepath.Join(k.scratch, entry.Name())) // the next trial can do with leftovers
	}
}

func unstarted(err error) Exit {
	const commandNotFound = 127
	return Exit{Status: proc.Status{Code: commandNotFound}, Unstarted: err.Error()}
}
