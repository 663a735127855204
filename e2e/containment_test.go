package e2e

import (
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"

	"sweeptui/resources/proc"
)

// unruly starts one of each kind of process that a process group would miss,
// and creates the file "ready" once all have settled.
const unruly = noteSelf + `
NOTE='` + `cut -d" " -f1,22 /proc/$$/stat >> pids; echo >> settled'
setsid bash -c "$NOTE; exec sleep 600" &
(setsid bash -c "$NOTE; exec sleep 600" &)
(env -i setsid bash -c "$NOTE; exec sleep 600" &)
setsid bash -c "trap '' TERM; $NOTE; exec sleep 600" &
setsid bash -c "$NOTE; kill -STOP \$\$" &
setsid bash -c "trap '' TERM; $NOTE; while :; do (sleep 600 &); sleep 0.03; done" &
expected=6
if command -v tmux; then expected=7; tmux -f /dev/null new-session -d bash -c "$NOTE; exec sleep 600"; fi
until [ "$(cat settled | wc -l)" -ge $expected ]; do sleep 0.01; done
echo ready > ready
`

func unrulyBench(t *testing.T, then string) *bench {
	needsLinux(t)
	needs(t, "setsid", "bash")
	b := newBench(t, "command = 'bash tree.sh'\n[limits]\nkill_grace = '200ms'\n")
	b.write("tree.sh", unruly+then)
	return b
}

func TestNoProcessOutlivesItsTrial(t *testing.T) {
	t.Parallel()
	signalled := func(s syscall.Signal) func(*bench, *exec.Cmd) {
		return func(_ *bench, runner *exec.Cmd) { _ = runner.Process.Signal(s) }
	}
	for _, c := range []struct {
		name, then string
		act        func(*bench, *exec.Cmd)
		code       int
		status     string
	}{
		{"exit 0", "exit 0", nil, 0, "completed"},
		{"exit 1", "exit 1", nil, 1, "failed:exit"},
		{"crash", "kill -SEGV $$", nil, 1, "failed:signal"},
		{"kill", "wait", func(b *bench, _ *exec.Cmd) {
			b.contains(b.run(0, "kill", "out", "1"), "killed #1", "gone in", "SIGKILL for")
		}, 1, "killed"},
		{"stop", "wait", func(b *bench, _ *exec.Cmd) { b.contains(b.run(0, "stop", "out"), "sweeptui resume out") }, 1, "interrupted"},
		{"SIGINT", "wait", signalled(syscall.SIGINT), 130, "interrupted"},
		{"SIGTERM", "wait", signalled(syscall.SIGTERM), 143, "interrupted"},
		{"SIGHUP", "wait", signalled(syscall.SIGHUP), 129, "interrupted"},
		{"SIGKILL of the runner", "wait", signalled(syscall.SIGKILL), 137, "interrupted"},
		{"SIGKILL of the keeper", "wait", func(b *bench, _ *exec.Cmd) { b.signal(b.recorded("keeper"), syscall.SIGKILL) }, 1, "failed:signal"},
	} {
		t.Run(c.name, func(t *testing.T) {
			b := unrulyBench(t, c.then)
			bystander := startBystander(t)
			runner := b.startSweep()
			b.awaitText("ready", "ready", 1)
			if b.awaitEvents("started", 1); c.act != nil {
				c.act(b, runner)
			}
			if b.awaitExit(runner, c.code); c.code == 137 {
				b.awaitNoProcess()
			}
			b.wantNoProcess()
			b.wantStatuses(c.status)
			if !bystander.Alive() {
				t.Error("the bystander was ended")
			}
		})
	}
}

// startBystander starts a process that looks like a trial's, and is none.
func startBystander(t *testing.T) proc.ID {
	cmd := exec.Command("sleep", "600")
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = cmd.Process.Kill(), cmd.Wait() })
	p, _ := proc.Read(cmd.Process.Pid)
	return p.ID
}

