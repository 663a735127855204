package runner

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"sweeptui/runner/engine"
	"sweeptui/runner/spec"
	"sweeptui/runner/store/event"
	"sweeptui/runner/store/state"
	"sweeptui/sched"
	"sweeptui/sched/score"
	"sweeptui/text"
)

// past is what an edited sweep file is held against. It is a copy, so that the
// sweep may go on meanwhile.
type past struct {
	event.Opened
	// extended is the number of trials that the user set apart from the file.
	extended int
	// scored counts the trials that have a score.
	scored int
	// mayHaveRead says that some trial has reported the metric, or runs and may yet.
	mayHaveRead bool
}

func pastOf(sweep *state.Sweep) past {
	p := past{Opened: sweep.Opened, extended: sweep.Run.Extended}
	for _, t := range sweep.Trials {
		if t.Scored() {
			p.scored++
		}
		p.mayHaveRead = p.mayHaveRead || t.Reports > 0 || sweep.Active[t.ID] != nil
	}
	return p
}

// readEdit parses a sweep file that is to replace the sweep's. The edit is nil
// if it is the same. An edit that would make results incomparable is refused.
func (p past) readEdit(name string, source []byte) (*spec.Sweep, *engine.Edit, error) {
	sweep, err := spec.Parse(name, source, p.Base)
	if err != nil {
		return nil, nil, err
	}
	changes := p.changesTo(sweep)
	if what := p.incomparable(sweep, changes); what != "" {
		return nil, nil, spec.Mistake{File: name, Text: what + " changed, so new trials would not compare with the old; undo that, or start a new sweep"}
	}
	if string(source) == p.Source {
		return sweep, nil, nil
	}
	edit := &engine.Edit{}
	for _, change := range changes {
		edit.Changes = append(edit.Changes, change.String())
	}
	if keys := keysWith(spec.ChangesTraining, changes); len(keys) > 0 && p.scored > 0 {
		edit.Doubt = fmt.Sprintf("The sweep file's %s changed after %s had a score, yet all are ranked together. If that changes what a trial does, start a new sweep.",
			text.List(keys, 3), text.Count(p.scored, "trial"))
	}
	return sweep, edit, nil
}

// changesTo finds none for a sweep of format 1, whose journal lacks the file.
func (p past) changesTo(sweep *spec.Sweep) []spec.Change {
	if p.Source == "" {
		return nil
	}
	return spec.Changes([]byte(p.Source), sweep.Source)
}

// incomparable names what an edit must not have changed, if it has. The table of
// keys says most of that. The rest follows from several keys, or must be told
// from the journal where that lacks the file.
func (p past) incomparable(sweep *spec.Sweep, changes []spec.Change) string {
	now, refused := engine.Opening(sweep), keysWith(spec.ChangesRanking, changes)
	if p.scored > 0 {
		refused = append(refused, keysWith(spec.ChangesReading, changes)...)
	}
	// A sweep keeps the reduction factor that it began with, though auto's default has changed.
	if now.Schedule.Type == sched.Auto && p.Schedule.Type == sched.Auto {
		now.Rules.ASHA = new(*now.Rules.ASHA)
		now.Rules.ASHA.ReductionFactor = p.Rules.ASHA.ReductionFactor
	}
	sameName := func(a, b event.Param) bool { return a.Name == b.Name }
	switch {
	case now.Metric != p.Metric && (p.mayHaveRead || now.Metric == "" || p.Metric == ""):
		return "metric.name has"
	case now.Rules.Mode != p.Rules.Mode, now.Rules.Window != p.Rules.Window:
		return "the metric's mode or window has"
	case !reflect.DeepEqual(now.Rules.ASHA, p.Rules.ASHA), !reflect.DeepEqual(now.Schedule, p.Schedule):
		return "the scheduler has"
	case len(refused) > 0:
		return refused[0] + " has"
	case now.Scoring.Statistic == score.Reach && !reflect.DeepEqual(now.Scoring.Target, p.Scoring.Target):
		return "metric.target has"
	case !slices.EqualFunc(now.Params, p.Params, sameName):
		return "the parameters' names or their order have"
	case !slices.EqualFunc(now.Tasks, p.Tasks, slices.Equal):
		return "the values of search.across have"
	}
	return ""
}

// extension returns the number of trials that stays in force beside the file's:
// none, if that is what the user has edited.
func (p past) extension(sweep *spec.Sweep) int {
	if slices.ContainsFunc(p.changesTo(sweep), func(c spec.Change) bool { return strings.EqualFold(c.Key, "trials") }) {
		return 0
	}
	return p.extended
}

func keysWith(effect spec.Effect, changes []spec.Change) (keys []string) {
	for _, change := range changes {
		if change.Effect == effect {
			keys = append(keys, change.Key)
		}
	}
	return keys
}
