package results

import (
	"encoding/json"
	"io"
	"math"
	"strings"

	"sweeptui/resources/proc"
	"sweeptui/runner/store/event"
	"sweeptui/runner/store/state"
	"sweeptui/sched"
	"sweeptui/sched/space"
)

type sweepJSON struct {
	Name   string     `json:"name"`
	State  string     `json:"state"`
	Metric string     `json:"metric"`
	Mode   sched.Mode `json:"mode"`
	// Score says what a trial's value is.
	Score          string       `json:"score"`
	Best           *int         `json:"best"`
	Doubts         string       `json:"doubts"`
	Configurations []configJSON `json:"configurations"`
	Trials         []trialJSON  `json:"trials"`
	// Front lists the configurations on the Pareto front, in a sweep with several objectives.
	Front    []int         `json:"front,omitzero"`
	Groups   []groupJSON   `json:"groups,omitempty"`
	Baseline *baselineJSON `json:"baseline,omitempty"`
	// Schedule gives the winner's parameters from each step on, under PBT.
	Schedule []stageJSON `json:"schedule,omitempty"`
}

type groupJSON struct {
	Value         space.Value `json:"value"`
	Configuration *int        `json:"configuration"`
	Seconds       float64     `json:"seconds"`
}

type baselineJSON struct {
	Configuration int         `json:"configuration"`
	Gain          event.Float `json:"gain"`
	Interval      []float64   `json:"interval,omitempty"`
}

type shownJSON struct {
	Mean     event.Float `json:"mean"`
	Interval []float64   `json:"interval,omitempty"`
}

type stageJSON struct {
	Step   float64     `json:"step"`
	Trial  int         `json:"trial"`
	Params space.Point `json:"params"`
}

type taskJSON struct {
	Params space.Point `json:"params"`
	Mean   event.Float `json:"mean"`
}

type configJSON struct {
	ID       int                  `json:"id"`
	Params   space.Point          `json:"params"`
	Trials   []int                `json:"trials"`
	Seeds    int                  `json:"seeds"`
	Mean     event.Float          `json:"mean"`
	Spread   event.Float          `json:"spread"`
	Interval []float64            `json:"interval,omitempty"`
	Finished bool                 `json:"finished"`
	Pruned   int                  `json:"pruned"`
	Failed   int                  `json:"failed"`
	Feasible bool                 `json:"feasible"`
	Shown    map[string]shownJSON `json:"shown,omitempty"`
	Tasks    []taskJSON           `json:"tasks,omitempty"`
}

type trialJSON struct {
	ID            int                    `json:"id"`
	Status        event.Status           `json:"status"`
	Reason        event.Reason           `json:"reason"`
	Detail        string                 `json:"detail"`
	Params        space.Point            `json:"params"`
	Seed          int64                  `json:"seed"`
	Value         event.Float            `json:"value"`
	Step          event.Float            `json:"step"`
	History       [][2]event.Float       `json:"history"`
	Attempts      int                    `json:"attempts"`
	ExitCode      *int                   `json:"exit_code"`
	Configuration int                    `json:"configuration"`
	Purpose       event.Purpose          `json:"purpose,omitempty"`
	Metrics       space.Point            `json:"metrics"`
	Seconds       float64                `json:"seconds"`
	Command       string                 `json:"command"`
	Pruned        *sched.Ruling          `json:"pruned,omitempty"`
	Receipt       *proc.Receipt          `json:"receipt,omitempty"`
	Dir           string                 `json:"dir"`
	BestValue     event.Float            `json:"best_value"`
	Code          string                 `json:"code"`
	Repeat        int                    `json:"repeat"`
	Shown         map[string]event.Float `json:"shown,omitempty"`
	Parent        int                    `json:"parent,omitempty"`
}

