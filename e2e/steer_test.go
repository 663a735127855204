package e2e

import (
	"strings"
	"testing"
)

// gatedSweep holds every trial but the first before its first report, until the file go exists.
const gatedSweep = `
command = "until [ {x} = 100 ] || [ -e go ]; do sleep 0.01; done; for i in 1 2 3 4; do echo score=$((100 / {trial}**4)); done"
metric = { name = "score", mode = "max" }
scheduler = { max_t = 4, grace_period = 1 }
trials = 3
params.x = { int = [1, 100] }
seed = 1
search = { algorithm = "random", confirm = 0, baseline = { x = 100 } }
limits.budget = "1h"
`

func TestCommandsSteerARunningSweepAndRestartNoTrial(t *testing.T) {
	b := newBench(t, gatedSweep)
	sweep := b.startSweep("--cpus", "8")
	b.awaitEvents("started", 3)
	b.awaitEvents("ended", 1)

	b.contains(b.run(0, "spare", "out", "2"), "#2 will not be pruned")
	b.contains(b.run(0, "add", "out", "x=3"), "added #4: x=3")
	b.write("edited.toml", strings.Replace(gatedSweep, `"max"`, `"min"`, 1))
	b.contains(b.run(2, "apply", "out", "edited.toml"), "would not compare")
	b.write("edited.toml", strings.Replace(gatedSweep, "[1, 100]", "[1, 100], step = 33", 1))
	b.contains(b.run(0, "apply", "out", "edited.toml"), "params.x")
	b.contains(b.run(0, "extend", "out", "--trials", "1", "--time", "30m"), "5 trials", "1h30m")
	b.awaitEvents("started", 5)

	b.write("go", "")
	b.awaitExit(sweep, 0)
	// Of the four poor trials, only those that nobody spoke for are pruned.
	b.wantStatuses("completed completed pruned completed pruned")
	journal := b.read("out/events.jsonl")
	b.contains(journal, `"event":"spared"`, `"purpose":"added"`, `"event":"amended"`, `"event":"replanned"`)
	if launches := strings.Count(journal, `"event":"launched"`); launches != 5 {
		t.Errorf("5 trials were launched %d times", launches)
	}
}
