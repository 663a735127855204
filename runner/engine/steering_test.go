package engine_test

import (
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"sweeptui/runner/control"
	"sweeptui/runner/engine/sim"
	"sweeptui/runner/store/event"
	"sweeptui/runner/store/state"
)

const second = time.Second

func steered(t *testing.T, file string, script func(*state.Trial) sim.Process, interventions ...sim.Intervention) *sim.Result {
	t.Helper()
	s := scenario(t, file, script)
	s.Interventions = interventions
	return run(t, s)
}

func asking(at time.Duration, r control.Request) sim.Intervention {
	return sim.Intervention{At: at, Request: r}
}

func TestNoLimitCountsTheTimeOfASuspendedSweep(t *testing.T) {
	t.Parallel()
	r := steered(t, scored+"params.x = [1, 2]\nlimits = { timeout = '6s', stall = '3s', budget = '15s' }", rising(5),
		request(2*second, control.Suspend), request(time.Hour, control.Continue))
	wantStatuses(t, r, "completed completed")
	if first := r.Trial(1); first.Attempt.Number != 1 || first.Ran > 6*second || r.Trial(2).Attempt.StartedAt.Sub(r.OpenedAt) < time.Hour {
		t.Errorf("trial 1 ran for %v in %d attempts, and trial 2 started at %v", first.Ran, first.Attempt.Number, r.Trial(2).Attempt.StartedAt)
	}
}

func TestASuspendedTrialLendsItsCPUAndCanBeKilled(t *testing.T) {
	t.Parallel()
	r := steered(t, scored+"params.x = [1, 2, 3]", rising(5), request(second, control.Suspend, 1), request(2*second, control.Suspend, 2),
		request(3*second, control.Continue, 1, 3), request(4*second, control.Continue, 1), request(20*second, control.Kill, 2))
	wantStatuses(t, r, "completed killed completed")
	wantText(t, r.Replies[2].Lines, "#1 goes on once there is room", "#3 is not suspended")
	wantText(t, r.Replies[3].Lines, "#1 goes on once there is room")
	if continued := timesOf[*event.Continued](t, r, 1); !slices.Equal(continued, []time.Duration{7 * second}) {
		t.Errorf("trial 1 went on at %v, and trial 3 ran from 2s to 7s", continued)
	}
}

func TestAnAddedConfigurationTakesTheRestFromTheBestAndIsNeverPruned(t *testing.T) {
	t.Parallel()
	r := steered(t, scored+"params = { x = [5.0, 9.0], kind = ['a', 'b'] }\nscheduler.max_t = 4", rising(4),
		asking(13*second, control.Request{Action: control.Add, Params: []string{"x = 1"}}))
	added := r.Trial(5)
	wantText(t, r.Replies[0].Lines, "added #5: x=1.0 kind=a")
	if added.Status != event.StatusCompleted || len(added.Entries) == 0 {
		t.Errorf("it is %+v", added)
	}
}

func TestASparedTrialRunsToItsEnd(t *testing.T) {
	t.Parallel()
	for name, at := range map[string]time.Duration{"before its rung": second, "while it is being stopped": 6 * second, "after it was pruned": 8 * second} {
		r := steered(t, scored+"params.x = [5, 1, 9]\nscheduler.max_t = 4", func(t *state.Trial) sim.Process {
			p := rising(4)(t)
			p.Linger = 2 * second
			return p
		}, request(at, control.Spare, 2))
		if trial := r.Trial(2); trial.Status != event.StatusCompleted || trial.Pruning != nil || r.Referee.Brackets[0][0].Reached != 3 {
			t.Errorf("spared %s, it is %+v", name, trial)
		}
	}
}

func TestASweepCanBeGivenMoreTrialsAndMoreTime(t *testing.T) {
	t.Parallel()
	const file = scored + "params.x = { uniform = [1, 2] }\n"
	r := steered(t, file+"trials = 2", rising(1), asking(second, control.Request{Action: control.Extend, MoreTrials: 3}))
	if len(r.Trials) != 5 || r.Run.Extended != 5 {
		t.Errorf("it ran %d trials", len(r.Trials))
	}
	r = steered(t, file+"limits.budget = '3s'", rising(1), asking(second, control.Request{Action: control.Extend, MoreTime: 4 * second}))
	if r.Counts[event.StatusCompleted] != 7 {
		t.Errorf("it ended with %v", r.Counts)
	}
}

func TestAnEditChangesOnlyWhatHasYetToRun(t *testing.T) {
	t.Parallel()
	const file = "command = 'train {args}'\n" + scored + "params = { x = [1, 2, 3], data = 'old' }\nlimits.max_concurrent = 1"
	edited := strings.NewReplacer("[1, 2, 3]", "[2, 4]", "old", "new", "concurrent = 1", "concurrent = 2").Replace(file)
	r := steered(t, file, rising(3), asking(second, control.Request{Action: control.Apply, Source: edited}))
	wantStatuses(t, r, "completed completed infeasible completed")
	wantText(t, r.Replies[0].Lines, "params.x changed from [1,2,3] to [2,4]")
	var points []string
	for _, trial := range r.Trials {
		data, _ := trial.Point.Get("data")
		points = append(points, data.String())
	}
	if points[0] != "old" || points[1] != "new" || points[3] != "new" || r.Trial(1).Attempt.Number != 1 || r.Run.Throttle.MaxConcurrent != 2 || !slices.Contains(r.Varying(), "data") {
		t.Errorf("the trials had %v", points)
	}
}

