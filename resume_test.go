package main

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"
)

var kills = flag.Int("kills", 20, "how often the crash test kills a runner")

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

func TestEveryTrialEndsExactlyOnceHoweverOftenTheRunnerIsKilled(t *testing.T) {
	needsLinux(t)
	const killsPerSweep = 10
	t.Parallel()
	for seed := range (*kills + killsPerSweep - 1) / killsPerSweep {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) { crashRepeatedly(t, uint64(seed), killsPerSweep) })
	}
}

func crashRepeatedly(t *testing.T, seed uint64, kills int) {
	const trials = 60
	// The last trial waits, so that the sweep outlasts all the kills.
	b := newBench(t, fmt.Sprintf(`
command = '''
echo "{trial} $SWEEPTUI_ATTEMPT {x}" >> runs; (setsid sleep 600 &)
for i in 1 2 3 4; do sleep 0.01; echo step=$i score={x}; done
until [ {trial} != %d -o -e go ]; do sleep 0.01; done'''
trials = %[1]d
metric = { name = "score", mode = "max", step = "step" }
params.x = { uniform = [0, 1] }
scheduler = { max_t = 4, reduction_factor = 2 }`, trials))
	rng, runner := rand.New(rand.NewPCG(seed, 0)), b.startSweep("--cpus", "3")
	for kill := range kills {
		// The moment is a length of the journal. Every other kill tears its end, too.
		size := len(b.read("out/events.jsonl")) + 1 + rng.IntN(4000)
		b.await("the journal to grow", func() bool { return len(b.read("out/events.jsonl")) >= size })
		_ = runner.Process.Kill()
		if b.awaitExit(runner, 137); kill%2 == 1 {
			b.write("out/events.jsonl", b.read("out/events.jsonl")+`{"event":"ended","ti`)
		}
		runner = b.start("sweeptui", "resume", "out")
	}
	b.write("go", "")
	b.awaitExit(runner, 0)
	b.awaitNoProcess()

	ends, rungEntries := map[string]int{}, map[string]int{}
	for line := range strings.Lines(b.read("out/events.jsonl")) {
		get := func(field string) string { return pick([]byte(line), []string{field}) }
		if ends[get("trial")] > 0 {
			t.Errorf("after its end: %s", line)
		}
		if get("event") == `"ended"` {
			ends[get("trial")]++
		}
		if entry := get("trial") + " at " + get("rung"); get("rung") != "" {
			if rungEntries[entry]++; rungEntries[entry] > 1 {
				t.Errorf("trial %s counts twice", entry)
			}
		}
	}
	results := b.trials()
	if len(ends) != trials || len(results) != trials {
		t.Errorf("%d of %d trials ended, want %d", len(ends), len(results), trials)
	}
	for line := range strings.Lines(b.read("runs")) {
		var id, attempt int
		var x string
		_, _ = fmt.Sscan(line, &id, &attempt, &x)
		if r := results[id-1]; attempt > r.Attempts || string(r.Params) != `{"x":`+x+`}` || r.Status != "completed" && r.Status != "pruned" {
			t.Errorf("the run %q does not go with %+v", line, r)
		}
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

func TestReleasedFoldersOpenWholeAndGoOn(t *testing.T) {
	b := newBench(t, "")
	if err := os.CopyFS(b.path("out"), os.DirFS("testdata/format1")); err != nil {
		t.Fatal(err)
	}
	b.wantStatuses("completed pruned failed:exit killed interrupted queued infeasible")
	if first := b.trials()[0]; first.Value != 20 || len(first.History) != 4 || string(first.Params) != `{"x":5.0,"model":{"sizes":[64,64]}}` {
		t.Errorf("trial 1 is %+v", first)
	}
	b.run(0, "report", "out")
	b.run(0, "resume", "out")
	b.wantStatuses("completed pruned failed:exit killed completed completed infeasible")
}
