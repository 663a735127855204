package e2e

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/shirou/gopsutil/v3/process"
)

// speedBench puts a build like the released one first on PATH, in place of the
// test binary.
func speedBench(b *testing.B, sweepFile string) *bench {
	needsLinux(b)
	dir := b.TempDir()
	build := exec.Command("go", "build", "-o", dir, "sweeptui")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := build.CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, out)
	}
	b.Setenv("PATH", dir+string(filepath.ListSeparator)+os.Getenv("PATH"))
	return newBench(b, sweepFile)
}

func grid(trials int, rest string) string {
	return fmt.Sprintf("params.i.int = [1, %d]\nsearch.algorithm = 'grid'\nenv.I = '{i}'\n%s\n", trials, rest)
}

const scored = "metric = { name = 'x', mode = 'max' }\n"

// seconds times a line of shell.
func (b *bench) seconds(line string) float64 {
	start := time.Now()
	if err := b.command("sh", "-c", line).Run(); err != nil {
		b.Fatalf("%s: %v", line, err)
	}
	return time.Since(start).Seconds()
}

// measure reports the mean of each figure over the rounds. Each
// round has a fresh sweep folder.
func measure(b *testing.B, w *bench, round func(figures map[string]float64)) {
	sums := map[string]float64{}
	for n := 0; b.Loop(); n++ {
		figures := map[string]float64{}
		round(figures)
		for unit, x := range figures {
			sums[unit] += x
		}
		_ = os.Rename(w.path("out"), w.path(fmt.Sprint("round", n))) // deleting would busy the disk
	}
	b.ReportMetric(0, "ns/op")
	for unit, sum := range sums {
		b.ReportMetric(sum/float64(b.N), unit)
	}
}

func BenchmarkEmptyTrials(b *testing.B) {
	needs(b, "xargs", "parallel")
	const n = 2000
	w := speedBench(b, grid(n, "command = ['true']"))
	w.write("string.toml", grid(n, "command = 'true'"))
	w.write("shell.toml", grid(n, "command = 'true > /dev/null'"))
	measure(b, w, func(f map[string]float64) {
		xargs := w.seconds(fmt.Sprintf("seq %d | xargs -P2 -n1 true", n))
		f["xargs-trials/s"] = n / xargs
		f["array/xargs"] = xargs / w.seconds("sweeptui --cpus 2 sweep.toml")
		f["string/xargs"] = xargs / w.seconds("sweeptui --cpus 2 string.toml")
		f["shell/xargs"] = xargs / w.seconds("sweeptui --cpus 2 shell.toml")
		f["parallel/xargs"] = xargs / w.seconds(fmt.Sprintf("seq %d | parallel -j2 true", n))
		if rate, installed := w.optuna("subprocesses/s"); installed {
			f["optuna/xargs"] = rate / f["xargs-trials/s"]
		}
	})
}

func BenchmarkOneTrialSweep(b *testing.B) {
	w := speedBench(b, "command = 'echo x=1'\n"+scored)
	measure(b, w, func(f map[string]float64) { f["ms"] = 1000 * w.seconds("sweeptui sweep.toml") })
}

func BenchmarkReports(b *testing.B) {
	const n = 500_000
	w := speedBench(b, "command = 'cat reports'\n"+scored)
	w.writeReports(n)
	measure(b, w, func(f map[string]float64) {
		f["reports/s"] = n / w.seconds("sweeptui sweep.toml")
		w.measureOptuna(f, "reports/s", "reports-with-pruning/s")
	})
}

// writeReports writes a noisy curve to the file "reports".
func (b *bench) writeReports(n int) {
	var lines strings.Builder
	rng := rand.New(rand.NewPCG(1, 1))
	for step := range n {
		fmt.Fprintf(&lines, "{\"step\": %d, \"x\": %.6f}\n", step+1, rng.Float64())
	}
	b.write("reports", lines.String())
}

