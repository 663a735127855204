package e2e

import (
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"
)

func TestResumeRunsOnlyWhatWasInterrupted(t *testing.T) {
	b := newBench(t, `
command = '''
echo {trial} {x} {seed} $SWEEPTUI_ATTEMPT >> runs
echo step=1 score={trial}
[ {trial}$SWEEPTUI_ATTEMPT != 21 ] || sleep 600
echo step=2 score={trial}'''
seed = 10
metric = { name = "score", mode = "max", step = "step" }
params.x = [1000000, 4.0, "a b"]
scheduler = { max_t = 2, reduction_factor = 2 }
limits.max_concurrent = 1`)
	runner := b.startSweep()
	b.awaitEvents("reported", 3)
	b.contains(b.run(2, "resume", "out"), "another runner")
	b.signal(b.recorded("runner"), syscall.SIGINT)
	b.awaitExit(runner, 130)
	b.contains(b.read("output"), "sweeptui resume out")
	b.wantStatuses("completed interrupted queued")

	b.contains(b.run(0, "resume", "out"), "#3   step 1: score 3, goes on from rung 1 with rank 1 of 3")
	if got, want := b.read("runs"), "1 1000000 11 1\n2 4.0 12 1\n2 4.0 12 2\n3 a b 13 1\n"; got != want {
		t.Errorf("the runs were\n%swant\n%s", got, want)
	}
	if second := b.trials()[1]; second.Attempts != 2 || !slices.Equal(second.History, [][2]float64{{1, 2}, {2, 2}}) {
		t.Errorf("trial 2 is %+v", second)
	}
}

func TestAFullDiskStartsNothingUnrecordedAndCanBeResumed(t *testing.T) {
	needs(t, "bash")
	b := newBench(t, `
command = "echo {i} >> runs; (sleep 600 &)"
params.i = { int = [1, 12] }
search.algorithm = "grid"`)
	// A limit on the size of files is a full disk that needs no privileges.
	out, err := b.command("bash", "-c", `set -o pipefail; (ulimit -f 6; sweeptui --out out sweep.toml) 2>&1 | cat`).Output()
	if exitCodeOf(err) != 1 {
		t.Fatalf("%v\n%s", err, out)
	}
	b.contains(string(out), "events.jsonl", "make room", "sweeptui resume out")
	b.wantNoProcess()
	for _, id := range strings.Fields(b.read("runs")) {
		b.contains(b.read("out/events.jsonl"), `"trial":`+id+`,"attempt":1`)
	}
	b.run(0, "resume", "out")
	b.wantStatuses(strings.TrimSpace(strings.Repeat("completed ", 12)))
}

// withFolder copies a sweep's folder from testdata. Its project was /tmp, which
// is not the test's to run in.
func withFolder(t *testing.T, name string) *bench {
	b := newBench(t, "")
	if err := os.CopyFS(b.path("out"), os.DirFS("../testdata/"+name)); err != nil {
		t.Fatal(err)
	}
	b.write("out/events.jsonl", strings.ReplaceAll(b.read("out/events.jsonl"), `"/tmp"`, `"`+b.dir+`"`))
	return b
}

func TestAFolderOfFormat1OpensWholeAndGoesOn(t *testing.T) {
	b := withFolder(t, "format1")
	b.wantStatuses("completed pruned failed:exit killed interrupted queued infeasible")
	if first := b.trials()[0]; first.Value != 20 || len(first.History) != 4 || string(first.Params) != `{"x":5.0,"model":{"sizes":[64,64]}}` {
		t.Errorf("trial 1 is %+v", first)
	}
	b.run(0, "report", "out")
	b.run(0, "resume", "out")
	b.wantStatuses("completed pruned failed:exit killed completed completed infeasible")
}

func TestARunnerOnAnotherHostIsNotTakenForCrashed(t *testing.T) {
	b := newBench(t, `command = "[ -e go ] || sleep 600"`)
	runner := b.startSweep()
	b.awaitEvents("started", 1)
	b.signal(b.recorded("runner"), syscall.SIGKILL)
	b.awaitExit(runner, 137)
	here, _ := os.Hostname()
	journal := strings.ReplaceAll(b.read("out/events.jsonl"), `"host":"`+here+`"`, `"host":"login2"`)
	b.write("out/events.jsonl", journal)
	b.write("go", "")

	b.contains(b.run(2, "resume", "out"), "login2", "--take-over")
	if b.read("out/events.jsonl") != journal {
		t.Error("the refused resume wrote to the journal")
	}
	b.run(0, "resume", "--take-over", "out")
	b.wantStatuses("completed")
}

func TestALostTerminalIsRecorded(t *testing.T) {
	t.Parallel()
	for status, flags := range map[string][]string{"running": nil, "interrupted": {"--no-ui"}} {
		t.Run(status, func(t *testing.T) {
			b := newBench(t, `command = "sleep 600"`)
			terminal := b.openTerminal(120, 36, append(flags, "--out", "out", "sweep.toml")...)
			terminal.see(map[string]string{"running": "sleep 600", "interrupted": "started"}[status])
			_ = terminal.cmd.Process.Signal(syscall.SIGHUP)
			_ = terminal.cmd.Wait()
			b.awaitText("out/events.jsonl", "terminal", 1)
			b.wantStatuses(status)
		})
	}
}

func TestAFolderOfFormat2OpensWholeAndGoesOn(t *testing.T) {
	b := withFolder(t, "format2")
	b.wantStatuses("suspended suspended queued suspended suspended suspended interrupted queued queued queued")
	b.contains(b.run(0, "results", "out"), "Best: #2 with score 56 on 2 tasks")
	b.run(0, "report", "out")
	// The mean of steps 3 and 4 for x = 5, and then of the folds 0 and 100.
	b.contains(b.run(0, "resume", "out"), "Best: #8 with score 67.5 on 2 tasks")
	if trials := b.trials(); trials[2].Status != "completed" || len(trials[2].History) != 4 || trials[8].Status != "completed" {
		t.Errorf("the spared trial is %+v, and the added one %+v", trials[2], trials[8])
	}
}

func TestAFolderOfFormat3OpensWholeAndGoesOn(t *testing.T) {
	b := withFolder(t, "format3")
	b.wantStatuses("completed completed completed completed interrupted queued queued queued")
	// x = 4 breaks the limit, and x = 3 scores 3 * 2 plus its repeat.
	b.contains(b.run(0, "resume", "out"), "Best: #6 with score 7.5", "test 3")
	if first, best := b.read("out/trials/0001/work/model.pt"), b.read("out/trials/0006/work/model.pt"); first != "1\n" || best != "3\n" {
		t.Errorf("the models hold %q and %q", first, best)
	}
}
