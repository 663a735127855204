package spec

import (
	"slices"

	"sweeptui/runner/spec/command"
	"sweeptui/sched"
	"sweeptui/sched/search"
	"sweeptui/sched/space"
	"sweeptui/text"
)

// noScheduler prunes nothing, and leaves only max_t to act.
const noScheduler sched.Type = "none"

const (
	// autoReduction is the factor of the ASHA paper's own experiments.
	autoReduction     = 3
	defaultPopulation = 8
	defaultInterval   = 10
	maxPopulation     = 1000
)

func (l *loader) readScheduler() {
	t := l.top.section("scheduler")
	kind := oneOf(t, "type", sched.Stopping, sched.Stopping, sched.Promoting, sched.Auto, sched.PBT, noScheduler)
	asha := sched.DefaultASHA(t.above("max_t", 0, 0))
	if kind == sched.Auto {
		asha.ReductionFactor = autoReduction
	}
	asha.GracePeriod = t.above("grace_period", asha.GracePeriod, 0)
	asha.ReductionFactor = t.above("reduction_factor", asha.ReductionFactor, 1)
	asha.Brackets = t.integer("brackets", asha.Brackets, 1, sched.MaxRungs)
	population := sched.Schedule{Type: sched.PBT, Population: t.integer("population", defaultPopulation, 2, maxPopulation),
		Interval: t.above("interval", defaultInterval, 0), Mutate: t.texts("mutate")}
	if !t.present() {
		return
	}
	l.Rules.ASHA = asha
	if kind != sched.Stopping && kind != noScheduler {
		l.Schedule.Type = kind
	}
	switch {
	case l.Metric.Name == "":
		t.at.fail("[scheduler] has nothing to judge trials by; add [metric] with a name and a mode")
	case kind == noScheduler:
		refuseKeys(t, kind, "grace_period", "reduction_factor", "brackets", "population", "interval", "mutate")
		asha.GracePeriod = asha.MaxT // so there is no rung
		if asha.MaxT == 0 {
			l.Rules.ASHA = nil
		}
	case kind == sched.PBT:
		l.Schedule = population
		refuseKeys(t, kind, "grace_period", "reduction_factor", "brackets")
		l.checkPopulation(t)
	case kind == sched.Auto:
		refuseKeys(t, kind, "brackets", "population", "interval", "mutate")
	default:
		refuseKeys(t, kind, "population", "interval", "mutate")
		l.checkRungs(t)
	}
}

func refuseKeys(t *table, kind sched.Type, keys ...string) {
	for _, key := range keys {
		if n := t.get(key); n != nil {
			n.fail("%s has no meaning with type = %q; remove it, or change the type", n.name(), kind)
		}
	}
}

func (l *loader) checkRungs(t *table) {
	asha := l.Rules.ASHA
	switch rungs := len(asha.Steps()); {
	case rungs == sched.MaxRungs && asha.MaxT > 0:
		t.at.fail("these settings make %d or more rungs; raise reduction_factor or grace_period", sched.MaxRungs)
	case rungs == 0:
		t.at.warn("ASHA can never prune: grace_period (%v) is not below max_t (%v); lower grace_period", asha.GracePeriod, asha.MaxT)
	case l.Trials == 1 || l.Trials == 0 && l.Search.Space.Size() == 1 && l.Search.Repeats == 1:
		t.at.warn("ASHA can never prune a single trial; add parameters or raise trials")
	case rungs < asha.Brackets:
		t.at.warn("ASHA can never prune in %d of the %d brackets, which have no rung; lower brackets", asha.Brackets-rungs, asha.Brackets)
	}
}

// checkPopulation also turns the search into what PBT needs of it: one random
// draw for each member.
func (l *loader) checkPopulation(t *table) {
	s, schedule := &l.Search, &l.Schedule
	if s.Repeats > 1 || s.Confirm > 0 || len(s.Scoring.Across) > 0 {
		t.get("type").fail("PBT trains one population, so it cannot go with search.repeats, confirm or across; remove those")
	}
	s.Algorithm, s.Confirm, l.Trials = search.Random, 0, schedule.Population
	tuned := s.Space.Searched()
	for _, name := range schedule.Mutate {
		if !slices.Contains(tuned.Names(), name) {
			t.get("mutate").fail("scheduler.mutate names %q, which is no parameter with several values; %s", name, text.Suggest(name, tuned.Names()))
		}
	}
	for _, p := range tuned {
		if _, isRange := p.Base().(space.Range); isRange && t.get("mutate") == nil {
			schedule.Mutate = append(schedule.Mutate, p.Name)
		}
	}
	switch maxT := l.Rules.ASHA.MaxT; {
	case len(schedule.Mutate) == 0:
		t.at.warn("PBT has no range to change, so it only copies the best members; name parameters in scheduler.mutate")
	case maxT > 0 && schedule.Interval >= maxT:
		t.at.warn("PBT never replaces a member: interval (%v) is not below max_t (%v); lower interval", schedule.Interval, maxT)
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
	switch n := l.top.get("command"); {
	case l.InSegments() && (l.Rules.ASHA == nil || l.Rules.ASHA.MaxT == 0):
		n.fail("{until} needs the step at which a trial is complete; set max_t under [scheduler]")
	case l.Schedule.Type == sched.PBT && !(l.InSegments() && l.Uses(command.CheckpointDir)):
		n.fail("PBT needs {until} and {checkpoint_dir} in the command: the script loads from that folder if it is not empty, trains to that step, saves there and exits")
	case l.InSegments() && l.Schedule.Suspends() && !l.Uses(command.CheckpointDir):
		n.warn("the command has {until} but no {checkpoint_dir}; unless the script finds its checkpoint by itself, each segment trains from the start")
	}
}
