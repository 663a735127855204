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
	p := r.patient(j)
	asksRay := p.RayShare != nil && p.Keeper != 0 && time.Since(j.rayAskedAt) >= askRayEvery
	if asksRay {
		j.rayAskedAt = time.Now()
	}
	r.inBackground(func() engine.Input {
		sizes := j.logs.Sizes()
		size := sizes[0] - j.logs.Offsets[0] + sizes[1] - j.logs.Offsets[1]
		looked := engine.Looked{Ref: j.ref, Grew: j.logged.Swap(size) != size}
		warned := false
		if looked.Grew && p.RayShare != nil {
			_, warned = diagnose.Unschedulable(j.logs, *p.RayShare)
		}
		if warned || asksRay && diagnose.Starved(p.Keeper) {
			looked.Cause = p.examine().Cause
		}
		return looked
	})
}

func (r *Runner) examine(j *job) {
	p := r.patient(j)
	r.inBackground(func() engine.Input {
		finding := p.examine()
		return engine.Examined{Ref: j.ref, Summary: finding.Summary, Cause: finding.Cause, Behind: j.follower.Behind()}
	})
}

// patient is what an examination needs to know of an attempt, off the runner's goroutine.
type patient struct {
	diagnose.Subject
	processes []proc.ID
	file      string
}

func (r *Runner) patient(j *job) patient {
	attempt := r.sweep.Trial(j.ref.Trial).Attempt
	p := patient{diagnose.Subject{Keeper: attempt.Keeper.PID, Logs: j.logs}, slices.Clone(attempt.Processes), j.home.Hang(j.ref.Trial)}
	if j.plan.Sweep.Resources.DeclaresCPUs {
		p.RayShare = &j.work.Size
	}
	return p
}

// examine also saves what it finds in the trial's folder.
func (p patient) examine() diagnose.Finding {
	finding := diagnose.Examine(context.Background(), p.Subject)
	// If the attempt has ended meanwhile, its keeper may have been running the next trial.
	if p.Keeper != 0 && !slices.ContainsFunc(p.processes, proc.ID.Alive) {
		return diagnose.Finding{Summary: "it has just exited"}
	}
	_ = os.WriteFile(p.file, []byte(finding.Details), 0o666) // the journal has the summary
	return finding
}
