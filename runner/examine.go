package runner

import (
	"context"
	"os"
	"slices"
	"time"

	"sweeptui/resources/proc"
	"sweeptui/runner/engine"
	"sweeptui/runner/logs/diagnose"
)

// askRayEvery is how often Ray's monitor says what waits to be scheduled.
const askRayEvery = 5 * time.Second

// look makes the checks that are cheap enough for any trial between two reports.
func (r *Runner) look(j *job) {
	x := r.examinationOf(j)
	asksRay := x.Keeper != 0 && time.Since(j.rayAskedAt) >= askRayEvery
	if asksRay {
		j.rayAskedAt = time.Now()
	}
	r.inBackground(func() engine.Input {
		sizes := j.logs.Sizes()
		size := sizes[0] - j.logs.Offsets[0] + sizes[1] - j.logs.Offsets[1]
		looked := engine.Looked{Ref: j.ref, Grew: j.logged.Swap(size) != size}
		warned := false
		if looked.Grew && x.RayShare != nil {
			_, warned = diagnose.Unschedulable(j.logs, *x.RayShare)
		}
		if warned || asksRay && diagnose.Starved(x.Keeper) {
			finding := x.run()
			looked.Cause, looked.Starved = finding.Cause, finding.Starved
		}
		return looked
	})
}

func (r *Runner) examine(j *job) {
	x := r.examinationOf(j)
	r.inBackground(func() engine.Input {
		finding := x.run()
		return engine.Examined{Ref: j.ref, Summary: finding.Summary, Cause: finding.Cause, Starved: finding.Starved, Behind: j.follower.Behind()}
	})
}

// examination is all that it takes to examine an attempt off the runner's goroutine.
type examination struct {
	diagnose.Subject
	processes []proc.ID
	file      string
}

func (r *Runner) examinationOf(j *job) examination {
	attempt := r.sweep.Trial(j.ref.Trial).Attempt
	x := examination{diagnose.Subject{Keeper: attempt.Keeper.PID, Logs: j.logs, Capacity: j.plan.Report.Site.Largest()}, slices.Clone(attempt.Processes), j.home.Hang(j.ref.Trial)}
	if j.plan.Sweep.Resources.DeclaresCPUs {
		x.RayShare = &j.work.Size
	}
	return x
}

// run also saves what it finds in the trial's folder.
func (x examination) run() diagnose.Finding {
	finding := diagnose.Examine(context.Background(), x.Subject)
	// If the attempt has ended meanwhile, its keeper may have been running the next trial.
	if x.Keeper != 0 && !slices.ContainsFunc(x.processes, proc.ID.Alive) {
		return diagnose.Finding{Summary: "it has just exited"}
	}
	_ = os.WriteFile(x.file, []byte(finding.Details), 0o666) // the journal has the summary
	return finding
}
