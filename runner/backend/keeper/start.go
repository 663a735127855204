package keeper

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"sweeptui/resources/proc"
)

func (k *keeper) start(job Job) (*tree, error) {
	if err := k.scratch.prepare(); err != nil && !job.NeedsNoDisk {
		return nil, fmt.Errorf("making a temporary folder: %w", err)
	}
	out, err := openOutput(job)
	if err != nil {
		return nil, err
	}
	k.oom.mark()
	pid, err := spawn(job, k.environment(job), out)
	if err != nil {
		out.close()
		return nil, err
	}
	out.follow()
	root, _ := proc.Read(pid) // an unreaped child can always be read
	t := &tree{root: root.ID, output: out, oom: &k.oom, freezer: proc.Freezer{Root: os.Getpid()},
		exited: make(chan proc.Status, 1), gone: make(chan struct{})}
	go t.reap(pid)
	return t, nil
}

func spawn(job Job, env []string, out *output) (pid int, err error) {
	program, err := lookPath(job.Argv[0], job.Dir, env)
	if err != nil {
		return 0, err
	}
	stdin, err := open(os.DevNull, syscall.O_RDONLY)
	if err != nil {
		return 0, err
	}
	defer syscall.Close(stdin)
	stdout, stderr := out.inlets()
	attributes := &syscall.ProcAttr{
		Dir: job.Dir, Env: env, Files: []uintptr{uintptr(stdin), stdout, stderr},
		// In a group of its own, a trial's "kill 0" does not reach the keeper.
		Sys: &syscall.SysProcAttr{Setpgid: true},
	}
	proc.StartOn(job.Cores, func() { pid, err = syscall.ForkExec(program, job.Argv, attributes) })
	if err != nil {
		return 0, fmt.Errorf("%s in %s: %w", job.Argv[0], job.Dir, err)
	}
	return pid, nil
}

// open spares the five system calls with which os.OpenFile tries to poll a file.
func open(path string, flags int) (fd int, err error) {
	fd, err = syscall.Open(path, flags|syscall.O_CLOEXEC, 0o666)
	if err != nil {
		return fd, &os.PathError{Op: "open", Path: path, Err: err}
	}
	return fd, nil
}

func openToAppend(path string) (*os.File, error) {
	fd, err := open(path, syscall.O_RDWR|syscall.O_CREAT|syscall.O_APPEND)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(fd), path), nil
}

func (k *keeper) environment(job Job) []string {
	// A tmux server of the trial's own is a descendant, and so can be ended.
	changes := []string{"TMUX", "TMUX_PANE", "TMUX_TMPDIR=" + k.scratch.short, "PWD=" + job.Dir}
	if os.Getenv("RAY_TMPDIR") == "" {
		changes = append(changes, "RAY_TMPDIR="+k.scratch.short)
	}
	return changed(os.Environ(), append(changes, job.Env...))
}

// changed applies changes as in Job.Env. Of several to one name, the last holds.
func changed(env, changes []string) []string {
	nameOf := func(entry string) string {
		name, _, _ := strings.Cut(entry, "=")
		return name
	}
	last := make(map[string]int, len(changes))
	for i, change := range changes {
		last[nameOf(change)] = i
	}
	env = slices.DeleteFunc(env, func(entry string) bool {
		_, replaced := last[nameOf(entry)]
		return replaced
	})
	for i, change := range changes {
		if name := nameOf(change); name != change && last[name] == i {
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
			if path := folder + "/" + program; isProgram(path) {
				return path, nil
			}
		}
	}
	return "", fmt.Errorf("the program %q was not found on PATH", program)
}

func isProgram(path string) bool {
	if unix.Access(path, unix.X_OK) != nil {
		return false
	}
	info, err := os.Stat(path)
	return err == nil && !info.IsDir()
}

func unstarted(err error) Exit {
	const commandNotFound = 127
	return Exit{Status: proc.Status{Code: commandNotFound}, Unstarted: err.Error()}
}
