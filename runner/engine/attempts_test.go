package engine_test

import (
	"errors"
	"slices"
	"testing"
	"time"

	"sweeptui/resources"
	"sweeptui/runner/backend"
	"sweeptui/runner/engine"
	"sweeptui/runner/engine/sim"
	"sweeptui/runner/logs"
	"sweeptui/runner/preflight"
	"sweeptui/runner/store/event"
	"sweeptui/runner/store/state"
)

func TestARetryDoesNotTakeOverWhatItsStuckPredecessorHolds(t *testing.T) {
	t.Parallel()
	s := scenario(t, "params.x = [1, 2]\nlimits.retries = 1", func(t *state.Trial) sim.Process {
		if t.ID == 1 && t.Attempt.Number == 1 {
			return sim.Process{ExitCode: 1, Stuck: 30 * second}
		}
		return sim.Process{Startup: 10 * second}
	})
	s.Host = cpus(2)
	r := run(t, s)
	if launches := timesOf[*event.Launched](t, r, 1); !slices.Equal(launches, []time.Duration{0, 10 * second}) {
		t.Errorf("trial 1 was launched at %v, and trial 2 held the other CPU for 10s", launches)
	}
	wantText(t, r.Journal, "1 tree that cannot be ended")
}

func TestARunGivesUpOnProcessesThatNeverDie(t *testing.T) {
	t.Parallel()
	r := run(t, scenario(t, "params.x = [1, 2]", func(*state.Trial) sim.Process { return sim.Process{Stuck: time.Hour} }))
	wantStatuses(t, r, "completed queued")
	wantText(t, r.Run.Finished.Detail, "cannot be ended")
}

func TestARetryThatReportsNothingHasNoScore(t *testing.T) {
	t.Parallel()
	r := run(t, scenario(t, scored+"params.x = [9, 1]\nlimits.retries = 1", func(t *state.Trial) sim.Process {
		p := rising(2)(t)
		if t.ID == 1 && t.Attempt.Number == 1 {
			p.ExitCode = 1
		} else if t.ID == 1 {
			p.Reports = nil
		}
		return p
	}))
	wantStatuses(t, r, "failed:no_metric completed")
}

func TestASilenceIsFlaggedAndItsAgeStaysCurrent(t *testing.T) {
	t.Parallel()
	s := scenario(t, scored+"params.x = 1", func(t *state.Trial) sim.Process {
		p := rising(3)(t)
		p.Hangs = true
		return p
	})
	sweep := state.New(state.Brief)
	for _, record := range records(t, run(t, s)) {
		_ = sweep.Apply(record) // the simulator has applied them all
		if _, flagged := record.Event.(*event.Flagged); flagged {
			wantText(t, sweep.WhyAt(sweep.Trial(1), record.Time.Add(5*time.Minute)), "may be hung: no report for 5m1")
			return
		}
	}
	t.Error("it was never flagged")
}

// manual steps an engine by hand, for what the simulator never does.
type manual struct {
	*testing.T
	*state.Sweep
	engine  *engine.Engine
	now     time.Time
	effects []engine.Effect
}

// prepared returns a sweep whose first trial is being prepared.
func prepared(t *testing.T, file string) (*manual, engine.Prepare) {
	sweep := scenario(t, file, nil).File
	report, err := preflight.Check(sweep, backend.Site{Nodes: []resources.Size{cpus(1)}})
	m := &manual{T: t, Sweep: state.New(state.Brief)}
	err = errors.Join(err, m.Apply(event.Record{Event: engine.Opening(sweep)}))
	if err != nil {
		t.Fatal(err)
	}
	m.engine = engine.New(engine.Config{Sweep: sweep, Report: report}, m.Sweep)
	m.step(engine.Begin{}, engine.TakeOver{Allocator: resources.NewAllocator(resources.Inventory{Size: cpus(1)})})
	m.step(latest[engine.Ask](m).Answer())
	return m, latest[engine.Prepare](m)
}

func running(t *testing.T, file string) (*manual, engine.Ref) {
	m, prepare := prepared(t, file)
	m.step(engine.Prepared{Ref: prepare.Ref, Launched: &prepare.Launched}, engine.Update{Update: backend.Started{Of: 1}})
	return m, prepare.Ref
}

func (m *manual) step(inputs ...engine.Input) {
	for _, in := range inputs {
		m.now = m.now.Add(second)
		_, effects := m.engine.Step(m.now, in)
		m.effects = append(m.effects, effects...)
	}
}

func (m *manual) end(ref engine.Ref, cause *backend.Cause) {
	m.step(engine.Update{Update: backend.Ended{Of: 1, Cause: cause}}, engine.Read{Ref: ref, Batch: logs.Batch{Last: true}})
}

func latest[E engine.Effect](m *manual) E {
	m.Helper()
	for _, effect := range slices.Backward(m.effects) {
		if wanted, ok := effect.(E); ok {
			return wanted
		}
	}
	m.Fatalf("no %T among %+v", *new(E), m.effects)
	panic("unreachable")
}