func TestAnEditIsDoubtedIfItChangesWhatAllTrialsHadInCommon(t *testing.T) {
	t.Parallel()
	const file = scored + "command = 'train {args}'\nparams = { x = [1, 2, 3], epochs = 3, size = { expr = 'epochs * 2' } }"
	for _, c := range []struct{ from, to, doubt string }{
		{"epochs = 3", "epochs = 20", "the change to epochs"},
		{"* 2", "* 4", "the change to size are"},
		{"[1, 2, 3]", "3", ""},
		{"epochs = 3", "epochs = [3, 4]", ""},
	} {
		r := steered(t, file, rising(3), asking(4*second, control.Request{Action: control.Apply, Source: strings.Replace(file, c.from, c.to, 1)}))
		if doubts := strings.Join(r.Doubts, " "); !strings.Contains(doubts, c.doubt) || (doubts == "") != (c.doubt == "") {
			t.Errorf("%s became %s: %q", c.from, c.to, doubts)
		}
		wantText(t, r.Replies[0].Lines, c.doubt)
	}
}

func TestATrialThatAnEditDropsUsesUpNoneOfTheTrials(t *testing.T) {
	t.Parallel()
	const file = scored + "command = 'train {args}'\ntrials = 4\nparams.x = [1, 2, 3, 4]\nsearch.algorithm = 'grid'"
	r := steered(t, file, rising(3), asking(second, control.Request{Action: control.Apply, Source: strings.Replace(file, "2, 3, 4", "4, 5, 6, 7", 1)}))
	wantStatuses(t, r, "completed infeasible infeasible completed completed completed")
	if r.Run.Planned != 6 {
		t.Errorf("it planned for %d trials", r.Run.Planned)
	}
}

func TestAnAddedTextThatIsNoChoiceGetsAWarning(t *testing.T) {
	t.Parallel()
	r := steered(t, scored+"params = { x = 1, optim = ['sgd', 'adam'] }", rising(2), asking(second, control.Request{Action: control.Add, Params: []string{"optim=Adam"}}))
	wantText(t, r.Replies[0].Lines, `warning: "Adam" is none of the choices for optim`, `"adam"`)
}

func TestRequestsThatMakeNoSenseAreRefusedWithTheReason(t *testing.T) {
	t.Parallel()
	const file = scored + "params = { x = [1, 2], n = { int = [1, 3] }, fold = [0, 1] }\nresources.cpu = 'x > 50 ? 9 : 1'\n" +
		"search = { algorithm = 'grid', across = ['fold'], constraints = ['n < 9'] }"
	add := func(params ...string) control.Request { return control.Request{Action: control.Add, Params: params} }
	for want, refused := range map[string]control.Request{
		"no trial 99":           {Action: control.Spare, Trials: []int{99}},
		"does not know":         {Action: "dance"},
		"at least one":          add(),
		"name=value":            add("x"),
		`did you mean "fold"`:   add("fodl=1"),
		"in search.across":      add("fold=1"),
		"n cannot be 1.5":       add("n=1.5"),
		"x cannot be many":      add("x=many"),
		"set twice":             add("x=1", "x=2"),
		"search.constraints":    add("n=10"),
		"needs 9 CPUs":          add("x=99"),
		"above 0":               {Action: control.Extend},
		"no limits.budget":      {Action: control.Extend, MoreTime: second},
		"a grid runs all its p": {Action: control.Extend, MoreTrials: 1},
	} {
		r := steered(t, file, rising(1), asking(second, refused))
		wantText(t, r.Replies[0].Refusal, want)
		if len(r.Trials) != 12 {
			t.Errorf("after %+v there are %d trials", refused, len(r.Trials))
		}
	}
}

func TestASecondSignalSkipsTheGrace(t *testing.T) {
	t.Parallel()
	stubborn := func(*state.Trial) sim.Process { return sim.Process{Hangs: true, Linger: time.Hour} }
	r := steered(t, "limits.kill_grace = '1m'", stubborn, sim.Intervention{At: second, Signal: syscall.SIGHUP}, sim.Intervention{At: 2 * second, Signal: syscall.SIGINT})
	wantStatuses(t, r, "interrupted")
	wantText(t, r.Run.Finished.Detail, "the terminal was lost")
	if r.Run.Finished.ExitCode != 130 || r.LastEvent.Sub(r.OpenedAt) != 2*second {
		t.Errorf("it ended as %+v at %v", r.Run.Finished, r.LastEvent)
	}
}