// optuna measures one of Optuna's figures, if python3 can import it.
func (b *bench) optuna(name string) (figure float64, installed bool) {
	if exec.Command("python3", "-c", "import optuna").Run() != nil {
		return 0, false
	}
	out, err := exec.Command("python3", "testdata/optuna_peer.py", name).Output()
	figure, unreadable := strconv.ParseFloat(strings.TrimSpace(string(out)), 64)
	if err := cmp.Or(err, unreadable); err != nil {
		b.Fatalf("Optuna's %s: %v", name, err)
	}
	return figure, true
}

// measureOptuna sets Optuna's figures beside sweeptui's.
func (b *bench) measureOptuna(figures map[string]float64, names ...string) {
	for _, name := range names {
		if figure, installed := b.optuna(name); installed {
			figures["optuna-"+name] = figure
		}
	}
}

func BenchmarkAfter3MillionReports(b *testing.B) {
	w := speedBench(b, grid(12, scored+`command = "if [ {i} -le 10 ]; then cat reports; else [ -e resumed ] || sleep 600; echo x=0; fi"`))
	w.writeReports(300_000)
	measure(b, w, func(f map[string]float64) {
		w.seconds("rm -f resumed")
		runner := w.startSweep("--cpus", "2")
		w.awaitText("output", "[10/12 done", 1)
		f["ls-running-s"], f["kill-s"], f["stop-s"] = w.seconds("sweeptui ls ."), w.seconds("sweeptui kill out 11"), w.seconds("sweeptui stop out")
		w.awaitExit(runner, 0)
		f["ls-stopped-s"], f["results-s"] = w.seconds("sweeptui ls ."), w.seconds("sweeptui results out")
		f["attach-s"] = w.secondsToAttach("out")
		w.write("resumed", "")
		f["resume-s"] = w.seconds("sweeptui resume out")
	})
}

func (b *bench) secondsToAttach(args ...string) float64 {
	start, screen := time.Now(), b.openTerminal(120, 36, append([]string{"attach"}, args...)...)
	screen.see("Trials:")
	seconds := time.Since(start).Seconds()
	screen.press("q", "sweeptui ")
	b.awaitExit(screen.cmd, 0)
	return seconds
}

func BenchmarkFromReportToSIGTERM(b *testing.B) {
	w := speedBench(b, grid(21, scored+`scheduler.max_t = 9
limits.max_concurrent = 1
command = '''[ {i} = 1 ] && exec echo x=1
sleep 0.0$((RANDOM % 9))$((RANDOM % 9)); sleep 600 &
trap 'echo $((${EPOCHREALTIME/.} - at)) >> delays; exit' TERM
at=${EPOCHREALTIME/.}; echo x=-{i}; wait'''`))
	measure(b, w, func(f map[string]float64) {
		w.seconds("rm -f delays; sweeptui sweep.toml")
		delays := strings.Fields(w.read("delays"))
		for _, delay := range delays {
			micros, _ := strconv.ParseFloat(delay, 64)
			f["mean-ms"], f["worst-ms"] = f["mean-ms"]+micros/1000/float64(len(delays)), max(f["worst-ms"], micros/1000)
		}
	})
}

func BenchmarkKillOf100Processes(b *testing.B) {
	w := speedBench(b, `command = "for i in $(seq 99); do (setsid sleep 600 &); done; echo ready; exec sleep 600"`)
	measure(b, w, func(f map[string]float64) {
		runner := w.startSweep()
		w.awaitText("out/trials/0001/stdout.log", "ready", 1)
		f["ms"] = 1000 * w.seconds("sweeptui kill out 1")
		w.awaitExit(runner, 1)
	})
}

// mebibytes reads one of a process's figures of memory.
func mebibytes(pid int, file, label string) (kib float64) {
	table, _ := os.ReadFile(fmt.Sprintf("/proc/%d/%s", pid, file))
	_, rest, _ := strings.Cut(string(table), "\n"+label+":")
	_, _ = fmt.Sscan(rest, &kib)
	return kib / 1024
}

