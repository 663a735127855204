package adapter

import (
	"encoding/json"
	"strings"

	"sweeptui/runner/spec"
	"sweeptui/sched"
	"sweeptui/sched/score"
	"sweeptui/sched/space"
)

const settingsFile = "settings.json"

// settings are what the Python modules know of the sweep file. sweep.py reads them.
type settings struct {
	// Metric is empty unless it is read from the adapter's reports.
	Metric string          `json:"metric"`
	Step   string          `json:"step"`
	Score  score.Statistic `json:"score"`
	// Goals are the values, counting up, at which a trial is complete.
	Goals map[string]float64 `json:"goals"`
	// Rungs are the steps at which a worker waits for a verdict.
	Rungs []float64 `json:"rungs"`
	// Scheduled says that the sweep, and not the script, decides which trials stop early.
	Scheduled bool                     `json:"scheduled"`
	Choices   map[string][]space.Value `json:"choices"`
	Rerun     bool                     `json:"rerun"`
}

func settingsOf(sweep *spec.Sweep) []byte {
	s := settings{Step: sweep.Metric.Step, Score: sweep.Search.Scoring.Statistic, Rerun: isRerun(sweep),
		Goals: map[string]float64{}, Rungs: []float64{}, Choices: map[string][]space.Value{}}
	if readsReports(sweep) {
		s.Metric = sweep.Metric.Name
	}
	for _, goal := range sweep.Stop {
		if !goal.Falling {
			s.Goals[goal.Field] = goal.Value
		}
	}
	if asha := sweep.Rules.ASHA; asha != nil {
		s.Scheduled = true
		if stop, written := s.Goals[s.Step]; asha.MaxT > 0 && s.Step != "" && (!written || asha.MaxT < stop) {
			s.Goals[s.Step] = asha.MaxT
		}
		if sweep.Schedule.Type != sched.PBT && sweep.Schedule.Type != sched.Auto && s.Metric != "" && s.Step != sched.Seconds {
			s.Rungs = append(s.Rungs, asha.Steps()...)
		}
	}
	for _, param := range sweep.Search.Space {
		if choice, listed := param.Base().(space.Choice); listed {
			s.Choices[param.Name] = choice.Values
		}
	}
	text, _ := json.Marshal(s) // the sweep file admits only finite numbers
	return text
}

// isRerun knows a sweep that repeats one configuration of another by the name that rerun gives it.
func isRerun(sweep *spec.Sweep) bool { return strings.HasSuffix(sweep.Name, "-rerun") }
