package slurm

import (
	"context"
	"errors"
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
	"sweeptui/text"
)

// harmful matches the inherited variables that Slurm's commands must not see.
// sbatch hands its whole environment to the job.
var harmful = regexp.MustCompile(`^(` + strings.Join([]string{
	// The user's defaults could hide jobs, ask questions, or make a job that cannot be followed.
	`(SQUEUE|SINFO|SCANCEL|SCONTROL)_`,
	`SBATCH_(EXPORT|ARRAY_INX|WAIT)=`,
	// What an enclosing allocation says of itself would pass for the new job's.
	`SLURM_(JOB|STEP|ARRAY_|TASK|NTASKS|NPROCS|NNODES|NODE|PROCID|LOCALID|GTIDS|MEM_|CPU|GPU|TRES_|THREADS_PER_CORE|DISTRIBUTION|EXPORT_ENV|SRUN_|LAUNCH_|PTY_|PMI|HET_|RESTART_COUNT)`,
	`SRUN_CPUS_PER_TASK=|PMIX?_`,
	// This machine's devices are not the node's.
	`(CUDA|HIP|ROCR)_VISIBLE_DEVICES=|GPU_DEVICE_ORDINAL=`,
}, "|") + `)`)

// client runs Slurm's commands for one sweep.
type client struct{ options }

// invocation is one run of one of those commands.
type invocation struct {
	program string
	args    []string
	input   string
	// hidden names further variables that it must not see.
	hidden []string
}

// call returns a command's output. It gives up after a minute, or when ctx ends.
func (c client) call(ctx context.Context, in invocation) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	if cluster := c.get("clusters"); cluster != "" {
		in.args = append([]string{"--clusters=" + cluster}, in.args...)
	}
	var complaint strings.Builder
	cmd := exec.CommandContext(ctx, in.program, in.args...)
	cmd.Stdin, cmd.Stderr = strings.NewReader(in.input), &complaint
	cmd.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return harmful.MatchString(variable) || slices.Contains(in.hidden, name)
	})
	// Ctrl-C is for the runner, which then needs these commands to work.
	cmd.SysProcAttr, cmd.WaitDelay = &syscall.SysProcAttr{Setpgid: true}, time.Second
	out, err := cmd.Output()
	switch {
	case err == nil:
		return string(out), nil
	case ctx.Err() != nil:
		return "", fmt.Errorf("%s timed out", in.program)
	case complaint.Len() > 0:
		return "", errors.New(text.Clean(strings.ReplaceAll(strings.TrimSpace(complaint.String()), "\n", "; ")))
	}
	return "", fmt.Errorf("%s: %w", in.program, err)
}

// passing matches the complaints of sbatch that time will mend. Its exit code is
// 1 for these as for a job that is refused. Every refusal by accounting mentions
// a "job submit limit", so only the reason before that tells them apart.
var passing = regexp.MustCompile(`(?i)unable to contact|timed out|temporarily|rate limit|connect failure|zero bytes|standby mode|problem talking to database|(Max|Grp)Submit`)

// submit returns the new job's number.
func (c client) submit(j *job, script string) (string, error) {
	args, hidden := c.request(j.Size)
	args = append(args, "--parsable", "--job-name="+j.name, "--chdir="+j.Folder, "--output=slurm.log", "--open-mode=append")
	out, err := c.call(context.Background(), invocation{program: "sbatch", args: args, input: script, hidden: hidden})
	lines := strings.Split(strings.TrimSpace(out), "\n")
	id, _, _ := strings.Cut(lines[len(lines)-1], ";")
	return id, err
}

// rehearse returns sbatch's objection to a job of that size, and submits nothing.
func (c client) rehearse(size resources.Size) error {
	args, hidden := c.request(size)
	_, err := c.call(context.Background(), invocation{program: "sbatch", args: append(args, "--test-only"), input: "#!/bin/sh\n", hidden: hidden})
	return err
}

// entry is a job as squeue lists it.
type entry struct{ id, state, node, reason string }

// list returns this user's jobs with the given names, also those that ended
// in the last few minutes.
func (c client) list(names []string) (map[string]entry, error) {
	out, err := c.call(context.Background(), invocation{program: "squeue", args: []string{"--noheader", "--all", "--states=all",
		"--user=" + strconv.Itoa(os.Getuid()), "--name=" + strings.Join(names, ","), "--format=%j|%i|%T|%N|%r"}})
	entries := map[string]entry{}
	for line := range strings.Lines(out) {
		if cells := strings.SplitN(strings.TrimSpace(line), "|", 5); len(cells) == 5 {
			entries[cells[0]] = entry{cells[1], cells[2], cells[3], cells[4]}
		}
	}
	return entries, err
}

// cancel has the job's name checked too, in case its number was given out again.
func (c client) cancel(ctx context.Context, name, id string, options ...string) error {
	_, err := c.call(ctx, invocation{program: "scancel", args: append(options, "--name="+name, id)})
	return err
}