func TestAPrunedTreeIsGoneBeforeItsResourcesGoToTheNextTrial(t *testing.T) {
	b := unrulyBench(t, "echo score=1; wait")
	b.write("sweep.toml", `
command = "bash {script}.sh"
metric = { name = "score", mode = "max" }
params.script = ["good", "tree", "census"]
scheduler.max_t = 4
resources.gpu = 1
limits.kill_grace = "300ms"`)
	b.write("good.sh", "echo score=5")
	b.write("census.sh", `while read -r pid start; do [ "$(cut -d' ' -f22 /proc/$pid/stat)" != $start ] || exit 1; done < pids; echo score=9`)
	b.awaitExit(b.startSweep("--cpus", "4", "--gpus", "1"), 0)
	b.wantStatuses("completed pruned completed")
	b.wantNoProcess()
	if receipt := b.trials()[1].Receipt; receipt.Processes < len(b.noted()) || len(receipt.SIGKILL) < 2 || receipt.Seconds < 0.3 {
		t.Errorf("the receipt is %+v", receipt)
	}
}

func TestResumeEndsWhatOutlivedRunnerAndKeeper(t *testing.T) {
	b := unrulyBench(t, "wait")
	b.write("tree.sh", `[ $SWEEPTUI_ATTEMPT = 1 ] || exit 0; `+b.read("tree.sh"))
	bystander, runner := startBystander(t), b.startSweep()
	b.awaitText("ready", "ready", 1)
	b.await("the process without an environment to be recorded", func() bool {
		return slices.ContainsFunc(b.noted(), func(id proc.ID) bool {
			return !id.HasEnv(b.env[0]) && strings.Contains(b.read("out/events.jsonl"), fmt.Sprintf(`"pid":%d,`, id.PID))
		})
	})
	keeper := b.recorded("keeper")
	b.signal(b.recorded("runner"), syscall.SIGSTOP)
	b.signal(keeper, syscall.SIGKILL)
	b.signal(b.recorded("runner"), syscall.SIGKILL)
	b.awaitExit(runner, 137)
	// The keeper's pid has since gone to another process.
	b.write("out/events.jsonl", strings.ReplaceAll(b.read("out/events.jsonl"),
		fmt.Sprintf(`"pid":%d,"start":%d`, keeper.PID, keeper.Start), fmt.Sprintf(`"pid":%d,"start":%d`, bystander.PID, bystander.Start-1)))

	b.contains(b.run(0, "resume", "out"), "left by the runner that died")
	b.wantNoProcess()
	b.wantStatuses("completed")
	if !bystander.Alive() {
		t.Error("the process with the reused pid was ended")
	}
}

func TestUnderNohupAHangupStopsNothing(t *testing.T) {
	needs(t, "nohup")
	b := newBench(t, `command = "until [ -e go ]; do sleep 0.01; done"`)
	runner := b.start("nohup", "sweeptui", "--out", "out", "sweep.toml")
	b.awaitEvents("started", 1)
	b.signal(b.recorded("runner"), syscall.SIGHUP)
	b.contains(b.run(2, "kill", "out", "7"), "there is no trial 7")
	b.write("go", "")
	b.awaitExit(runner, 0)
}

func TestATrialSavesItsWorkWithinTheGrace(t *testing.T) {
	b := newBench(t, `command = "trap 'sleep 0.1; echo saved > model; exit' TERM; echo ready; sleep 600 & wait"`+"\nlimits.kill_grace = '1m'")
	runner := b.startSweep()
	b.awaitText("out/trials/0001/stdout.log", "ready", 1)
	b.run(0, "kill", "out", "1")
	b.contains(b.read("model"), "saved")
	b.awaitExit(runner, 1)
}

