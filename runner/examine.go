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
	subject := r.subjectOf(j)
	asksRay := subject.Keeper != 0 && time.Since(j.rayAskedAt) >= askRayEvery
	if asksRay {
		j.rayAskedAt = time.Now()
	}
	r.inBackground(func() engine.Input {
		sizes := j.logs.Sizes()
		size := sizes[0] - j.logs.Offsets[0] + sizes[1] - j.logs.Offsets[1]
		grew, warned := j.logged.Swap(size) != size, false
		if grew && subject.RayShare != nil {
			_, warned = diagnose.Unschedulable(j.logs, *subject.RayShare)
		}
		return engine.Looked{Ref: j.ref, Grew: grew, Suspect: warned || asksRay && diagnose.Starved(subject.Keeper)}
	})
}

// examine also saves what it finds in the trial's folder.
func (r *Runner) examine(j *job) {
	subject, processes := r.subjectOf(j), slices.Clone(r.sweep.Trial(j.ref.Trial).Attempt.Processes)
	r.inBackground(func() engine.Input {
		finding := diagnose.Examine(context.Background(), subject)
		// If the attempt has ended meanwhile, its keeper may have been running the next trial.
		if subject.Keeper != 0 && !slices.ContainsFunc(processes, proc.ID.Alive) {
			finding = diagnose.Finding{Summary: "it has just exited"}
		} else {
			_ = os.WriteFile(j.home.Hang(j.ref.Trial), []byte(finding.Details), 0o666) // the journal has the summary
		}
		return engine.Examined{Ref: j.ref, Summary: finding.Summary, Cause: finding.Cause, Starved: finding.Starved, Behind: j.follower.Behind()}
	})
}

func (r *Runner) subjectOf(j *job) diagnose.Subject {
	subject := diagnose.Subject{Keeper: r.sweep.Trial(j.ref.Trial).Attempt.Keeper.PID, Logs: j.logs, Capacity: j.plan.Report.Site.Largest()}
	if j.plan.Sweep.Resources.DeclaresCPUs {
		subject.RayShare = &j.work.Size
	}
	return subject
}
