package e2e

import (
	"fmt"
	"syscall"
	"testing"
)

func TestChatterIsNoProgress(t *testing.T) {
	b := newBench(t, `
command = "while :; do echo WARNING: still waiting for 8 workers; sleep 0.05; done"
metric = { name = "score", mode = "max" }
limits.stall = "500ms"`)
	b.awaitExit(b.startSweep(), 1)
	b.wantStatuses("failed:stalled")
	b.contains(b.trials()[0].Detail, "no report for", "process", "still waiting for 8 workers")
	b.wantNoProcess()
}

func TestASilentTrialIsFlaggedWithNoSetting(t *testing.T) {
	b := newBench(t, `
command = "echo score=1; echo score=2; [ {trial} = 1 ] || sleep 600"
metric = { name = "score", mode = "max" }
params.x = [1, 2]`)
	runner := b.startSweep()
	b.awaitText("output", "#2   warning: may be hung: no report for", 1)
	b.contains(b.read("output"), "idle", "sleep")
	b.wantStatuses("completed running")
	b.run(0, "stop", "out")
	b.awaitExit(runner, 0)
}

func TestATimeoutIsEnforcedAndRetried(t *testing.T) {
	b := newBench(t, `
command = "trap '' TERM; sleep 600"
limits = { timeout = "200ms", kill_grace = "50ms", retries = 1 }`)
	b.awaitExit(b.startSweep(), 1)
	b.wantStatuses("failed:timeout")
	if attempts := b.trials()[0].Attempts; attempts != 2 {
		t.Errorf("%d attempts, want 2", attempts)
	}
	b.wantNoProcess()
}

func TestResumeGoesOnAfterTheBudget(t *testing.T) {
	b := newBench(t, `
command = "[ -e go ] || sleep 600"
limits.budget = "2s"`)
	b.awaitExit(b.startSweep(), 1)
	b.contains(b.read("output"), "limits.budget (2s) is spent")
	b.wantStatuses("interrupted")
	b.write("go", "")
	b.run(0, "resume", "out")
	b.wantStatuses("completed")
}

func TestATreeAboveItsMemoryIsStopped(t *testing.T) {
	b := newBench(t, `
command = "hog 100 & hog 100 & wait"
resources.memory = "180MiB"`)
	b.awaitExit(b.startSweep(), 1)
	b.wantStatuses("failed:out_of_memory")
	b.contains(b.trials()[0].Detail, "above its declared memory of 180 MiB")
	b.wantNoProcess()
}

func TestACompleteTrialMayFinishButNotTrainOn(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ then, finish, model string }{
		"it saves its model":   {"sleep 0.3; echo saved > model", "1m", "saved\n"},
		"it reports once more": {"echo score=3; sleep 600", "1h", ""},
		"it never exits":       {"sleep 600", "100ms", ""},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBench(t, fmt.Sprintf(`
command = "echo score=1; echo score=2; %s"
metric = { name = "score", mode = "max" }
scheduler.max_t = 2
limits.finish = %q`, c.then, c.finish))
			b.awaitExit(b.startSweep(), 0)
			if got := b.trials()[0]; got.Status != "completed" || got.Value != 2 || b.read("model") != c.model {
				t.Errorf("the trial is %+v, and its model %q", got, b.read("model"))
			}
		})
	}
}

func TestRaysWarningIsPassedOnWithTheRemedy(t *testing.T) {
	b := newBench(t, `
command = "echo 'The following resource request cannot be scheduled right now' >&2; sleep 600"
metric = { name = "score", mode = "max" }
resources.cpu = 1`)
	runner := b.startSweep()
	b.awaitText("output", "raise it in [resources]", 1)
	b.signal(b.recorded("runner"), syscall.SIGTERM)
	b.awaitExit(runner, 143)
}

func TestFewOpenFilesMeanFewerTrialsAtOnce(t *testing.T) {
	needs(t, "bash")
	b := newBench(t, `
command = "echo warming up >&2; echo loss=0.5; until [ -e go ]; do sleep 0.01; done; echo loss=0.{i}"
metric = { name = "loss", mode = "min" }
params.i = { int = [11, 34] }
search.algorithm = "grid"`)
	runner := b.start("bash", "-c", "ulimit -n 70; exec sweeptui --cpus 24 --out out sweep.toml")
	b.awaitText("output", "open files (ulimit -n)", 1)
	b.write("go", "")
	b.awaitExit(runner, 0)
	for i, got := range b.trials() {
		if got.Status != "completed" || len(got.History) != 2 || got.History[1][1] != float64(11+i)/100 {
			t.Errorf("got %+v", got)
		}
	}
}

func TestWhatATrialWaitedForIsKeptBeforeALimitEndsIt(t *testing.T) {
	t.Parallel()
	needsLinux(t)
	for _, limit := range []string{"stall", "timeout"} {
		t.Run(limit, func(t *testing.T) {
			b := newBench(t, fmt.Sprintf("command = ['sh', '-c', 'sleep 600 | cat']\nlimits.%s = '1s'", limit))
			b.awaitExit(b.startSweep(), 1)
			b.contains(b.read("out/trials/0001/hang.txt"), "waits to read from a pipe whose other end is held by sleep (", "$ sleep 600")
		})
	}
}

func TestARayThatWaitsInSilenceIsFlaggedWithTheRemedy(t *testing.T) {
	needsLinux(t)
	b := newBench(t, `
command = '''ln -s "$BASH" raylet; ./raylet -c 'sleep 600; true' --log_dir=$PWD'''
metric = { name = "score", mode = "max" }
resources.cpu = 1`)
	b.write("monitor.log", "Autoscaler status\n 0.0/1.0 CPU\n {'CPU': 3.0}: 1+ pending tasks/actors\n")
	b.awaitExit(b.startSweep(), 1)
	b.contains(b.read("output"), "it needs 3 CPUs (0 in use, 3 more asked for) and has 1", "cpu = 3 in [resources]")
	b.contains(b.read("out/trials/0001/hang.txt"), "its Ray would wait for ever", "raylet (")
}
