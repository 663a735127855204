package runner

import (
	"path/filepath"
	"sync"
	"time"

	"sweeptui/runner/adapter"
	"sweeptui/runner/control"
	"sweeptui/runner/engine"
	"sweeptui/runner/logs"
	"sweeptui/runner/spec/command"
	"sweeptui/runner/store/folder"
	"sweeptui/runner/store/state"
	"sweeptui/runner/workspace"
)

// setting is a plan in its folder. It never changes, so any goroutine may use
// it: an edited sweep file makes a new one.
type setting struct {
	plan      *Plan
	home      folder.Folder
	workspace *workspace.Workspace
	// preparing keeps an attempt that was called off from writing to a trial's
	// folder together with the next. Trials share its locks, by number.
	preparing *[64]sync.Mutex
}

// install writes what a plan needs into the sweep's folder.
func (p *Plan) install(f folder.Folder) (*setting, error) {
	if p.Request != nil && p.Request.Action == control.Apply {
		if err := replaceFile(f.SweepFile(), p.Sweep.Source); err != nil {
			return nil, err
		}
	}
	// Whoever runs the failures again has mended the script.
	if p.Failed {
		if err := workspace.Thaw(f); err != nil {
			return nil, err
		}
	}
	return &setting{plan: p, home: f, workspace: workspace.New(p.Sweep, f), preparing: new([64]sync.Mutex)}, adapter.Install(p.Sweep, string(f))
}

func (s *setting) enginePlan() engine.Plan {
	p, kind := s.plan, backends[s.plan.Backend]
	return engine.Plan{Sweep: p.Sweep, Report: p.Report, Trials: p.Trials, Failed: p.Failed, Edit: p.edit,
		Freezes: kind.freezes, MostJobs: kind.mostJobs(), MetricPath: s.metricPath}
}

// values returns what the placeholders stand for, as far as the trial says.
func (s *setting) values(t *state.Trial) command.Values {
	sweep, dir := s.plan.Sweep, s.home.Trial(t.ID)
	return command.Values{Style: sweep.Style, Point: t.Point, Paths: sweep.Paths, Trial: t.ID, Seed: t.Seed,
		Repeat: sweep.FirstRepeat + t.Repeat - 1, TrialDir: dir, SweepDir: string(s.home), ParamsFile: s.home.Params(t.ID),
		CheckpointDir: s.home.Checkpoint(t.ID), ConfigFile: workspace.ConfigFile(sweep, dir)}
}

// metricPath returns the trial's metric.from as a glob, or "" if there is none.
func (s *setting) metricPath(t *state.Trial) string {
	if s.plan.Sweep.Metric.From == nil {
		return ""
	}
	return s.metricPathWith(s.values(t))
}

func (s *setting) metricPathWith(values command.Values) string {
	sweep := s.plan.Sweep
	if sweep.Metric.From == nil {
		return ""
	}
	path := sweep.Metric.From.Escaped(values, logs.EscapeGlob)
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(logs.EscapeGlob(workspace.Dir(sweep, values.TrialDir)), path)
}

// watchWorkspace tells of trials that write to a path that they all share.
func (r *Runner) watchWorkspace(w *workspace.Workspace) {
	ticker := time.NewTicker(10 * time.Second)
	defer ticker.Stop()
	for {
		select {
		case <-r.done:
			return
		case <-ticker.C:
			for _, doubt := range w.Overwritten() {
				r.send(engine.Doubt{Text: doubt})
			}
		}
	}
}
