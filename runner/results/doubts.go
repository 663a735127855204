package results

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"sweeptui/runner/spec/command"
	"sweeptui/runner/store/folder"
	"sweeptui/runner/store/state"
	"sweeptui/sched"
	"sweeptui/text"
)

// ranking is a sweep with its standings, of which there is at least one.
type ranking struct {
	*state.View
	standings []*sched.Standing
	winner    *sched.Standing
	mode      sched.Mode
}

func rankingOf(v *state.View, standings []*sched.Standing) ranking {
	return ranking{v, standings, standings[0], v.Rules.Mode}
}

// advice returns a command on this sweep, ready to paste.
func (r ranking) advice(verb string, ids ...int) string {
	line := "sweeptui " + verb
	if r.Folder != "" {
		line += " " + command.Quote(folder.Short(r.Folder))
	}
	for _, id := range ids {
		line += fmt.Sprint(" ", id)
	}
	return `"` + line + `"`
}

// checks each give one doubt with its remedy, or "".
var checks = []func(ranking) string{
	ranking.unfinished, ranking.allAlike, ranking.luck, ranking.oddRuns, ranking.badEnd, ranking.earlyEnd, ranking.earlySilence, ranking.otherPatience,
	ranking.handicappedRival, ranking.failedRival, ranking.unfinishedRival,
	ranking.stepsWentBack, ranking.stepsRecounted, ranking.mixedCode,
	ranking.peakElsewhere, ranking.slowStarters, ranking.prunedTooSoon, ranking.tunedLuck, ranking.taskScale, ranking.edgeOfRange,
}

// Doubts says why the ranking may mislead, and what would mend that. It is empty
// for a sweep that gives no cause.
func Doubts(v *state.View, standings []*sched.Standing) (doubts []string) {
	if sched.Winner(standings) != nil {
		r := rankingOf(v, standings)
		for _, check := range checks {
			if doubt := check(r); doubt != "" {
				doubts = append(doubts, doubt)
			}
		}
	}
	return append(doubts, v.Doubts...)
}

// mention names a configuration by its best trial, and by its own number if that is another.
func mention(s *sched.Standing) string {
	if id := s.Trials[0].ID; id != s.Config {
		return fmt.Sprintf("trial #%d of configuration %d, with %s", id, s.Config, Score(s))
	}
	return fmt.Sprintf("#%d with %s", s.Config, Score(s))
}

func (r ranking) unfinished() string {
	switch {
	case r.winner.Finished() && r.winner.Solved == 0 && r.winner.Unreached > 0:
		return "No trial has reached metric.target: this one came nearest."
	case r.winner.Finished():
		return ""
	case r.winner.Trials[0].Fate != sched.Finished:
		return "No trial has run to its end: this one got furthest."
	}
	return fmt.Sprintf("No configuration has a result on every task: this one lacks %d of %d. Raise trials or limits.budget, and resume.", r.winner.Missing, len(r.Tasks))
}

func (r ranking) allAlike() string {
	if len(r.standings) == 1 || r.winner.Unreached > 0 || slices.ContainsFunc(r.standings, func(s *sched.Standing) bool { return !s.Ties(r.winner) }) {
		return ""
	}
	return "All configurations have the same score, so the winner is only the first. Check that command passes the parameters to the script, and that metric.name is a number that they change."
}

// repeatsItself reports whether the script has shown that a second run does the same as the first.
func (r ranking) repeatsItself() bool { return r.RunsAgree && !r.RunsDiffer }

