package e2e

import (
	"fmt"
	"math"
	"os"
	"regexp"
	"runtime"
	"testing"
	"time"
)

// libraryBench has the scripts of testdata/speed, and in sweep.toml what init drafts from one of them.
func libraryBench(b *testing.B, script string) *bench {
	b.Setenv("PATH", libraries(b)+"/bin:"+os.Getenv("PATH"))
	w := speedBench(b, "")
	for name, value := range offline {
		w.env = append(w.env, name+"="+value)
	}
	w.env = append(w.env, "HOME="+b.TempDir())
	if err := os.CopyFS(w.dir, os.DirFS("testdata/speed")); err != nil {
		b.Fatal(err)
	}
	w.seconds("sweeptui init -- python " + script + " > sweep.toml")
	return w
}

// cost returns the seconds that a line of shell takes, by the clock and of CPU time.
func (b *bench) cost(line string) (wall, cpu float64) {
	start, cmd := time.Now(), b.command("sh", "-c", line)
	if out, err := cmd.CombinedOutput(); err != nil {
		b.Fatalf("%s: %v\n%s", line, err, out)
	}
	return time.Since(start).Seconds(), (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds()
}

// BenchmarkAdapters sets a sweep of init's draft beside the script by itself. The seconds are those of the whole run,
// with every start-up and the closing run. A trial's CPU time is what the run takes beyond one of four trials.
func BenchmarkAdapters(b *testing.B) {
	const few = 4
	count := regexp.MustCompile(`(?m)(n_trials=|num_samples=|^trials = )\d+`)
	for _, c := range []struct {
		name   string
		trials float64
	}{{"optuna_sklearn", 200}, {"optuna_torch", 60}, {"tune_function", 20}} {
		b.Run(c.name, func(b *testing.B) {
			w := libraryBench(b, c.name+".py")
			w.write("few.py", count.ReplaceAllString(w.read(c.name+".py"), fmt.Sprint("${1}", few)))
			w.write("few.toml", count.ReplaceAllString(w.read("sweep.toml"), fmt.Sprint("${1}", few)))
			measure(b, w, func(f map[string]float64) {
				compare := func(way, whole, short string) {
					f[way+"-s"], f[way+"-CPU-s"] = w.cost(whole)
					_, fixed := w.cost(short)
					f[way+"-CPU-ms/trial"] = 1000 * (f[way+"-CPU-s"] - fixed) / (c.trials - few)
				}
				compare("alone", "python "+c.name+".py", "python few.py")
				compare("swept", "sweeptui sweep.toml", "sweeptui few.toml")
			})
		})
	}
}

// BenchmarkDraftAgainstByHand runs twelve trials with the resources that init drafts, and then with xargs: one at a
// time, and more at once with the threads divided among them. No trial is stopped early.
func BenchmarkDraftAgainstByHand(b *testing.B) {
	const trials = 12
	for _, name := range []string{"boosting", "perceptron"} {
		b.Run(name, func(b *testing.B) {
			w := libraryBench(b, name+".py --lr 0.05")
			resources := regexp.MustCompile(`(?m)^\[resources\]\n(.+\n)+`).FindString(w.read("sweep.toml"))
			w.write("sweep.toml", grid(trials, "command = 'python "+name+".py --lr 0.05'\nmetric.name = 'val_loss'\n"+resources))
			measure(b, w, func(f map[string]float64) {
				f["draft-s"] = w.seconds("sweeptui --out out sweep.toml")
				best := math.Inf(1)
				for atOnce := 1; atOnce <= min(2*runtime.NumCPU(), trials); atOnce *= 2 {
					threads := max(runtime.NumCPU()/atOnce, 1)
					seconds := w.seconds(fmt.Sprintf("seq %d | OMP_NUM_THREADS=%d LOKY_MAX_CPU_COUNT=%[2]d xargs -P%d -I{} python %s.py --lr 0.05", trials, threads, atOnce, name))
					f[fmt.Sprintf("%d-at-once-s", atOnce)], best = seconds, min(best, seconds)
				}
				f["draft/best"] = f["draft-s"] / best
			})
		})
	}
}
