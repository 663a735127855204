package e2e

import (
	"encoding/base64"
	"strings"
	"syscall"
	"testing"
)

const waitingTrials = `
command = "echo score={x}; (setsid sleep 600 &); sleep 601 & echo ready; wait"
metric = { name = "score", mode = "max" }
params.x = [1, 2, 3, 13]
resources.cpu = "x == 13 ? 13 : 1"
`

// openWaitingTrials returns once #1 and #2 run, with #1 selected.
func openWaitingTrials(t *testing.T) (*bench, *terminal) {
	needsLinux(t)
	b := newBench(t, waitingTrials)
	screen := b.openTerminal(120, 36, "--cpus", "2", "--out", "out", "sweep.toml")
	b.awaitText("out/trials/0001/stdout.log", "ready", 1)
	b.awaitText("out/trials/0002/stdout.log", "ready", 1)
	b.awaitEvents("started", 2)
	screen.see("1  running")
	screen.see("2  running")
	screen.see("4  infeasible")
	// The selection is on the trial that ran first, which may be either.
	screen.press("g", "Processes #1")
	screen.see("(orphan) sleep 600")
	return b, screen
}

func TestTheKillKeyEmptiesTheSelectedTree(t *testing.T) {
	b, screen := openWaitingTrials(t)
	screen.see("x=13 would stay pending forever")
	screen.see("needs 1 CPU, 0 are free")
	screen.see("└ sleep 601")
	screen.press("\x1b[B", "Processes #2")
	screen.press("x", "Kill #2 (3 processes)?")
	screen.press("y", "killed #2: 3 processes gone")
	b.awaitEvents("started", 3)
	b.wantStatuses("running killed running infeasible")

	screen.press("\x03", "The sweep is running.")
	screen.press("\x03", "Go on with: sweeptui resume out")
	b.awaitExit(screen.cmd, 130)
	screen.wantRestored()
	b.awaitNoProcess()
}

func TestAFrozenTrialStillShowsItsTree(t *testing.T) {
	b, screen := openWaitingTrials(t)
	screen.press("z", "stopped  └ sleep 601")
	b.run(0, "continue", "out", "1")
	b.run(0, "kill", "out", "2", "3")
	screen.see("sleeping └ sleep 601")
	b.run(0, "stop", "out")
}

func TestASweepOutlivesDetachAndHangup(t *testing.T) {
	b, screen := openWaitingTrials(t)
	screen.press("qd", "sweeptui attach out")
	b.awaitExit(screen.cmd, 0)
	screen.wantRestored()

	dropped, other := b.openTerminal(80, 24, "attach", "out"), b.openTerminal(250, 70, "attach", "out")
	dropped.see("running")
	other.see("running")
	dropped.press("p", "launching is paused")
	_ = dropped.cmd.Process.Signal(syscall.SIGHUP)
	dropped.pty.Close()
	_ = dropped.cmd.Wait() // it may end by the signal, or by the closed terminal
	other.see("paused")
	other.press("g  Xy", "killed #2")
	b.wantStatuses("killed killed queued infeasible")

	other.press("p", "launching as many trials as fit")
	b.awaitEvents("started", 3)
	b.signal(b.recorded("runner"), syscall.SIGKILL)
	other.see("The runner has died")
	other.press("q", "sweeptui resume out")
	b.awaitExit(other.cmd, 0)
	b.awaitNoProcess()
}

func TestKeysThrottleRepeatAndCopy(t *testing.T) {
	b, screen := openWaitingTrials(t)
	screen.press("-", "at most 1 trial at a time")
	screen.press("r", "#1 runs again as #5")
	screen.press("c", "clipboard")
	_, raw := screen.screen()
	_, sent, _ := strings.Cut(raw, "\x1b]52;c;")
	sent, _, _ = strings.Cut(sent, "\a")
	copied, _ := base64.StdEncoding.DecodeString(sent)
	b.contains(string(copied), "echo score=1;")
	screen.press("qs", "Go on with")
	b.wantStatuses("interrupted interrupted queued infeasible queued")
}

func TestAFrozenScreenHoldsUpNoTrial(t *testing.T) {
	b := newBench(t, `
command = "until [ -e go ]; do sleep 0.01; done # {x}"
params.x = [1, 2, 3, 4, 5, 6]`)
	screen := b.openTerminal(80, 24, "--out", "out", "sweep.toml")
	screen.see("running")
	_ = screen.cmd.Process.Signal(syscall.SIGSTOP)
	b.write("go", "")
	b.awaitEvents("finished", 1)
	_ = screen.cmd.Process.Signal(syscall.SIGCONT)
	screen.see("6/6 done")
	screen.press("q", "6 completed")
	b.awaitExit(screen.cmd, 0)
}

