package cleanup

import (
	"fmt"
	"math"
	"os/exec"
	"strings"
	"testing"
	"time"

	"sweeptui/resources"
	"sweeptui/runner/engine/sim"
	"sweeptui/runner/spec"
	"sweeptui/runner/store/folder"
	"sweeptui/runner/store/state"
	"sweeptui/sched"
)

func parse(t *testing.T, keys string) *spec.Sweep {
	t.Helper()
	sweep, err := spec.Parse("s.toml", []byte("command = 'train {args} {seed}'\nmetric.name = 'acc'\nmetric.mode = 'max'\n"+keys), ".")
	if err != nil {
		t.Fatal(err)
	}
	return sweep
}

func TestOnlyATrialThatCannotWinIsALoser(t *testing.T) {
	// A trial reports the values of its curve, and fails at a negative one.
	for name, c := range map[string]struct {
		curves [][]float64
		keep   int
		want   string
	}{
		"the best two":                          {[][]float64{{1, 1}, {3, 3}, {2, 2}}, 2, "{[2 3] [] [1]}"},
		"a failure that was ahead":              {[][]float64{{9, -1}, {3, 3}, {2, 2}}, 1, "{[2] [1] [3]}"},
		"a failure that never reported":         {[][]float64{{3, 3}, {-1}, {2, 2}}, 1, "{[1] [2] [3]}"},
		"a failure that got as far, and behind": {[][]float64{{3, 3}, {1, 1, -1}, {2, 2}}, 1, "{[1] [] [2 3]}"},
		"one that diverged":                     {[][]float64{{3, 3}, {math.NaN(), -1}, {2, 2}}, 1, "{[1] [] [2 3]}"},
		"none, without a winner":                {[][]float64{{-1}, {-1}, {-1}}, 1, "{[] [] []}"},
	} {
		sweep := parse(t, "params.x = [1, 2, 3]\nsearch.confirm = 0")
		r, err := sim.Scenario{File: sweep, Host: resources.Size{CPU: resources.One, Memory: resources.GiB}, Script: func(t *state.Trial) sim.Process {
			p := sim.Process{Pace: time.Second}
			for i, value := range c.curves[t.ID-1] {
				if value < 0 {
					p.ExitCode = 1
				} else {
					p.Reports = append(p.Reports, sched.Mark{Step: float64(i + 1), Value: value})
				}
			}
			return p
		}}.Run()
		if err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprint(Sort(r.Sweep, sweep, c.keep)); got != c.want {
			t.Errorf("%s: the best, the open and the losers are %s, want %s", name, got, c.want)
		}
	}
}

func TestDeletingSparesLogsAndFollowsNoLink(t *testing.T) {
	dir := t.TempDir()
	shell := func(line string) string {
		cmd := exec.Command("sh", "-ec", line)
		cmd.Dir = dir
		out, err := cmd.CombinedOutput()
		if err != nil {
			t.Fatal(err, string(out))
		}
		return strings.Join(strings.Fields(string(out)), " ")
	}
	shell(`mkdir -p data trials/0001/tree/p/ckpt; touch data/set; ln -s "$PWD/data" trials/0002; cd trials/0001
		ln -s tree/p work; ln -s ../../../../data work/data; touch stdout.log params.json work/m.csv; echo 123 > work/ckpt/last.pt`)
	cleaner := NewCleaner(folder.Folder(dir), parse(t, "params.x = [1]\nmetric.from = '{trial_dir}/work/m.csv'"))
	if files, _, err := cleaner.Measure(1); files != 2 || err != nil {
		t.Errorf("it would delete %d files: %v", files, err)
	}
	for id := range 3 {
		if err := cleaner.Delete(id + 1); err != nil {
			t.Error(err)
		}
	}
	if got, want := shell("ls data trials/0001 trials/0001/work/"), "data: set trials/0001: params.json stdout.log tree work trials/0001/work/: m.csv"; got != want {
		t.Errorf("left are %s, want %s", got, want)
	}
}
