package results

import (
	"encoding/json"
	"io"
	"math"

	"sweeptui/resources/proc"
	"sweeptui/runner/event"
	"sweeptui/runner/state"
	"sweeptui/sched"
	"sweeptui/sched/space"
)

type sweepJSON struct {
	Name           string       `json:"name"`
	State          string       `json:"state"`
	Metric         string       `json:"metric"`
	Mode           sched.Mode   `json:"mode"`
	Best           *int         `json:"best"`
	Doubts         string       `json:"doubts"`
	Configurations []configJSON `json:"configurations"`
	Trials         []trialJSON  `json:"trials"`
}

type configJSON struct {
	ID     int         `json:"id"`
	Params space.Point `json:"params"`
	Trials []int       `json:"trials"`
	Seeds  int         `json:"seeds"`
	Mean   event.Float `json:"mean"`
	Spread event.Float `json:"spread"`
}

type trialJSON struct {
	ID            int              `json:"id"`
	Status        event.Status     `json:"status"`
	Reason        event.Reason     `json:"reason"`
	Detail        string           `json:"detail"`
	Params        space.Point      `json:"params"`
	Seed          int64            `json:"seed"`
	Value         event.Float      `json:"value"`
	Step          event.Float      `json:"step"`
	History       [][2]event.Float `json:"history"`
	Attempts      int              `json:"attempts"`
	ExitCode      *int             `json:"exit_code"`
	Configuration int              `json:"configuration"`
	Purpose       event.Purpose    `json:"purpose,omitempty"`
	Metrics       space.Point      `json:"metrics"`
	Seconds       float64          `json:"seconds"`
	Command       string           `json:"command"`
	Pruned        *sched.Ruling    `json:"pruned,omitempty"`
	Receipt       *proc.Receipt    `json:"receipt,omitempty"`
}

// WriteJSON writes the output of "sweeptui results --json".
func WriteJSON(out io.Writer, v *state.View) error {
	standings := v.Standings()
	all := sweepJSON{Name: v.Name, State: v.Phase(), Metric: v.Metric, Mode: v.Rules.Mode, Doubts: Doubts(v.Sweep, standings),
		Configurations: []configJSON{}, Trials: []trialJSON{}}
	if len(standings) > 0 {
		all.Best = &standings[0].Trials[0].ID
	}
	for _, s := range standings {
		c := configJSON{ID: s.Config, Params: s.Trials[0].Point.Nested(v.Paths), Seeds: s.Seeds, Mean: event.Float(s.Mean), Spread: event.Float(math.NaN())}
		if s.Seeds > 1 {
			c.Spread = event.Float(s.Spread)
		}
		for _, t := range s.Trials {
			c.Trials = append(c.Trials, t.ID)
		}
		all.Configurations = append(all.Configurations, c)
	}
	for _, t := range v.Trials {
		step, value := lastJudged(t)
		j := trialJSON{ID: t.ID, Status: v.Status(t), Reason: t.Reason, Detail: v.Why(t), Params: t.Point.Nested(v.Paths), Seed: t.Seed,
			Value: event.Float(value), Step: event.Float(step), History: make([][2]event.Float, len(t.History)),
			Attempts: t.Attempt.Number, ExitCode: t.Attempt.ExitCode, Configuration: t.Config, Purpose: t.Purpose, Metrics: t.Numbers,
			Seconds: seconds(t, v.Sweep), Command: Command(t), Pruned: t.Pruning, Receipt: t.Attempt.Receipt}
		for i, m := range t.History {
			j.History[i] = [2]event.Float{event.Float(m.Step), event.Float(m.Value)}
		}
		all.Trials = append(all.Trials, j)
	}
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(all)
}

func lastJudged(t *state.Trial) (step, value float64) {
	if t.Reports == 0 {
		return math.NaN(), math.NaN()
	}
	return t.Last.Step, t.Last.Value
}

func seconds(t *state.Trial, sweep *state.Sweep) float64 {
	return float64(t.Runtime(sweep.LastEvent).Milliseconds()) / 1000
}