func TestNoEscapeSequenceOfATrialReachesTheTerminal(t *testing.T) {
	b := newBench(t, `
name = "a\u001b]0;owned\u0007b"
command = '''printf '%s\n10%%\r100%%\n' {x}; exit 1'''
params.x = ["\u001b]0;owned\u0007shown", "\u009b31mowned"]`)
	b.env = append(b.env, "NO_COLOR=1")
	screen := b.openTerminal(120, 36, "--out", "out", "sweep.toml")
	screen.see("2/2 done")
	screen.see("│ 100% ")
	screen.press("\r", "parameters")
	screen.press("q", "2 failed")
	_, raw := screen.screen()
	for _, sequence := range []string{"\x1b]0;", "\u009b", "\x1b[31m", "\x1b[36m"} {
		if strings.Contains(raw, sequence) {
			t.Errorf("the terminal was sent %q", sequence)
		}
	}
}

func TestFormsAddWorkAndRestartNoRunningTrial(t *testing.T) {
	b := newBench(t, `
command = "echo score={x} > /dev/null; sleep 600"
metric = { name = "score", mode = "max" }
trials = 1
params = { x = { uniform = [0, 1] }, name = ["007", "b"] }
search = { confirm = 0, baseline = { x = 0.5, name = "007" } }`)
	screen := b.openTerminal(120, 36, "--cpus", "3", "--out", "out", "sweep.toml")
	screen.see("Processes #1")
	screen.press("a", "These are the values of #1")
	screen.press("\r", "change at least one value")
	screen.press("big\r", "big")
	screen.press("\x150.25\r", "added #2: x=0.25 name=007")
	b.awaitEvents("started", 2)
	b.contains(b.read("out/trials/0002/params.json"), `"007"`, "0.25")

	screen.press("tsome\r", `"some" is not a number of trials`)
	screen.press("\x151\r", "goes on to 3 trials")
	b.awaitEvents("started", 3)
	screen.press("gz", "z continue")
	b.wantStatuses("suspended running running")
	screen.press("z", "z suspend")
	screen.press("Z", "Z continue the sweep")
	b.awaitEvents("suspended", 4)
	screen.press("Z", "z suspend")
	b.awaitEvents("continued", 4)
	screen.press("qs", "Go on with")
	if launches := strings.Count(b.read("out/events.jsonl"), `"event":"launched"`); launches != 3 {
		t.Errorf("3 trials were launched %d times", launches)
	}
}

func TestAnEditOrASpareStartsAFinishedSweepAgain(t *testing.T) {
	b := newBench(t, `
command = "for i in 1 2 3 4; do echo score={x}; done"
metric = { name = "score", mode = "max" }
scheduler = { max_t = 4, grace_period = 1 }
limits.max_concurrent = 1
params.x = [5, 1]`)
	// Each call of the editor makes the edit that the test has prepared.
	b.write("my editor", `sed -f edit.sed "$1" > "$1.new" && mv "$1.new" "$1"`)
	b.env = append(b.env, "VISUAL=", `EDITOR=sh "my editor"`)
	screen := b.openTerminal(120, 36, "--out", "out", "sweep.toml")
	screen.see("the sweep has ended")
	b.wantStatuses("completed pruned")
	screen.press("GP", "Spare #2? This starts the sweep again.")
	screen.press("y", "started again")
	b.awaitEvents("finished", 2)
	b.wantStatuses("completed completed")

	b.write("edit.sed", `s/"max"/"min"/; s/5, 1/5, 1, 9/`)
	screen.press("e", "Nothing was changed")
	screen.see("would not compare")
	b.write("edit.sed", `s/"min"/"max"/`)
	screen.press("e", "best 9 (#3)")
	screen.see("params.x changed")
	b.awaitEvents("finished", 3)
	b.contains(b.read("out/sweep.toml"), "5, 1, 9")
	screen.press("e", "the sweep file is unchanged")
	screen.see("sweep  done")
	screen.press("gr", "Re-run #3?")
	screen.press("y", "(2 seeds)")
	b.awaitEvents("finished", 4)
	screen.see("sweep  done")
	screen.press("q", "4 completed")
	b.awaitExit(screen.cmd, 0)
	screen.wantRestored()
}
