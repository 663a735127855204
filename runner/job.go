package runner

import (
	"slices"
	"sync/atomic"
	"time"

	"sweeptui/runner/adapter"
	"sweeptui/runner/backend"
	"sweeptui/runner/backend/keeper"
	"sweeptui/runner/engine"
	"sweeptui/runner/logs"
	"sweeptui/runner/logs/diagnose"
	"sweeptui/runner/spec/command"
	"sweeptui/runner/store/event"
	"sweeptui/runner/store/state"
	"sweeptui/runner/workspace"
	"sweeptui/sched"
)

// job is the files and processes of one attempt.
type job struct {
	*setting
	ref      engine.Ref
	values   command.Values
	work     backend.Job
	logs     diagnose.Logs
	follower *logs.Follower
	attempt  *workspace.Attempt
	// logged is the size of both logs at the last look.
	logged atomic.Int64
	// rayAskedAt is when its Ray was last checked for a lack of resources.
	rayAskedAt time.Time
}

func (r *Runner) newJob(t *state.Trial) *job {
	return &job{setting: r.setting, values: r.values(t), logs: diagnose.Logs{Paths: r.folder.Logs(t.ID)}}
}

// describe gives the backend's job all but its command.
func (j *job) describe(launched *event.Launched) {
	j.work = backend.Job{Trial: launched.Trial, Attempt: launched.Attempt, Size: launched.Reserved, Folder: j.values.TrialDir, Exits: j.home.Exits(),
		Job: keeper.Job{Dir: launched.Dir, Stdout: j.logs.Paths[0], Stderr: j.logs.Paths[1], Grace: j.plan.Sweep.Limits.KillGrace}}
}

// newFollower must be called before the job starts, to tell its log files from
// those that were there at the given time.
func (j *job) newFollower(since time.Time) {
	sweep := j.plan.Sweep
	source := logs.Source{From: j.metricSource(), Stale: since}
	for i, path := range j.logs.Paths {
		source.Streams = append(source.Streams, logs.Stream{Path: path, Offset: j.logs.Offsets[i]})
	}
	query := logs.Query{Name: sweep.Metric.Name, Step: sweep.Metric.Step, Pattern: sweep.Metric.Pattern, Line: sweep.Metric.Line, Goals: sweep.Stop}
	query.Named = slices.DeleteFunc(sweep.Search.Scoring.Named(), func(name string) bool { return name == sched.Seconds })
	if query.Step == sched.Seconds {
		query.Step = ""
	}
	j.follower = logs.NewFollower(j.adaptReading(query, source))
}

func (r *Runner) follow(j *job) {
	go j.follower.Run(func(b logs.Batch) {
		if b.Last {
			r.reviewFiles(j)
		}
		r.send(engine.Read{Ref: j.ref, Batch: b})
	})
}

func (r *Runner) launch(j *job, unrecorded error) {
	err := unrecorded
	if err == nil {
		err = r.backend.Start(j.work)
	}
	if err != nil {
		r.step(engine.Refused{Ref: j.ref, Err: err})
		return
	}
	r.follow(j)
}

// adopt takes over an earlier runner's job, if it still runs or has finished by itself.
func (r *Runner) adopt(t *state.Trial) bool {
	// A job can be found only where it ran. In a log that all trials share, there
	// is no telling afterwards which lines were its own.
	findable := t.Attempt.Remote == r.sweep.Run.Remote && (t.Attempt.Remote || !r.plan.Sweep.Metric.Shared)
	return findable && r.backend.Adopt(r.launchedJob(t).work)
}

func (r *Runner) launchedJob(t *state.Trial) *job {
	j := r.newJob(t)
	j.logs.Offsets = t.Attempt.Offsets
	j.describe(t.Attempt.Launched)
	return j
}

func (r *Runner) followAdopted(ref engine.Ref) {
	t := r.sweep.Trial(ref.Trial)
	j := r.launchedJob(t)
	j.ref, r.jobs[ref.Lease] = ref, j
	r.adoptFiles(j)
	j.newFollower(t.Attempt.LaunchedAt)
	r.follow(j)
}

func (r *Runner) diagnose(j *job, exit keeper.Exit) {
	sweep, printed := j.plan.Sweep, r.sweep.Trial(j.ref.Trial).Numbers.Names()
	r.inBackground(func() engine.Input {
		if exit.Code != 0 {
			return engine.Diagnosed{Ref: j.ref, Outcome: diagnose.Failure(exit, j.logs, j.work.Size.GPU), OnGPU: !exit.OutOfMemory}
		}
		outcome := diagnose.NoMetric(sweep.Metric.Name, printed, j.metricSource())
		outcome.Detail += adapter.Hint(sweep, j.values.TrialDir)
		return engine.Diagnosed{Ref: j.ref, Outcome: outcome}
	})
}
