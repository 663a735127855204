package results

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"sweeptui/runner/store/state"
	"sweeptui/sched"
	"sweeptui/text"
)

// Headline says what has won, by how much, and how sure that is. Lines after the
// first tell more of it. It is empty while no trial has a score.
func Headline(sweep *state.Sweep, standings []*sched.Standing) []string {
	if len(standings) == 0 {
		return nil
	}
	if sched.Winner(standings) == nil {
		return noWinner(sweep, standings)
	}
	r := rankingOf(&state.View{Sweep: sweep}, standings)
	lines := slices.Concat([]string{r.winnerLine(), r.values()}, r.tasks(), r.schedule(), shown(sweep, r.winner),
		[]string{r.gain(), r.assurance(), r.front()}, r.groups())
	return slices.DeleteFunc(lines, func(line string) bool { return line == "" })
}

func noWinner(sweep *state.Sweep, standings []*sched.Standing) []string {
	var limits []string
	for _, requirement := range sweep.Scoring.Require {
		limits = append(limits, requirement.String())
	}
	lines := []string{fmt.Sprintf("No winner: no configuration is known to keep %s.", strings.Join(limits, " and "))}
	nearest := slices.DeleteFunc(slices.Clone(standings), func(s *sched.Standing) bool { return s.Violation <= 0 })
	if len(nearest) == 0 {
		return append(lines, `No trial has printed all of these numbers; "sweeptui series" lists the names in a log.`)
	}
	slices.SortStableFunc(nearest, func(a, b *sched.Standing) int { return cmp.Compare(a.Violation, b.Violation) })
	const mostNamed = 3
	for _, s := range nearest[:min(len(nearest), mostNamed)] {
		lines = append(lines, fmt.Sprintf("Nearest: %s, and %s", mention(s), strings.Join(shown(sweep, s), ", ")))
	}
	return lines
}

func (r ranking) winnerLine() string {
	name, best := ScoreName(r.Sweep), r.winner.Trials[0].ID
	if r.Scoring.Aggregate == sched.Normalized {
		name = "normalized " + name
	}
	line := fmt.Sprintf("Best: #%d with %s %s", best, name, Score(r.winner))
	if steps := r.winner.Steps; steps.Runs > 0 {
		line += ", solved at step " + Estimate(steps.Estimate())
		if runs := r.winner.Counted(); steps.Runs < runs {
			line += fmt.Sprintf(" in %d of %d runs", steps.Runs, runs)
		}
	}
	return line
}

func (r ranking) values() string {
	line := text.Point(r.Tuned(r.winner.Trials[0].Point).Only(r.Varying()))
	if len(r.winner.Trials) > 1 {
		var trials []*state.Trial
		for _, t := range r.winner.Trials {
			trials = append(trials, r.Trial(t.ID))
		}
		line += fmt.Sprintf(" (configuration %d, which ran as %s)", r.winner.Config, IDs(trials))
	}
	return strings.TrimSpace(line)
}

func (r ranking) tasks() (lines []string) {
	for task, mean := range r.winner.Tasks {
		lines = append(lines, fmt.Sprintf("%s: %s", text.Point(r.Tasks[task]), text.Number(mean)))
	}
	return lines
}

func (r ranking) schedule() (lines []string) {
	if r.Schedule.Traits().Forks {
		for _, t := range r.Lineage(r.Trial(r.winner.Trials[0].ID)) {
			lines = append(lines, fmt.Sprintf("from step %s, as #%d: %s", text.Number(t.ForkedAt), t.ID, text.Point(t.Point.Only(r.Varying()))))
		}
	}
	return lines
}

func shown(sweep *state.Sweep, s *sched.Standing) (lines []string) {
	for i, name := range sweep.Scoring.Named() {
		if math.IsNaN(s.Shown[i].Mean) {
			lines = append(lines, name+" was not printed")
		} else {
			lines = append(lines, name+" "+Estimate(s.Shown[i]))
		}
	}
	return lines
}

// gain says what tuning has gained over the user's own values.
func (r ranking) gain() string {
	baseline := state.Baseline(r.standings)
	switch {
	case baseline == nil || !baseline.Finished() || len(r.standings) == 1:
		return ""
	case baseline == r.winner:
		return "That is the baseline: tuning has found nothing better."
	case r.winner.Steps.Runs > 0 && baseline.Steps.Runs > 0:
		return fmt.Sprintf("The baseline, #%d, solved it at step %s.", baseline.Config, Estimate(baseline.Steps.Estimate()))
	case r.winner.Steps.Runs > 0 || baseline.Unreached > 0:
		return fmt.Sprintf("The baseline, %s, did not get there.", mention(baseline))
	case !baseline.Feasible:
		return fmt.Sprintf("The baseline, %s, does not keep metric.require.", mention(baseline))
	}
	gain, margin := r.mode.GainOver(r.standings, baseline)
	line := fmt.Sprintf("Tuning gained %s over the baseline, #%d with %s", WithMargin(gain, margin), baseline.Config, Score(baseline))
	if margin >= gain || baseline.Close {
		line += "; that may be chance"
	} else if baseline.Seeds == 1 && r.winner.Seeds > 1 && r.RunsDiffer {
		line += " from one run"
	}
	return line + "."
}

// assurance says what the winner rests on, where no doubt does.
func (r ranking) assurance() string {
	switch {
	case !r.winner.Finished():
		return ""
	case r.winner.Clear:
		return fmt.Sprintf("The runner-up, %s, is clearly behind.", mention(r.standings[1]))
	case r.repeatsItself() && r.Seeding.Varies():
		return "The script printed the very same values on other seeds, so there is no interval."
	case r.repeatsItself():
		return "Its runs were identical: the script gets no other seed, or takes none. If it has one, pass it {seed}."
	case r.winner.Seeds == 1 && len(r.standings) > 1 && r.luck() == "" && r.allAlike() == "":
		return "It rests on one seed."
	}
	return ""
}

func (r ranking) front() string {
	var front []*state.Trial
	for _, s := range r.standings {
		if s.OnFront {
			front = append(front, r.Trial(s.Trials[0].ID))
		}
	}
	if len(front) == 0 {
		return ""
	}
	return fmt.Sprintf("The Pareto front has %s: %s.", text.Count(len(front), "configuration"), IDs(front))
}

func (r ranking) groups() (lines []string) {
	for _, group := range r.GroupResults(r.standings) {
		if best := sched.Winner(group.Standings); best != nil {
			// The interval is the one that the other lines give to this configuration.
			best = r.standings[slices.IndexFunc(r.standings, func(s *sched.Standing) bool { return s.Config == best.Config })]
			lines = append(lines, fmt.Sprintf("Best with %s=%s: %s", r.Scoring.Compare, text.Value(group.Value), mention(best)))
		}
	}
	if len(lines) > 1 && r.Search == nil {
		lines = append(lines, `To compare them on fresh seeds, run "sweeptui rerun" on this sweep, and "sweeptui compare" on that.`)
	}
	return lines
}
