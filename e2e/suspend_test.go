package e2e

import (
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"sweeptui/resources/proc"
)

// gated is a command that waits for the file "go", and saves its work when asked to stop.
const gated = `isolate = false
command = '''
trap 'echo {trial} >> saved; exit' TERM
` + noteSelf + `; echo score=1
until [ -e go ]; do sleep 0.01; done; echo score=2'''
metric = { name = "score", mode = "max" }
`

// frozen returns, for each noted process, whether it and all below it are stopped.
func (b *bench) frozen() (states []bool) {
	for _, id := range b.noted() {
		root, _ := proc.Read(id.PID)
		runs := func(p proc.Process) bool { return !p.Stopped() && !p.Dead() }
		states = append(states, root.ID == id && !slices.ContainsFunc(proc.WithDescendants([]proc.Process{root}), runs))
	}
	return states
}

func (b *bench) wantFrozen(want ...bool) {
	b.Helper()
	if got := b.frozen(); !slices.Equal(got, want) {
		b.Errorf("frozen: %v, want %v\n%s", got, want, b.read("out/events.jsonl"))
	}
}

func TestNoLimitCountsTheTimeForWhichASweepIsSuspended(t *testing.T) {
	needsLinux(t)
	const limit = 3 * time.Second
	b := newBench(t, gated+"params.x = [1, 2, 3]\nlimits = { timeout = '3s', stall = '3s', budget = '3s' }")
	runner := b.startSweep("--cpus", "2")
	b.awaitEvents("reported", 2)
	b.contains(b.run(0, "suspend", "out"), "2 trials frozen")
	b.wantFrozen(true, true)
	b.write("go", "")
	time.Sleep(limit + limit/10)
	b.wantStatuses("suspended suspended queued")

	b.run(0, "continue", "out")
	b.awaitExit(runner, 0)
	b.wantStatuses("completed completed completed")
	if runs := len(b.noted()); runs != 3 {
		t.Errorf("3 trials took %d runs", runs)
	}
}

func TestASuspendedTrialLendsItsCPUAndGoesOnWhereItWas(t *testing.T) {
	needsLinux(t)
	b := newBench(t, gated+"params.x = [1, 2]")
	runner := b.startSweep("--cpus", "1")
	b.awaitEvents("reported", 1)
	b.run(0, "suspend", "out", "1")
	b.awaitEvents("reported", 2)
	b.contains(b.run(0, "continue", "out", "1"), "once there is room")
	b.wantStatuses("suspended running")
	b.wantFrozen(true, false)

	b.write("go", "")
	b.awaitExit(runner, 0)
	if first := b.trials()[0]; first.Status != "completed" || first.Attempts != 1 || len(first.History) != 2 {
		t.Errorf("trial 1 is %+v", first)
	}
}

func TestASuspendedTrialIsEndedWithItsGrace(t *testing.T) {
	t.Parallel()
	needsLinux(t)
	for name, c := range map[string]struct {
		act         func(*bench)
		afterResume string
	}{
		"by kill":               {func(b *bench) { b.contains(b.run(0, "kill", "out", "1"), "killed #1") }, "killed"},
		"by stop":               {func(b *bench) { b.run(0, "stop", "out") }, "completed"},
		"by the runner's death": {func(b *bench) { b.signal(b.recorded("runner"), syscall.SIGKILL) }, "completed"},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBench(t, gated+"limits.kill_grace = '1m'")
			runner := b.startSweep()
			b.awaitEvents("reported", 1)
			b.run(0, "suspend", "out", "1")
			b.wantFrozen(true)
			c.act(b)
			_ = runner.Wait()
			b.awaitNoProcess()
			if b.read("saved") != "1\n" {
				t.Errorf("saved: %q", b.read("saved"))
			}
			b.write("go", "")
			_ = b.command("sweeptui", "resume", "out").Run()
			b.wantStatuses(c.afterResume)
		})
	}
}

func TestPromoteFreezesTreesAtRungsAndRunsEachScriptOnce(t *testing.T) {
	needsLinux(t)
	// A step waits until the runner has judged the one before, as a slow one would.
	b := newBench(t, `
command = '''
`+noteSelf+`; (setsid sleep 600 &)
for i in 1 2 3 4; do echo step=$i score={x}.$i; until [ -e go.{trial}.$i ]; do sleep 0.01; done; done'''
metric = { name = "score", mode = "max", step = "step" }
params.x = [2, 1, 4, 3]
scheduler = { type = "promote", max_t = 4, grace_period = 1, reduction_factor = 2 }
limits.finish = "10ms"`)
	runner := b.startSweep("--cpus", "1")
	b.awaitEvents("reported", 2)
	if first := b.frozen()[0]; !first && !strings.Contains(b.read("out/events.jsonl"), `"event":"continued"`) {
		t.Errorf("trial 2 has started, and trial 1 is not frozen\n%s", b.read("out/events.jsonl"))
	}
	b.await("the sweep to end", func() bool {
		for line := range strings.Lines(b.read("out/events.jsonl")) {
			get := func(field string) string { return pick([]byte(line), []string{field}) }
			if get("event") == `"reported"` {
				b.write("go."+get("trial")+"."+get("step"), "")
			}
		}
		return strings.Contains(b.read("out/events.jsonl"), `"event":"finished"`)
	})
	b.awaitExit(runner, 0)
	b.wantNoProcess()
	trials := b.trials()
	if best, worst := trials[2], trials[1]; best.Status != "completed" || best.Value != 4.4 || worst.Status != "pruned" || len(b.noted()) != 4 {
		t.Errorf("%d runs gave %+v", len(b.noted()), trials)
	}
	b.contains(b.read("out/events.jsonl"), `"event":"suspended"`, `"event":"continued"`)
}
