package runner

import (
	"cmp"
	"fmt"
	"os"
	"time"

	"sweeptui/runner/adapter"
	"sweeptui/runner/backend/trialenv"
	"sweeptui/runner/engine"
	"sweeptui/runner/spec/command"
	"sweeptui/runner/workspace"
	"sweeptui/sched/space"
)

// prepare gets an attempt ready in the background, once other sweeps leave it room.
func (r *Runner) prepare(e engine.Prepare) {
	t := r.sweep.Trial(e.Trial)
	j := r.newJob(t)
	j.ref, r.jobs[e.Lease] = e.Ref, j
	j.values.Until = e.Launched.Until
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
	awaitTurn := r.claim(e.Ref, e.Demand)
	r.inBackground(func() engine.Input {
		gpus, err := awaitTurn()
		if err != nil {
			return engine.Prepared{Ref: e.Ref, Err: err}
		}
		e.Launched.GPUs = gpus
		prepared, notices := j.prepare(e, parent)
		for _, notice := range notices {
			r.send(engine.Notice{Text: notice})
		}
		return prepared
	})
}

// prepare writes the attempt's folder, and works out its command.
func (j *job) prepare(e engine.Prepare, parent int) (engine.Prepared, []string) {
	lock := &j.preparing[e.Trial%len(j.preparing)]
	lock.Lock()
	defer lock.Unlock()
	sweep, launched := j.plan.Sweep, &e.Launched
	line, err := sweep.Command.Fill(j.values)
	if err != nil {
		return engine.Prepared{Ref: e.Ref, Failure: err.Error()}, nil
	}
	if err := j.writeFolder(parent); err != nil {
		return engine.Prepared{Ref: e.Ref, Err: unwritable(err)}, nil
	}
	files, err := j.workspace.Prepare(j.values)
	if err != nil {
		return engine.Prepared{Ref: e.Ref, Err: err}, nil
	}
	launched.Command, launched.Dir = line.Shell, workspace.Dir(sweep, j.values.TrialDir)
	launched.Offsets, launched.Code = j.logs.Offsets, files.Code
	launched.NeedsRunner = sweep.Adapter.PassesParams() || sweep.Isolate.On || sweep.InSegments() || j.values.ConfigFile != ""
	for _, v := range sweep.Env {
		launched.Env = append(launched.Env, v.Name+"="+v.Value.Text(j.values))
	}
	own := trialenv.Trial{ID: e.Trial, Attempt: launched.Attempt, Seed: j.values.Seed, Dir: j.values.TrialDir,
		Reserved: launched.Reserved, Threads: e.Demand.Threads(), GPUs: launched.GPUs, Port: j.values.Port,
		SiteAssignsDevices: j.plan.Report.Site.AssignsDevices(),
		Ray:                trialenv.Ray{Confined: sweep.Resources.DeclaresCPUs, Version: sweep.Resources.RayVersion}}
	j.describe(launched)
	j.work.Argv, j.work.Env = line.Argv, adapter.Environment(sweep, string(j.home), append(own.Changes(), launched.Env...))
	j.newFollower(time.Now())
	return engine.Prepared{Ref: e.Ref, Launched: launched}, files.Notices
}

// writeFolder also notes how much earlier attempts have written to the logs.
func (j *job) writeFolder(parent int) (err error) {
	v := j.values
	if os.Mkdir(v.TrialDir, 0o777) != nil {
		err = os.MkdirAll(v.TrialDir, 0o777)
		j.logs.Offsets = j.logs.Sizes()
	}
	switch {
	case err != nil:
	case parent != 0:
		err = copyCheckpoint(j.home.Checkpoint(parent), v.CheckpointDir)
	case j.plan.Sweep.Uses(command.CheckpointDir):
		err = os.MkdirAll(v.CheckpointDir, 0o777)
	}
	params := space.Table(v.Point.Nested(v.Paths)).JSON() + "\n"
	return cmp.Or(err, os.WriteFile(v.ParamsFile, []byte(params), 0o666))
}

// copyCheckpoint starts over, since a crash may have left half a copy.
func copyCheckpoint(from, to string) error {
	if err := cmp.Or(os.RemoveAll(to), os.CopyFS(to, os.DirFS(from))); err != nil {
		return fmt.Errorf("copying the checkpoint in %s: %w", from, err)
	}
	return nil
}
