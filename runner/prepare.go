package runner

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"time"

	"sweeptui/runner/engine"
	"sweeptui/runner/spec/command"
	"sweeptui/runner/store/folder"
	"sweeptui/runner/workspace"
	"sweeptui/sched/space"
)

// prepare gets an attempt ready in the background.
func (r *Runner) prepare(e engine.Prepare) {
	t := r.sweep.Trial(e.Trial)
	j := r.newJob(t)
	j.ref, r.jobs[e.Lease] = e.Ref, j
	j.values.Until = e.Launched.Until
	j.attempt = &workspace.Attempt{Sweep: j.plan.Sweep}
	r.files.spare(t.ID)
	// Only a forked trial's first attempt starts from its parent's checkpoint.
	parent := t.Parent
	if t.Attempt.Number > 0 {
		parent = 0
	}
	var err error
	j.values.Port, err = r.shares.ports.Take(e.Lease)
	if err == nil {
		err = r.anchor.Check()
	}
	if err != nil {
		r.step(engine.Prepared{Ref: e.Ref, Err: err})
		return
	}
	r.inBackground(func() engine.Input {
		defer r.files.lock(e.Trial)()
		return j.prepare(e, parent, r.files.Workspace)
	})
}

// prepare writes the attempt's folder, and works out its command.
func (j *job) prepare(e engine.Prepare, parent int, w *workspace.Workspace) engine.Prepared {
	sweep, launched := j.plan.Sweep, &e.Launched
	line, err := sweep.Command.Fill(j.values)
	if err != nil {
		return engine.Prepared{Ref: e.Ref, Failure: err.Error()}
	}
	if err := j.writeFolder(parent); err != nil {
		return engine.Prepared{Ref: e.Ref, Err: unwritable(err)}
	}
	j.attempt.Values = j.values
	place, err := w.Prepare(j.attempt)
	if err != nil {
		return engine.Prepared{Ref: e.Ref, Err: err}
	}
	line.Shell, line.Argv = place.Redirect(line.Shell), slices.Clone(line.Argv)
	for i, arg := range line.Argv {
		line.Argv[i] = place.Redirect(arg)
	}
	launched.Command, launched.Dir = line.Shell, place.Dir
	launched.Offsets, launched.Code = j.logs.Offsets, place.Code
	launched.NeedsRunner = sweep.Adapter.PassesParams() || place.Isolated || sweep.InSegments() || sweep.Config != nil
	for _, v := range sweep.Env {
		launched.Env = append(launched.Env, v.Name+"="+place.Redirect(v.Value.Text(j.values)))
	}
	j.describe(launched)
	j.work.Env = slices.Concat(j.confine(e, line), launched.Env, place.Env)
	j.adapt(launched)
	j.newFollower(time.Now())
	return engine.Prepared{Ref: e.Ref, Launched: launched}
}

// writeFolder also notes how much earlier attempts have written to the logs.
func (j *job) writeFolder(parent int) (err error) {
	v := j.values
	if os.Mkdir(v.TrialDir, 0o777) != nil {
		err = os.MkdirAll(v.TrialDir, 0o777)
		j.logs.Offsets = j.logs.Sizes()
		os.Remove(filepath.Join(v.TrialDir, folder.CleanedMark))
		err = cmp.Or(err, j.dropVoidFiles())
	}
	switch {
	case err != nil:
	case parent != 0:
		err = workspace.CopyFolder(j.home.Checkpoint(parent), v.CheckpointDir)
	case j.plan.Sweep.Uses(command.CheckpointDir):
		err = os.MkdirAll(v.CheckpointDir, 0o777)
	}
	params := space.Table(v.Point.Nested(v.Paths)).JSON() + "\n"
	return cmp.Or(err, os.WriteFile(v.ParamsFile, []byte(params), 0o666))
}

// dropVoidFiles leaves a trial that is repeated nothing to go on from but its logs.
func (j *job) dropVoidFiles() error {
	mark := filepath.Join(j.values.TrialDir, voidMark)
	if _, err := os.Stat(mark); err != nil {
		return nil
	}
	entries, err := os.ReadDir(j.values.TrialDir)
	for _, e := range entries {
		if path := filepath.Join(j.values.TrialDir, e.Name()); path != mark && !slices.Contains(j.logs.Paths[:], path) {
			err = cmp.Or(err, os.RemoveAll(path))
		}
	}
	if err != nil {
		return err
	}
	return os.Remove(mark)
}