// luck tells if the winner may owe its place to its seeds.
func (r ranking) luck() string {
	if len(r.standings) == 1 || !r.winner.Finished() || r.winner.Clear || r.allAlike() != "" || r.repeatsItself() {
		return ""
	}
	rivals := slices.DeleteFunc(slices.Clone(r.standings), func(s *sched.Standing) bool { return !s.Close })
	runnerUp, measured := r.standings[1], r.mode.Noise(r.standings).Spread > 0
	switch {
	case len(rivals) > 0 && r.winner.Steps.Runs == 0 && r.mode.Gain(rivals[0].Mean-r.winner.Mean) > 0:
		return fmt.Sprintf("A rival, %s, has a better mean from fewer seeds, but the gap may be chance%s", mention(rivals[0]), r.moreSeeds(rivals))
	case len(rivals) > 0:
		return fmt.Sprintf("A rival, %s, is so close that the gap may be chance%s", mention(rivals[0]), r.moreSeeds(rivals))
	case r.winner.Seeds == 1 && (r.Seeding.Varies() || r.RunsDiffer || r.Referee.Evidence.Noisy()):
		return "The winner rests on one run, and may be a lucky seed" + r.moreSeeds([]*sched.Standing{runnerUp})
	case !measured && r.winner.Spread == 0 && r.RunsDiffer && runnerUp.Finished():
		return "The winner's runs differ but end in a tie, so it is not known how much seeds matter" + r.moreSeeds([]*sched.Standing{runnerUp})
	}
	return ""
}

// moreSeeds ends a sentence with the way to run the winner and its nearest rivals again.
func (r ranking) moreSeeds(rivals []*sched.Standing) string {
	switch {
	case r.Schedule.Traits().Forks:
		return "."
	case r.Run.Finished == nil:
		return " so far."
	case r.Seeding.Listed:
		return fmt.Sprintf(". To find out, list more values of %s in %s, and run %s.", r.Seeding.Param, folder.Short(r.Folder.SweepFile()), r.advice("resume"))
	}
	const mostRivals = 2
	var ids []int
	for _, s := range append([]*sched.Standing{r.winner}, rivals[:min(len(rivals), mostRivals)]...) {
		for task := range s.Runs {
			if i := slices.IndexFunc(s.Trials, func(t *sched.Trial) bool { return t.Task == task }); i >= 0 {
				ids = append(ids, s.Trials[i].ID)
			}
		}
	}
	return fmt.Sprintf(". To find out, %s runs the leaders on one more seed.", r.advice("again", ids...))
}

// oddRuns tells of the winner's runs that did not simply finish.
func (r ranking) oddRuns() string {
	var doubts []string
	if r.winner.Broken > 0 {
		doubts = append(doubts, "It also "+r.breakage(r.winner))
	}
	if r.winner.Pruned > 0 && r.winner.Finished() {
		doubts = append(doubts, fmt.Sprintf("Its mean includes the early scores of %s; %s", text.Count(r.winner.Pruned, "pruned run"), r.spare(r.winner)))
	}
	killed := slices.DeleteFunc(slices.Clone(r.winner.Trials), func(t *sched.Trial) bool { return !t.Withdrawn || !t.Scored() })
	if len(killed) > 0 && r.winner.Finished() {
		doubts = append(doubts, fmt.Sprintf("Its mean leaves out %s; %s gives one on fresh seeds.", text.Count(len(killed), "killed run"), r.advice("rerun")))
	}
	return strings.Join(doubts, " ")
}

// breakage says what a configuration's broken runs have cost it, and how to run
// them again: a trial that diverged is complete, so resume --failed passes it over.
func (r ranking) breakage(s *sched.Standing) string {
	what, remedy := "diverged to NaN", r.advice("rerun", s.Trials[0].ID)+" shows whether that happens on fresh seeds"
	if slices.ContainsFunc(s.Trials, func(t *sched.Trial) bool { return t.Fate == sched.Failed }) {
		what, remedy = "failed or diverged", "after a fix, use resume --failed"
	}
	cost := "counts as the worst score"
	if s.Unreliable {
		cost = "ranks it behind the configurations that did not"
	}
	return fmt.Sprintf("%s in %s, which %s; %s.", what, text.Count(s.Broken, "run"), cost, remedy)
}

// badEnd tells if the winning trial's last files may not be worth having.
func (r ranking) badEnd() string {
	best := r.Trial(r.winner.Trials[0].ID)
	switch code := best.Attempt.ExitCode; {
	case len(best.History) > 0 && math.IsNaN(best.History[len(best.History)-1].Value):
		return "It diverged to NaN after its best value, so use its best checkpoint and not its last."
	case strings.HasPrefix(best.Detail, "ended "):
		return fmt.Sprintf("It was %s. Check that it has saved its model.", best.Detail)
	case best.Fate == sched.Finished && code != nil && *code != 0 && best.Detail != "":
		return fmt.Sprintf("It failed %s. Check that it has saved its model.", best.Detail)
	}
	return ""
}

