package main

import (
	"fmt"
	"math/rand/v2"
	"time"

	"sweeptui/resources"
	"sweeptui/runner/engine/sim"
	"sweeptui/runner/spec"
	"sweeptui/runner/store/state"
	"sweeptui/sched"
	"sweeptui/sched/search"
	"sweeptui/sched/space"
)

// The protocol's machine and budget. A step takes one second.
const (
	workers     = 4
	wholeTrials = 30
	mostWaiting = 16
)

// method is a way to write the sweep file.
type method struct {
	// metric, search and scheduler are lines for those sections.
	metric, search, scheduler string
	// picksLastValue names the best last value of any trial, however early it
	// stopped, as the published baselines do.
	picksLastValue bool
	// trials, if not 0, is the budget instead of time.
	trials int
	// gpus gives each trial a GPU, so that none can be frozen.
	gpus bool
	// sampler names one of Optuna's, which searches in place of the engine.
	sampler string
}

var methods = map[string]method{
	"default":     {},
	"auto":        {scheduler: `type = "auto"`},
	"promote":     {scheduler: "type = \"promote\"\nreduction_factor = 3"},
	"tpe":         {search: `algorithm = "tpe"`},
	"random":      {search: `algorithm = "random"`},
	"no_confirm":  {search: "confirm = 0"},
	"random_asha": {metric: "window = 1", search: "algorithm = \"random\"\nconfirm = 0", picksLastValue: true},

	"optuna_gp":    {sampler: "GPSampler"},
	"optuna_tpe":   {sampler: "TPESampler"},
	"optuna_nsga2": {sampler: "NSGAIISampler"},
}

// file returns the sweep file that a user would write for a task.
func (m method) file(t *task, seed uint64) (*spec.Sweep, error) {
	budget := fmt.Sprintf("limits = { fail_fast = 0, budget = \"%gs\" }", float64(wholeTrials*t.Steps)/workers)
	if m.trials > 0 {
		budget = fmt.Sprintf("limits.fail_fast = 0\ntrials = %d", m.trials)
	}
	if m.gpus {
		budget += "\nresources.gpu = 1"
	}
	const layout = `command = "train {args}"
%s
params.stand_in = { uniform = [0, 1] }
[metric]
name = "score"
step = "step"
mode = %q
%s
[search]
%s
[scheduler]
max_t = %d
%s`
	file, err := spec.Parse(t.Name, fmt.Appendf(nil, layout, budget, t.Mode, m.metric, m.search, t.Steps, m.scheduler), ".")
	if err != nil {
		return nil, err
	}
	file.Search.Space, file.Search.Seed = t.params, int64(seed)
	return file, nil
}

// replay is one run of one method on one task.
type replay struct {
	task *task
	seed uint64
	// rows finds a point's row in the table, and seeds holds each used row's, shuffled.
	rows  map[string]int
	seeds map[int][]int
}

// regret runs the method until the budget ends, and scores its pick.
func (m method) regret(t *task, seed uint64) (float64, error) {
	file, err := m.file(t, seed)
	if err != nil {
		return 0, err
	}
	r := replay{task: t, seed: seed, rows: map[string]int{}, seeds: map[int][]int{}}
	result, err := sim.Scenario{File: file, Host: m.host(),
		Script: r.script, Substitute: r.nearest, MostWaiting: mostWaiting}.Run()
	if err != nil {
		return 0, err
	}
	trials := result.Judged()
	for _, trial := range trials {
		if m.picksLastValue && trial.Scored() {
			trial.Fate = sched.Finished
		}
	}
	standings := t.Mode.Rank(trials, result.Scoring)
	if len(standings) == 0 {
		return worstRegret, nil
	}
	return t.regret(r.rows[standings[0].Trials[0].Point.Key()]), nil
}

// nearest replaces a new point by the closest row of the table that has not run.
func (r *replay) nearest(proposal search.Proposal) space.Point {
	if proposal.Confirms {
		return proposal.Point
	}
	row := r.task.nearest(proposal.Point, func(row int) bool { return r.seeds[row] != nil })
	if row < 0 {
		return nil
	}
	point := r.task.points[row]
	// A row's seeds do not depend on when it runs, so all methods meet the same luck.
	shuffle := rand.New(rand.NewPCG(r.seed, 1<<63+uint64(row)))
	r.rows[point.Key()], r.seeds[row] = row, shuffle.Perm(len(r.task.Curves[row]))
	return point
}

func (r *replay) script(t *state.Trial) sim.Process {
	row := r.rows[t.Point.Key()]
	seed := r.seeds[row][(t.Repeat-1)%len(r.seeds[row])]
	p := sim.Process{Pace: time.Second}
	for i, value := range r.task.Curves[row][seed] {
		if value == nil {
			p.ExitCode = 1
			break
		}
		p.Reports = append(p.Reports, sched.Mark{Step: float64(i + 1), Value: *value})
	}
	return p
}

func (m method) host() resources.Size {
	host := resources.Size{CPU: workers * resources.One, Memory: resources.GiB}
	if m.gpus {
		host.GPU = host.CPU
	}
	return host
}