// WriteJSON writes the output of "sweeptui results --json".
func WriteJSON(out io.Writer, v *state.View) error {
	standings := v.Standings()
	all := sweepJSON{Name: v.Name, State: v.Phase(), Metric: v.Metric, Mode: v.Rules.Mode, Score: Meaning(v.Sweep), Doubts: strings.Join(Doubts(v, standings), " "),
		Configurations: []configJSON{}, Trials: []trialJSON{}}
	if winner := sched.Winner(standings); winner != nil {
		all.Best = &winner.Trials[0].ID
	}
	if baseline := state.Baseline(standings); baseline != nil && all.Best != nil {
		gain, margin := v.Rules.Mode.GainOver(standings, baseline)
		all.Baseline = &baselineJSON{baseline.Config, event.Float(gain), interval(gain, margin)}
	}
	for _, group := range v.GroupResults(standings) {
		g := groupJSON{Value: group.Value, Seconds: math.Round(1000*group.Seconds) / 1000}
		if best := sched.Winner(group.Standings); best != nil {
			g.Configuration = &best.Config
		}
		all.Groups = append(all.Groups, g)
	}
	if len(v.Scoring.Objectives) > 0 {
		all.Front = []int{}
	}
	if all.Best != nil && v.Schedule.Traits().Forks {
		for _, t := range v.Lineage(v.Trial(*all.Best)) {
			all.Schedule = append(all.Schedule, stageJSON{t.ForkedAt, t.ID, t.Point.Nested(v.Paths)})
		}
	}
	for _, s := range standings {
		all.Configurations = append(all.Configurations, describeConfig(v, s))
		if s.OnFront {
			all.Front = append(all.Front, s.Config)
		}
	}
	for _, t := range v.Trials {
		all.Trials = append(all.Trials, describeTrial(v, t))
	}
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(all)
}

func describeConfig(v *state.View, s *sched.Standing) configJSON {
	c := configJSON{ID: s.Config, Params: v.Tuned(s.Trials[0].Point).Nested(v.Paths), Seeds: s.Seeds, Mean: event.Float(s.Mean), Spread: event.Float(spread(s)),
		Finished: s.Finished(), Pruned: pruned(s), Failed: s.Broken, Interval: interval(s.Mean, s.Margin()), Feasible: s.Feasible, Shown: map[string]shownJSON{}}
	for i, name := range v.Scoring.Named() {
		c.Shown[name] = shownJSON{event.Float(s.Shown[i].Mean), interval(s.Shown[i].Mean, s.Shown[i].Margin())}
	}
	for _, t := range s.Trials {
		c.Trials = append(c.Trials, t.ID)
	}
	for task, mean := range s.Tasks {
		c.Tasks = append(c.Tasks, taskJSON{v.Tasks[task].Nested(v.Paths), event.Float(mean)})
	}
	return c
}

func describeTrial(v *state.View, t *state.Trial) trialJSON {
	step, value := lastJudged(v.Sweep, t)
	j := trialJSON{ID: t.ID, Status: v.Status(t), Reason: t.Reason, Detail: v.Why(t), Params: t.Point.Nested(v.Paths), Seed: v.SeedOf(t),
		Value: event.Float(value), Step: event.Float(step), History: make([][2]event.Float, len(t.History)),
		Attempts: t.Attempt.Number, ExitCode: t.Attempt.ExitCode, Configuration: t.Config, Purpose: t.Purpose, Metrics: t.Numbers,
		Seconds: seconds(t, v.Sweep), Command: Command(t), Pruned: t.Pruning, Receipt: t.Attempt.Receipt,
		Dir: v.Folder.Trial(t.ID), BestValue: event.Float(math.NaN()), Code: t.Code(), Repeat: t.Repeat, Parent: t.Parent}
	if t.Reports > 0 {
		j.BestValue = event.Float(v.Referee.Rule.Peak(t.Candidates))
	}
	if t.Shown != nil {
		j.Shown = map[string]event.Float{}
		for i, name := range v.Scoring.Named() {
			j.Shown[name] = event.Float(t.Shown[i])
		}
	}
	for i, m := range t.History {
		j.History[i] = [2]event.Float{event.Float(m.Step), event.Float(m.Value)}
	}
	return j
}

func pruned(s *sched.Standing) (n int) {
	for _, t := range s.Trials {
		if t.Pruned() {
			n++
		}
	}
	return n
}

func spread(s *sched.Standing) float64 {
	if s.Seeds == 1 {
		return math.NaN()
	}
	return s.Spread
}

// interval returns nil for a margin that is unknown, or beyond all numbers.
func interval(mean, margin float64) []float64 {
	if !(math.Abs(mean)+margin <= math.MaxFloat64) {
		return nil
	}
	return []float64{mean - margin, mean + margin}
}

func seconds(t *state.Trial, sweep *state.Sweep) float64 {
	return float64(t.Runtime(sweep.LastEvent).Milliseconds()) / 1000
}
