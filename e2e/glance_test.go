package e2e

import (
	"cmp"
	"os"
	"strings"
	"syscall"
	"testing"
)

func TestTheListIsNeverStaleWhateverBecomesOfItsNotes(t *testing.T) {
	b := newBench(t, `
command = "echo x={i}; [ {i} = 1 ] || sleep 600"
metric = { name = "x", mode = "max" }
params.i = [1, 2]
limits.max_concurrent = 1`)
	wantRow := func(parts ...string) {
		t.Helper()
		row, _, _ := strings.Cut(b.run(0, "ls", "."), "On this machine")
		b.contains(row, parts...)
	}
	runner := b.startSweep()
	b.awaitEvents("reported", 2)
	wantRow("running", "1/2 done", "x 1 (#1)")
	b.signal(b.recorded("runner"), syscall.SIGSTOP)
	wantRow("running", "1/2 done")
	b.signal(b.recorded("runner"), syscall.SIGCONT)

	// A copy has the notes, but not the runner.
	if err := os.CopyFS(b.path("copies/out"), os.DirFS(b.path("out"))); err != nil {
		t.Fatal(err)
	}
	b.contains(b.run(0, "stop", "copies/out"), "is not running (crashed)")

	b.signal(b.recorded("runner"), syscall.SIGKILL)
	b.awaitExit(runner, 137)
	wantRow("crashed")
	runner = b.start("sweeptui", "resume", "out")
	b.awaitEvents("reported", 3)
	if err := os.Remove(b.path("out/.runner")); err != nil {
		t.Fatal(err)
	}
	wantRow("running")
	b.run(0, "kill", "out", "2")
	b.awaitExit(runner, 0)
	wantRow("done", "2/2 done")

	journal := b.read("out/events.jsonl")
	b.write("out/events.jsonl", journal[:strings.Index(journal, `{"event":"ended"`)])
	wantRow("crashed", "0/2 done")
}

func TestWhatIsKeptForSpeedIsRebuiltFromTheJournal(t *testing.T) {
	b := newBench(t, `
command = "echo x={i}"
metric = { name = "x", mode = "max" }
params.i = [1, 3, 2]`)
	b.run(0, "--out", "out", "sweep.toml")
	answers := func() string {
		row, _, _ := strings.Cut(b.run(0, "ls", "."), "On this machine")
		b.contains(row, "3/3 done", "x 3 (#2)")
		return b.run(0, "stop", "out") + b.run(0, "results", "--json", "out")
	}
	want, note := answers(), b.read("out/.glance")
	for harm, do := range map[string]func(path string) error{
		"deleted":   os.RemoveAll,
		"emptied":   func(path string) error { return os.WriteFile(path, nil, 0o666) },
		"cut short": func(path string) error { return os.WriteFile(path, []byte(note[:len(note)/2]), 0o666) },
	} {
		if err := cmp.Or(do(b.path("out/.glance")), do(b.path("out/.runner"))); err != nil {
			t.Fatal(err)
		}
		if got := answers(); got != want {
			t.Errorf("with the notes %s, the answers are\n%s\nand were\n%s", harm, got, want)
		}
		if rebuilt := b.read("out/.glance"); rebuilt != note {
			t.Errorf("the note that was %s is now\n%s\nand the runner left\n%s", harm, rebuilt, note)
		}
	}
}