func (r ranking) spare(s *sched.Standing) string {
	var pruned []int
	for _, t := range s.Trials {
		if t.Pruned() {
			pruned = append(pruned, t.ID)
		}
	}
	return r.advice("spare", pruned...) + " runs the pruned to their end."
}

// handicappedRival tells of a configuration that loses only by its pruned or broken runs.
func (r ranking) handicappedRival() string {
	for _, s := range r.standings[1:] {
		if s.Pruned+s.Broken == 0 || !s.Feasible || r.leadOf(s, sched.Finished) <= 0 {
			continue
		}
		if s.Broken > 0 {
			return fmt.Sprintf("#%d did better where it finished, but %s", s.Trials[0].ID, r.breakage(s))
		}
		return fmt.Sprintf("#%d did better where it finished, but was pruned in %s; %s", s.Trials[0].ID, text.Count(s.Pruned, "run"), r.spare(s))
	}
	return ""
}

// leadOf adds up how far a configuration's trials with some fate are ahead of
// the winner, each on its own task.
func (r ranking) leadOf(s *sched.Standing, fate sched.Fate) (lead float64) {
	for _, t := range s.Trials {
		if t.Fate == fate && t.Scored() {
			lead += r.leadOver(t.Last.Value, t.Task)
		}
	}
	return lead
}

// leadOver returns how far a score on a task is ahead of the winner's. None is in a race.
func (r ranking) leadOver(score float64, task int) float64 {
	if r.winner.Steps.Runs > 0 {
		return 0
	}
	if len(r.Tasks) > 1 {
		return r.mode.Gain(score - r.winner.Tasks[task])
	}
	return r.mode.Gain(score - r.winner.Mean)
}

// unfinishedRival tells of a configuration that was ahead when the sweep was cut off.
func (r ranking) unfinishedRival() string {
	if r.Run.Finished == nil || !r.winner.Finished() {
		return ""
	}
	for _, s := range r.standings[1:] {
		// An early score on a noisy curve is mostly luck.
		tooEarly := r.Referee.Evidence.Noisy() && s.Trials[0].Last.Step < r.winner.Trials[0].Last.Step/2
		if !s.Finished() && s.Violation <= 0 && !tooEarly && r.leadOf(s, sched.Pending)+r.leadOf(s, sched.Finished) > 0 {
			return fmt.Sprintf("#%d was ahead of the winner when it was cut off; resume lets it finish.", s.Trials[0].ID)
		}
	}
	return ""
}

func (r ranking) trialsThat(holds func(*state.Trial) bool) (found []*state.Trial) {
	for _, t := range r.Trials {
		if t.Scored() && holds(t) {
			found = append(found, t)
		}
	}
	return found
}

func (r ranking) stepsWentBack() string {
	trials := r.trialsThat(func(t *state.Trial) bool { return t.WentBack })
	if len(trials) == 0 {
		return ""
	}
	return fmt.Sprintf("The steps of %s went back, as they do when one script runs several folds, so the last pass decides the score. Run one fold in each trial with search.across, or set metric.step to a number that only rises.", IDs(trials))
}

func (r ranking) stepsRecounted() string {
	furthest := 0.0
	for _, t := range r.Trials {
		furthest = max(furthest, t.Last.Step)
	}
	trials := r.trialsThat(func(t *state.Trial) bool { return t.Recounted && t.Fate == sched.Finished && t.Last.Step < furthest })
	if len(trials) == 0 {
		return ""
	}
	return fmt.Sprintf("The reports of %s were counted from 1 again after a restart, and end short of the others'. If the script goes on from a checkpoint, have it print its step, and set metric.step.", IDs(trials))
}

func (r ranking) mixedCode() string {
	own := r.Trial(r.winner.Trials[0].ID).Code()
	others := r.trialsThat(func(t *state.Trial) bool { return t.Code() != "" && t.Code() != own })
	if own == "" || len(others) == 0 {
		return ""
	}
	return fmt.Sprintf("The code was edited during the sweep: %s ran other code than the winner.", IDs(others))
}
