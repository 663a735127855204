package spec

import (
	"cmp"
	"slices"

	"sweeptui/runner/spec/command"
	"sweeptui/sched"
	"sweeptui/sched/search"
	"sweeptui/sched/space"
	"sweeptui/text"
)

// noScheduler prunes nothing, and leaves only max_t to act.
const noScheduler sched.Type = "none"

func (l *loader) readScheduler() {
	section := l.at("scheduler")
	if section == nil || l.Metric.Name == "" {
		return
	}
	kind := cmp.Or(l.schedule.Type, sched.Stopping)
	traits := kind.Traits()
	for _, k := range l.schedulerKeys() {
		if n := l.at("scheduler." + k.name); n != nil && k.name != "type" && k.name != "max_t" && !slices.Contains(traits.Keys, k.name) {
			n.fail("%s has no meaning with type = %q; remove it, or change the type", n.name(), kind)
		}
	}
	usual, rungs := sched.DefaultASHA(0), &l.rungs
	rungs.ReductionFactor = cmp.Or(rungs.ReductionFactor, usual.ReductionFactor)
	rungs.GracePeriod, rungs.Brackets = cmp.Or(rungs.GracePeriod, usual.GracePeriod), cmp.Or(rungs.Brackets, usual.Brackets)
	l.Rules.ASHA = new(*rungs)
	if kind != sched.Stopping && kind != noScheduler {
		l.Schedule.Type = kind
	}
	switch {
	case kind == noScheduler && rungs.MaxT == 0:
		l.Rules.ASHA = nil
	case kind == noScheduler:
		l.Rules.ASHA.GracePeriod = rungs.MaxT // so there is no rung
	case traits.Forks:
		l.Schedule = l.schedule
		l.checkPopulation(section)
	case traits.FixedRungs:
		l.checkRungs(section)
	}
}

func (l *loader) checkRungs(section *node) {
	asha := l.Rules.ASHA
	switch rungs := len(asha.Steps()); {
	case rungs == sched.MaxRungs && asha.MaxT > 0:
		section.fail("these settings make %d or more rungs; raise reduction_factor or grace_period", sched.MaxRungs)
	case rungs == 0:
		section.warn("ASHA can never prune: grace_period (%v) is not below max_t (%v); lower grace_period", asha.GracePeriod, asha.MaxT)
	case l.Trials == 1 || l.Trials == 0 && l.Search.Space.Size() == 1 && l.Search.Repeats == 1:
		section.warn("ASHA can never prune a single trial; add parameters or raise trials")
	case rungs < asha.Brackets:
		section.warn("ASHA can never prune in %d of the %d brackets, which have no rung; lower brackets", asha.Brackets-rungs, asha.Brackets)
	}
}

// checkPopulation also turns the search into what PBT needs of it: one random
// draw for each member.
func (l *loader) checkPopulation(section *node) {
	s, schedule := &l.Search, &l.Schedule
	if s.Repeats > 1 || s.Confirm > 0 || len(s.Scoring.Across) > 0 || s.Scoring.Compare != "" || len(s.Scoring.Objectives) > 0 {
		l.at("scheduler.type").fail("PBT trains one population, so it cannot go with search.repeats, confirm, across, compare or [[objective]]; remove those")
	}
	s.Algorithm, s.Confirm, l.Trials = search.Random, 0, schedule.Population
	tuned := s.Space.Searched()
	for _, name := range schedule.Mutate {
		if !slices.Contains(tuned.Names(), name) {
			l.at("scheduler.mutate").fail("scheduler.mutate names %q, which is no parameter with several values; %s", name, text.Suggest(name, tuned.Names()))
		}
	}
	for _, p := range tuned {
		if _, isRange := p.Base().(space.Range); isRange && l.at("scheduler.mutate") == nil {
			schedule.Mutate = append(schedule.Mutate, p.Name)
		}
	}
	switch maxT := l.Rules.ASHA.MaxT; {
	case len(schedule.Mutate) == 0:
		section.warn("PBT has no range to change, so it only copies the best members; name parameters in scheduler.mutate")
	case maxT > 0 && schedule.Interval >= maxT:
		section.warn("PBT never replaces a member: interval (%v) is not below max_t (%v); lower interval", schedule.Interval, maxT)
	}
}

// InSegments reports whether each run of the command trains to a given step,
// saves and exits.
func (s *Sweep) InSegments() bool { return s.Uses(command.Until) }

// checkSegments needs the command, and so comes after it has been read.
func (l *loader) checkSegments() {
	if l.Command == nil {
		return
	}
	switch n := l.at("command"); {
	case l.InSegments() && (l.Rules.ASHA == nil || l.Rules.ASHA.MaxT == 0):
		n.fail("{until} needs the step at which a trial is complete; set max_t under [scheduler]")
	case l.Schedule.Traits().Forks && !(l.InSegments() && l.Uses(command.CheckpointDir)):
		n.fail("PBT needs {until} and {checkpoint_dir} in the command: the script loads from that folder if it is not empty, trains to that step, saves there and exits")
	case l.InSegments() && l.Schedule.Traits().Waits && !l.Uses(command.CheckpointDir):
		n.warn("the command has {until} but no {checkpoint_dir}; unless the script finds its checkpoint by itself, each segment trains from the start")
	}
}
