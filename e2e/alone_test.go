package e2e

import (
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

var (
	firstScript = flag.Uint64("habits.first", 0, "the seed of the first generated script")
	scriptCount = flag.Uint64("habits.count", 6, "how many scripts to generate")
)

// projectDir has folders above it, since scripts reach up.
const projectDir = "home/study/project"

func TestACompletedTrialIsItsCommandRunAlone(t *testing.T) {
	t.Parallel()
	// A version manager's shim takes longer to start than a script takes to run.
	python, err := exec.Command("python3", "-c", "import sys; print(sys.executable)").Output()
	if err != nil {
		t.Skip(err)
	}
	for seed := *firstScript; seed < *firstScript+*scriptCount; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			b, s := newBench(t, ""), newScript(seed)
			b.env = append(b.env, "PYTHONDONTWRITEBYTECODE=1", "PATH="+filepath.Dir(string(python))+":"+os.Getenv("PATH"))
			project := s.lay(b, projectDir)
			output := s.sweep(project, seed%3 == 0, []string{"1", "3"}[seed%2])
			var results struct {
				Trials []aloneTrial
				Best   int
			}
			if err := json.Unmarshal([]byte(project.run(0, "results", "--json", "sweeps/s")), &results); err != nil {
				t.Fatal(err)
			}
			// Only the winner is sure to have its files after these.
			tidied := s.IntN(8) == 0
			if tidied {
				output += project.run(0, "rerun", "sweeps/s", "--no-ui", "--seeds", "1") + project.run(0, "clean", "--yes", "sweeps/s")
			}
			for _, trial := range results.Trials {
				if tidied && trial.ID != results.Best {
					continue
				} else if trial.Status == "completed" {
					s.compare(project, s.lay(b, filepath.Join(fmt.Sprint("hand", trial.ID), projectDir)), trial)
				} else if trial.Status != "pruned" {
					t.Errorf("#%d has %s, which it does not by hand: %s", trial.ID, trial.Status, trial.Detail)
				}
			}
			if t.Failed() {
				t.Logf("repeat with -habits.first %d -habits.count 1\nIt %s:\n%s\n%s\n%s", seed, strings.Join(s.habits, "; "), s.text(), project.read("sweep.toml"), output)
			}
		})
	}
}

type aloneTrial struct {
	trial
	Dir    string
	Params struct{ LR, Epochs float64 }
}

func (b bench) in(dir string) *bench {
	b.dir = dir
	return &b
}

// lay makes a fresh copy of the project.
func (s *script) lay(b *bench, dir string) *bench {
	project := b.in(b.path(dir))
	for name, content := range s.files {
		name, content = strings.Replace(name, "HOME", "../..", 1), strings.ReplaceAll(content, "HOME", project.path("../.."))
		if err := cmp.Or(os.MkdirAll(project.dir, 0o777), os.MkdirAll(filepath.Dir(project.path(name)), 0o777)); err != nil {
			b.Fatal(err)
		}
		project.write(name, content)
	}
	return project
}

// sweep runs what init drafts, or else a minimal file, and returns what it printed.
func (s *script) sweep(b *bench, drafted bool, cpus string) string {
	file := "command = 'python3 -S train.py {args}'\nmetric.name = 'val_loss'\nmetric.mode = 'min'\nparams.lr = [0.01, 0.1, 0.021, 0.04]\n"
	if s.tunesLength {
		file += "params.epochs = [2, 6]\n"
	}
	if s.IntN(6) == 0 && !s.tunesLength {
		file += "metric.step = 'epoch'\nscheduler = { type = 'promote', max_t = 4, grace_period = 2 }\n"
	}
	flags := []string{"--no-ui", "--cpus", cpus, "--out", "sweeps/s", "sweep.toml"}
	if drafted {
		draft, err := b.command("sweeptui", "init", "--", "python3", "train.py").Output()
		if err != nil {
			b.Fatalf("init: %v\n%s", err, s.text())
		}
		file = regexp.MustCompile(`(?m)^trials *= *\d+`).ReplaceAllString(string(draft), "trials = 4")
	}
	b.write("sweep.toml", file)
	output := b.in(b.TempDir())
	sweep := output.start("sh", append([]string{"-c", `cd "$0" && exec sweeptui "$@"`, b.dir}, flags...)...)
	if s.edited != "" {
		b.awaitText("sweeps/s/events.jsonl", `{"event":"started"`, 1+s.IntN(3))
		b.write(s.edited, "OFFSET = 100\n")
	}
	output.awaitExit(sweep, 0)
	return output.read("output")
}

var printedLoss = regexp.MustCompile(`val_loss=(\S+)`)

// compare runs a trial's command by hand, in a fresh copy of the project.
func (s *script) compare(project, hand *bench, t aloneTrial) {
	line := fmt.Sprintf("python3 -S train.py --lr %v --epochs %v", t.Params.LR, cmp.Or(t.Params.Epochs, 4))
	laid := contents(hand)
	printed, err := hand.command("sh", "-c", line).Output()
	if err != nil {
		hand.Fatalf("%s by hand: %v\n%s", line, err, s.text())
	}
	dir := project.path(t.Dir)
	if filepath.IsAbs(t.Dir) {
		dir = t.Dir
	}
	if logged, _ := os.ReadFile(filepath.Join(dir, "stdout.log")); !strings.HasSuffix(string(logged), string(printed)) {
		hand.Errorf("#%d printed\n%sbut by hand\n%s", t.ID, logged, printed)
	}
	var curve []float64
	for _, match := range printedLoss.FindAllStringSubmatch(string(printed), -1) {
		value, _ := strconv.ParseFloat(match[1], 64)
		curve = append(curve, value)
	}
	if t.Value != curve[len(curve)-1] || slices.ContainsFunc(t.History, func(point [2]float64) bool { return !slices.Contains(curve, point[1]) }) {
		hand.Errorf("#%d has the score %v and the curve %v, but by hand %v", t.ID, t.Value, t.History, curve)
	}
	work, _ := filepath.EvalSymlinks(filepath.Join(dir, "work")) // a trial may have none
	for name, want := range contents(hand) {
		if want == laid[name] || slices.Contains(s.common, name) {
			continue
		}
		got, err := os.ReadFile(filepath.Join(work, name))
		if work == "" || err != nil {
			got = []byte(project.read(name))
		}
		if string(got) != want {
			hand.Errorf("#%d has %.40q in %s, but by hand %q", t.ID, got, name, want)
		}
	}
}

// contents returns the files in and around a project, by their paths from it.
func contents(project *bench) map[string]string {
	files := map[string]string{}
	_ = filepath.WalkDir(project.path("../.."), func(file string, e fs.DirEntry, _ error) error {
		if name, _ := filepath.Rel(project.dir, file); !e.IsDir() {
			files[name] = project.read(name)
		}
		return nil
	})
	return files
}