func TestAFinishedTrialIsNotRunAgainThoughItsRunnerDies(t *testing.T) {
	t.Parallel()
	for code, want := range map[int]string{0: "completed", 3: "failed:exit"} {
		t.Run(want, func(t *testing.T) {
			b := newBench(t, fmt.Sprintf(`
command = '''
(trap 'echo lingers >> runs' TERM; touch set; until [ -e go ]; do sleep 0.01; done; echo loss=0.25) &
until [ -e set ]; do sleep 0.01; done; echo loss=0.5; echo ran >> runs; exit %d'''
metric = { name = "loss", mode = "min" }
limits.kill_grace = "1m"`, code))
			runner := b.startSweep()
			b.awaitText("runs", "lingers", 1)
			b.signal(b.recorded("runner"), syscall.SIGKILL)
			b.awaitExit(runner, 137)
			b.write("go", "")
			b.run(min(code, 1), "resume", "out")
			b.wantStatuses(want)
			if got := b.trials()[0]; b.read("runs") != "ran\nlingers\n" || len(got.History) != 2 || got.History[1][1] != 0.25 {
				t.Errorf("the runs were %q, and the trial is %+v", b.read("runs"), got)
			}
		})
	}
}

func TestAStoppedKeeperStillEndsItsTree(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		act  func(*bench)
		code int
	}{
		"on stop --now": {func(b *bench) {
			b.signal(b.recorded("keeper"), syscall.SIGSTOP)
			b.run(0, "stop", "--now", "out")
		}, 1},
		"when the runner dies": {func(b *bench) {
			b.signal(b.recorded("runner"), syscall.SIGSTOP)
			b.signal(b.recorded("keeper"), syscall.SIGSTOP)
			b.signal(b.recorded("runner"), syscall.SIGKILL)
		}, 137},
	} {
		t.Run(name, func(t *testing.T) {
			b := unrulyBench(t, "wait")
			runner := b.startSweep()
			b.awaitText("ready", "ready", 1)
			b.awaitEvents("started", 1)
			c.act(b)
			b.awaitExit(runner, c.code)
			b.awaitNoProcess()
		})
	}
}

func TestASweepWhoseFolderGoesAwayStopsAndBlamesNoTrial(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ script, says string }{
		"moved":                    {"mv out elsewhere", "sweeptui resume elsewhere"},
		"moved as its trial exits": {"mv out elsewhere; touch go", "sweeptui resume elsewhere"},
		"replaced by a copy":       {"cp -r out copy; mv out elsewhere; mv copy out", "sweeptui resume elsewhere"},
		// The runner may write its results into the folder while rm empties it.
		"deleted": {"mv out bin; until rm -rf bin; do :; done", "while the sweep ran"},
	} {
		t.Run(name, func(t *testing.T) {
			needsLinux(t)
			b := newBench(t, `
command = "echo ready > ready; until [ -e go ]; do sleep 0.01; done; echo loss=0.{x}"
on_finish = "echo $SWEEPTUI_OUTCOME > told"
metric = { name = "loss", mode = "min" }
params.x = [1, 2]`)
			runner := b.startSweep("--cpus", "1")
			b.awaitText("ready", "ready", 1)
			if err := b.command("sh", "-c", c.script).Run(); err != nil {
				t.Fatal(err)
			}
			b.awaitExit(runner, 1)
			b.wantNoProcess()
			b.contains(b.read("output"), c.says)
			if b.read("told") == "" {
				t.Error("on_finish did not run")
			}
			if name != "deleted" {
				b.write("go", "")
				b.run(0, "resume", "elsewhere")
				b.contains(b.run(0, "results", "elsewhere"), "2 completed")
			}
		})
	}
}

func TestOnFinishRunsToItsEndWhateverBecomesOfItsLog(t *testing.T) {
	t.Parallel()
	for name, spoil := range map[string]string{
		"the log cannot be opened": "mkdir out/on_finish.log",
		"the disk is full":         "ln -s /dev/full out/on_finish.log",
	} {
		t.Run(name, func(t *testing.T) {
			needsLinux(t)
			// It prints more than a pipe holds, so the log has failed before it tells.
			b := newBench(t, `
command = "`+spoil+`"
on_finish = "seq 1000000; echo $SWEEPTUI_OUTCOME > told"`)
			b.awaitExit(b.startSweep(), 0)
			b.contains(b.read("told"), "done")
			if output := b.read("output"); strings.Contains(output, "on_finish") {
				t.Errorf("on_finish was blamed:\n%s", output)
			}
		})
	}
}
