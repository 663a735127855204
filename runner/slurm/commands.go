package slurm

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"sweeptui/resources"
	"sweeptui/runner/spec"
	"sweeptui/runner/text"
)

// A user's defaults for these commands could hide jobs or ask questions.
var ownDefaults = regexp.MustCompile(`^(SQUEUE|SINFO|SCANCEL)_`)

// call runs one of Slurm's commands, and returns its output.
func call(input, program string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	var complaint strings.Builder
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Env, cmd.Stdin, cmd.Stderr = slices.DeleteFunc(os.Environ(), ownDefaults.MatchString), strings.NewReader(input), &complaint
	// Ctrl-C is for the runner, which then needs these commands to work.
	cmd.SysProcAttr, cmd.WaitDelay = &syscall.SysProcAttr{Setpgid: true}, time.Second
	out, err := cmd.Output()
	switch {
	case ctx.Err() != nil:
		return "", fmt.Errorf("%s timed out", program)
	case err != nil && complaint.Len() > 0:
		return "", fmt.Errorf("%s", text.Clean(strings.TrimSpace(complaint.String())))
	case err != nil:
		return "", fmt.Errorf("%s: %w", program, err)
	}
	return string(out), nil
}

// passing matches the complaints of sbatch that time will mend. Its exit code
// is 1 for these as for a job that is refused.
var passing = regexp.MustCompile(`(?i)unable to contact|timed out|temporarily|connect failure|zero bytes|standby mode|MaxSubmit|job submit limit`)

// submit returns the new job's number.
func submit(j *job, settings spec.Slurm, script string) (string, error) {
	var args []string
	for _, option := range [][2]string{{"partition", settings.Partition}, {"account", settings.Account}, {"time", settings.Time}} {
		if option[1] != "" {
			args = append(args, "--"+option[0]+"="+option[1])
		}
	}
	if j.Size.Memory > 0 {
		args = append(args, fmt.Sprintf("--mem=%dM", int64((j.Size.Memory+resources.MiB-1)/resources.MiB)))
	}
	if j.Size.GPU > 0 {
		args = append(args, "--gres=gpu:"+strconv.Itoa(j.Size.GPU.Ceil()))
	}
	// The last of two options counts, and those that the sweep relies on come last.
	args = append(append(args, settings.Args...), "--parsable", "--no-requeue", "--nodes=1", "--ntasks=1",
		"--cpus-per-task="+strconv.Itoa(j.Size.CPU.Ceil()), "--job-name="+j.name, "--chdir="+j.Folder, "--output=slurm.log", "--open-mode=append")
	out, err := call(script, "sbatch", args...)
	lines := strings.Split(strings.TrimSpace(out), "\n")
	id, _, _ := strings.Cut(lines[len(lines)-1], ";")
	return id, err
}

// entry is a job as squeue lists it.
type entry struct{ id, state, node, reason string }

// list returns this user's jobs with the given names, also those that ended
// in the last few minutes.
func list(names []string) (map[string]entry, error) {
	out, err := call("", "squeue", "--noheader", "--all", "--states=all", "--user="+strconv.Itoa(os.Getuid()),
		"--name="+strings.Join(names, ","), "--format=%j|%i|%T|%N|%r")
	entries := map[string]entry{}
	for line := range strings.Lines(out) {
		if cells := strings.SplitN(strings.TrimSpace(line), "|", 5); len(cells) == 5 {
			entries[cells[0]] = entry{cells[1], cells[2], cells[3], cells[4]}
		}
	}
	return entries, err
}

// cancel has the job's name checked too, in case its number was given out again.
func cancel(j *job, options ...string) error {
	_, err := call("", "scancel", append(options, "--name="+j.name, j.id)...)
	return err
}