func BenchmarkMemoryWith1000Trials(b *testing.B) {
	w := speedBench(b, grid(1000, scored+`command = "seq -f x=%g 20; [ {i} != 1000 ] || sleep 600"`))
	measure(b, w, func(f map[string]float64) {
		runner := w.startSweep("--cpus", "2")
		w.awaitText("output", "[999/1000 done", 1)
		keeper := w.recorded("keeper").PID
		f["runner-peak-RSS-MiB"], f["runner-PSS-MiB"] = mebibytes(runner.Process.Pid, "status", "VmHWM"), mebibytes(runner.Process.Pid, "smaps_rollup", "Pss")
		f["keeper-PSS-MiB"], f["keeper-own-MiB"] = mebibytes(keeper, "smaps_rollup", "Pss"), mebibytes(keeper, "smaps_rollup", "Anonymous")
		w.run(0, "stop", "out")
		w.awaitExit(runner, 0)
		w.measureOptuna(f, "1000-trials-MiB")
	})
}

func BenchmarkMemoryWith100000Trials(b *testing.B) {
	w := speedBench(b, grid(100_000, scored+`command = ["echo", "x=0.{i}"]`))
	measure(b, w, func(f map[string]float64) {
		runner := w.startSweep("--cpus", "2")
		w.awaitExit(runner, 0)
		f["runner-peak-RSS-MiB"] = float64(runner.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) / 1024
		w.measureOptuna(f, "100000-trials-MiB")
	})
}

// percentOfACore watches processes for a while.
func percentOfACore(pids ...int) float64 {
	const while = 10 * time.Second
	used := func() (seconds float64) {
		for _, pid := range pids {
			if times, err := (&process.Process{Pid: int32(pid)}).Times(); err == nil {
				seconds += times.User + times.System
			}
		}
		return seconds
	}
	before := used()
	time.Sleep(while)
	return 100 * (used() - before) / while.Seconds()
}

func BenchmarkTwelveQuietTrials(b *testing.B) {
	w := speedBench(b, grid(12, scored+`command = "echo x=1; echo $PPID >> keepers; sleep 600"`))
	measure(b, w, func(f map[string]float64) {
		w.write("keepers", "")
		runner := w.startSweep("--cpus", "12")
		w.awaitEvents("reported", 12)
		pids := []int{runner.Process.Pid}
		for _, word := range strings.Fields(w.read("keepers")) {
			pid, _ := strconv.Atoi(word)
			pids = append(pids, pid)
		}
		f["headless-%CPU"] = percentOfACore(pids...)
		f["keeper-PSS-MiB"] = mebibytes(pids[1], "smaps_rollup", "Pss")
		screen := w.openTerminal(120, 36, "attach", "out")
		screen.see("sleep 600")
		f["screen-%CPU"] = percentOfACore(screen.cmd.Process.Pid)
		screen.press("qs", "Go on with")
		if err := cmp.Or(screen.cmd.Wait(), runner.Wait()); err != nil {
			b.Fatal(err)
		}
	})
}

func BenchmarkTenTimesTheTrials(b *testing.B) {
	w := speedBench(b, "")
	times := func(trials int) map[string]float64 {
		w.write("sweep.toml", grid(trials, scored+"scheduler.max_t = 5\ncommand = 'for i in 1 2 3 4 5; do echo x=$RANDOM; done'"))
		seconds := map[string]float64{"run": w.seconds("sweeptui sweep.toml"), "results": w.seconds("sweeptui results"), "resume": w.seconds("sweeptui resume")}
		seconds["attach"] = w.secondsToAttach()
		return seconds
	}
	measure(b, w, func(f map[string]float64) {
		few := times(2000)
		for what, seconds := range times(20_000) {
			f[what+"-times"] = seconds / few[what]
		}
	})
}