func (m *manual) want(status event.Status, reason event.Reason, ending event.Ending) {
	m.Helper()
	var got event.Ending
	if m.Sweep.Run.Finished != nil {
		got = m.Sweep.Run.Finished.Outcome
	}
	if t := m.Trial(1); t.Status != status || t.Reason != reason || got != ending {
		m.Errorf("the trial is %+v and the run %q, want %s (%s) and %q", t.Outcome, got, status, reason, ending)
	}
}

func report(ref engine.Ref, step float64) engine.Read {
	return engine.Read{Ref: ref, Batch: logs.Batch{Reports: []logs.Report{{Measured: true, Step: step, Value: 1}}}}
}

func TestWhatASiteDoesToAJobDecidesItsTrial(t *testing.T) {
	for kind, want := range map[backend.CauseKind]event.Outcome{
		backend.TimeLimit: event.Failure(event.ReasonTimeout, ""), backend.MemoryLimit: event.Failure(event.ReasonOutOfMemory, ""),
		backend.Mishap: event.Failure(event.ReasonSignal, ""), backend.Cancelled: {Status: event.StatusKilled}, backend.Untraced: {Status: event.StatusQueued},
	} {
		m, ref := running(t, "params.x = [1, 2]")
		m.end(ref, &backend.Cause{Kind: kind})
		m.want(want.Status, want.Reason, "")
	}
}

func TestATrialThatCannotBeStarted(t *testing.T) {
	full := errors.New("the disk is full")
	m, prepare := prepared(t, "")
	m.step(engine.Prepared{Ref: prepare.Ref, Failure: "a bad value"})
	m.want(event.StatusFailed, event.ReasonExit, "")

	m, prepare = prepared(t, "")
	m.step(engine.Prepared{Ref: prepare.Ref, Err: full})
	m.want(event.StatusQueued, "", event.BrokeOff)

	m, prepare = prepared(t, "")
	m.step(engine.Prepared{Ref: prepare.Ref, Launched: &prepare.Launched}, engine.Refused{Ref: prepare.Ref, Err: full})
	m.want(event.StatusInterrupted, "", event.BrokeOff)
}

func TestALogThatCannotBeTrustedGivesNoResult(t *testing.T) {
	const file = scored + "params.x = [1, 2]\nscheduler.max_t = 1"
	m, ref := running(t, file)
	m.step(report(ref, 1), engine.Read{Ref: ref, Batch: logs.Batch{Err: &logs.AmbiguousError{}}})
	m.end(ref, nil)
	m.want(event.StatusFailed, event.ReasonNoMetric, event.BrokeOff)

	m, ref = running(t, file)
	m.step(engine.Read{Ref: ref, Batch: logs.Batch{Err: errors.New("permission denied")}})
	m.end(ref, nil)
	m.want(event.StatusFailed, event.ReasonNoMetric, "")

	m, ref = running(t, file)
	m.step(engine.Broke{Err: errors.New("the folder was moved"), Void: true}, report(ref, 1))
	m.end(ref, nil)
	m.want(event.StatusInterrupted, "", event.BrokeOff)
}

func TestANoticeOfTheReaderIsGivenOnce(t *testing.T) {
	m, ref := running(t, scored)
	for _, notice := range []string{"line 3 was too long", "line 44 was too long"} {
		read := report(ref, 1)
		read.Stepless, read.Notices = true, []string{notice}
		m.step(read)
	}
	wantText(t, m.Sweep.Run.Notices, "line 3 was", "counted 1, 2, 3")
	if len(m.Sweep.Run.Notices) != 2 {
		t.Errorf("the notices are %q", m.Sweep.Run.Notices)
	}
}

func TestOtherNumbersAreRecordedEverLessOftenButAlwaysLast(t *testing.T) {
	m, ref := running(t, "params.x = [1, 2]")
	const seconds = 3600
	before := m.Events
	for n := range seconds {
		m.step(engine.Read{Ref: ref, Batch: logs.Batch{Numbers: []logs.Number{{Name: "n", Value: float64(n) + 0.5}}}})
	}
	recorded := m.Events - before
	m.end(ref, nil)
	if last := m.Trial(1).Numbers[0].Value.String(); recorded > 100 || last != "3599.5" {
		t.Errorf("%d were recorded, and the last is %s", recorded, last)
	}
}

func TestAKnownCauseOfAHangIsSaidWithinAMinute(t *testing.T) {
	m, ref := running(t, scored+"resources.cpu = 1")
	for range 60 {
		m.step(engine.Tick{})
	}
	m.step(engine.Looked{Ref: latest[engine.Look](m).Ref, Suspect: true})
	m.step(engine.Examined{Ref: latest[engine.Examine](m).Ref, Cause: "Ray waits for CPUs"})
	wantText(t, m.Why(m.Trial(1)), "Ray waits for CPUs")
	m.step(report(ref, 1))
	if m.Why(m.Trial(1)) != "" {
		t.Errorf("after a report it still says %q", m.Why(m.Trial(1)))
	}
}

func TestATreeAboveItsMemoryFails(t *testing.T) {
	m, ref := running(t, "params.x = [1, 2]\nresources.memory = '1GiB'")
	m.step(engine.Update{Update: backend.OverMemory{Of: 1, Used: 2 * resources.GiB}})
	latest[engine.Stop](m)
	m.end(ref, nil)
	m.want(event.StatusFailed, event.ReasonOutOfMemory, "")
}
