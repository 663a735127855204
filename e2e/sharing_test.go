package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"

	"sweeptui/resources/proc"
)

// sharedBench is a directory for several sweeps that use one ledger.
type sharedBench struct {
	*bench
	// cpus is all that the machine has.
	cpus string
}

func newSharedBench(t *testing.T) sharedBench {
	b := newBench(t, "command = 'true'\nresources.gpu = 0")
	return sharedBench{b, pick([]byte(b.run(0, "check", "--json", "sweep.toml")), []string{"host", "cpu"})}
}

// startWhole starts a sweep, in a folder of that name, whose trials each need every CPU.
func (b sharedBench) startWhole(name, command string, trials int, flags ...string) *exec.Cmd {
	b.write(name+".toml", fmt.Sprintf("command = '%s # {i}'\nparams.i.int = [1, %d]\nresources.cpu = %s\nsearch.algorithm = 'grid'", command, trials, b.cpus))
	return b.start("sweeptui", append(flags, "--out", name, name+".toml")...)
}

func (b sharedBench) awaitWaitingFor(name, other string) {
	b.Helper()
	b.awaitText(name+"/events.jsonl", `taking turns with the sweep \"`+other+`\"`, 1)
}

const holdUntilGo = "echo >> holding; until [ -e go ]; do sleep 0.02; done"

func TestSweepsThatStartTogetherNeverOverlap(t *testing.T) {
	b := newSharedBench(t)
	var runners []*exec.Cmd
	for _, name := range []string{"a", "b", "c", "d"} {
		runners = append(runners, b.startWhole(name, "mkdir busy || echo >> overlaps; sleep 0.005; rmdir busy; echo >> runs", 6))
	}
	for _, runner := range runners {
		b.awaitExit(runner, 0)
	}
	if overlaps, runs := len(b.read("overlaps")), len(b.read("runs")); overlaps != 0 || runs != 24 {
		t.Errorf("%d of %d trials overlapped", overlaps, runs)
	}
}

func TestSweepsTakeTurnsAndAreShown(t *testing.T) {
	b := newSharedBench(t)
	first := b.startWhole("first", holdUntilGo+"; printf 1 >> order", 3)
	b.awaitText("holding", "\n", 1)
	second := b.startWhole("second", "printf 2 >> order", 1)
	b.awaitWaitingFor("second", "first")
	b.contains(b.run(0, "check", "sweep.toml"), `sweep "first" holds `+b.cpus+" CPU", `sweep "second" holds nothing and waits`)
	b.contains(b.run(0, "ls"), `sweep "first" holds `+b.cpus+" CPU")
	b.awaitExit(b.startWhole("alone", "true", 2, "--cpus", b.cpus), 0)
	b.write("go", "")
	b.awaitExit(first, 0)
	b.awaitExit(second, 0)
	if got := b.read("order"); got != "1211" {
		t.Errorf("the trials ran in the order %s", got)
	}
}

func TestAKilledRunnerFreesItsShareAndAStoppedOneItsTurn(t *testing.T) {
	b := newSharedBench(t)
	killed := b.startWhole("killed", holdUntilGo, 1)
	b.awaitText("holding", "\n", 1)
	stopped := b.startWhole("stopped", "true", 1)
	b.awaitWaitingFor("stopped", "killed")
	process, _ := proc.Read(stopped.Process.Pid)
	b.signal(process.ID, syscall.SIGSTOP)
	last := b.startWhole("last", "true", 1)
	b.awaitWaitingFor("last", "killed")
	if err := killed.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	b.awaitExit(killed, 137)
	b.awaitExit(last, 0)
	b.signal(process.ID, syscall.SIGCONT)
	b.awaitExit(stopped, 0)
	b.awaitNoProcess()
}

func TestATrialThatWaitsForAnotherSweepCanBeKilledOrStopped(t *testing.T) {
	b := newSharedBench(t)
	first := b.startWhole("first", holdUntilGo, 1)
	b.awaitText("holding", "\n", 1)
	waiting := b.startWhole("out", "echo >> ran", 2)
	b.awaitWaitingFor("out", "first")
	b.run(0, "kill", "out", "1")
	b.run(0, "stop", "out")
	_ = waiting.Wait() // how a stopped sweep exits is tested elsewhere
	b.write("go", "")
	b.awaitExit(first, 0)
	if got := b.trials()[0]; got.Status != "killed" || got.Attempts != 0 || b.read("ran") != "" {
		t.Errorf("the trial is %+v, and %d ran", got, len(b.read("ran")))
	}
}

func TestASweepInsideATrialLivesWithinItsShare(t *testing.T) {
	b := newSharedBench(t)
	b.awaitExit(b.startWhole("whole", "sweeptui --out {trial_dir}/inner sweep.toml", 1), 0)
	b.write("part.toml", "command = 'sweeptui check --json sweep.toml'\nresources = { cpu = 3, gpu = 0, memory = '512MiB' }")
	b.run(0, "--cpus", "8", "--out", "part", "part.toml")
	b.contains(b.read("part/trials/0001/stdout.log"), `"host":{"cpu":3,"gpu":0,"memory":536870912}`)
}

func TestTwoSweepsGetDifferentGPUsAndLeaveAFullOneAlone(t *testing.T) {
	b := newSharedBench(t)
	b.write("used", "39000")
	b.write("nvidia-smi", "#!/bin/sh\necho \"0, GPU-a, A100, 40960, $(cat used), 0\n1, GPU-b, A100, 40960, 0, 0\"")
	b.env = append(b.env, "PATH="+b.dir+":"+os.Getenv("PATH"))
	var runners []*exec.Cmd
	for _, name := range []string{"first", "second"} {
		b.write(name+".toml", "command = 'echo $CUDA_VISIBLE_DEVICES$HIP_VISIBLE_DEVICES $MASTER_PORT {port} >> got; "+holdUntilGo+"'\nisolate = false\nresources = { cpu = 0.1, gpu = 1 }")
		runners = append(runners, b.start("sweeptui", "--out", name, name+".toml"))
		b.awaitText("holding", "\n", 1)
	}
	b.awaitWaitingFor("second", "first")
	b.write("used", "0")
	b.awaitText("holding", "\n", 2)
	b.write("go", "")
	for _, runner := range runners {
		b.awaitExit(runner, 0)
	}
	got := strings.Fields(b.read("got"))
	if !slices.Equal(got, []string{"1", got[1], got[1], "0", got[4], got[4]}) || got[1] == got[4] {
		t.Errorf("the devices and ports are %q", got)
	}
}

func TestTrialsThatDeclareACPUFindOneCoreEachAndNotTheSame(t *testing.T) {
	needsLinux(t)
	if runtime.NumCPU() < 2 {
		t.Skip("needs two CPUs")
	}
	b := newBench(t, `
command = 'grep Cpus_allowed_list /proc/self/status >> cores; until [ $(wc -l < cores) -ge 2 ]; do sleep 0.02; done # {i}'
params.i = [1, 2]
resources.cpu = 1`)
	// The ledger is no file of the trials, even where it lies in the project.
	b.env = append(b.env, "SWEEPTUI_LEDGER="+b.path("ledger"))
	b.run(0, "--cpus", "2", "--out", "out", "sweep.toml")
	got := strings.Fields(b.read("cores"))
	if len(got) != 4 || got[1] == got[3] || strings.ContainsAny(got[1]+got[3], ",-") || strings.Contains(b.read("out/events.jsonl"), "overwritten") {
		t.Errorf("the trials found %q\n%s", got, b.read("out/events.jsonl"))
	}
}
