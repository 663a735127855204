package runner

import (
	"cmp"
	"path/filepath"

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
	plan *Plan
	home folder.Folder
}

// install writes what a plan needs into the sweep's folder.
func (p *Plan) install(f folder.Folder) (*setting, error) {
	if p.Request != nil && p.Request.Action == control.Apply {
		if err := cmp.Or(workspace.Conceal(string(f), p.Request.File), replaceFile(f.SweepFile(), p.Sweep.Source)); err != nil {
			return nil, err
		}
	}
	return &setting{plan: p, home: f}, adapter.Install(p.Sweep, string(f))
}

func (s *setting) enginePlan() engine.Config {
	p, kind := s.plan, backends[s.plan.Backend]
	return engine.Config{Sweep: p.Sweep, Report: p.Report, Trials: p.Trials, Failed: p.Failed, Edit: p.edit,
		Freezes: kind.freezes, MostJobs: kind.mostJobs(), MetricPath: s.metricPath}
}

// values returns what the placeholders stand for, as far as the trial says.
func (s *setting) values(t *state.Trial) command.Values {
	sweep, dir := s.plan.Sweep, s.home.Trial(t.ID)
	return sweep.Seeded(command.Values{Style: sweep.Style, Point: t.Point, Paths: sweep.Paths, Trial: t.ID, Seed: t.Seed,
		Repeat: sweep.FirstRepeat + t.Repeat - 1, TrialDir: dir, SweepDir: string(s.home), ParamsFile: s.home.Params(t.ID),
		CheckpointDir: s.home.Checkpoint(t.ID), ConfigFile: workspace.ConfigFile(sweep, dir)})
}

// metricPath returns the trial's metric.from as a glob, or "" if there is none.
// Trials for which it is the same cannot run side by side.
func (s *setting) metricPath(t *state.Trial) string {
	if s.plan.Sweep.Metric.From == nil {
		return ""
	}
	values, dir := s.values(t), s.plan.Sweep.Dir
	if workspace.IsolatesAtOnce(s.plan.Sweep) {
		dir = filepath.Join(values.TrialDir, workspace.WorkFolder)
	}
	return s.metricPathIn(dir, values)
}

// metricSource returns the same for an attempt, whose folder is known.
func (j *job) metricSource() string { return j.metricPathIn(j.work.Dir, j.values) }

func (s *setting) metricPathIn(dir string, values command.Values) string {
	from := s.plan.Sweep.Metric.From
	if from == nil {
		return ""
	}
	path := from.Escaped(values, logs.EscapeGlob)
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(logs.EscapeGlob(dir), path)
}
