// Command bench runs the product's own engine on recorded training curves and on
// test functions, and prints how far its picks fall short of the best.
// docs/search.md gives the protocol.
//
//	go run ./sched/bench --method auto DIR...
//	go run ./sched/bench functions fronts
package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io"
	"maps"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"text/tabwriter"

	"gonum.org/v1/gonum/stat"
)

func main() {
	runs := flag.Int("runs", 50, "runs for each task")
	seed := flag.Uint64("seed", 0, "the seed of the first run")
	name := flag.String("method", "default", "one of "+strings.Join(slices.Sorted(maps.Keys(methods)), ", "))
	trials := flag.Int("trials", 0, "a budget of so many trials, instead of the protocol's")
	gpus := flag.Bool("gpus", false, "give each trial a GPU, so that none can be frozen")
	flag.Parse()
	m, known := methods[*name]
	m.trials, m.gpus = *trials, *gpus
	if flag.NArg() == 0 || !known || *runs < 1 || *trials < 0 {
		fmt.Fprintln(os.Stderr, "usage: bench [flags] DIR|FILE|functions|fronts|FUNCTION...")
		flag.PrintDefaults()
		os.Exit(2)
	}
	if err := bench(os.Stdout, flag.Args(), m, *runs, *seed); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

// find returns the functions that are named, and the tasks that are named or lie
// directly in a named folder.
func find(names []string) (found []function, paths []string, err error) {
	sets := map[string][]function{"functions": functions, "fronts": fronts}
	for _, f := range slices.Concat(functions, fronts) {
		sets[f.name] = []function{f}
	}
	for _, name := range names {
		inside, _ := filepath.Glob(filepath.Join(name, "*.json.gz"))
		if strings.HasSuffix(name, ".json.gz") {
			inside = []string{name}
		}
		if inside == nil && sets[name] == nil {
			return nil, nil, errors.New(name + " is no function, and holds no task (*.json.gz)")
		}
		found, paths = append(found, sets[name]...), append(paths, inside...)
	}
	return found, paths, nil
}

func bench(out io.Writer, names []string, m method, runs int, seed uint64) error {
	found, paths, err := find(names)
	if err != nil {
		return err
	}
	for _, f := range found {
		figures, err := repeat(runs, seed, func(seed uint64) (float64, error) { return f.figure(m, seed) })
		if err != nil {
			return fmt.Errorf("%s: %w", f.name, err)
		}
		slices.Sort(figures)
		at := func(share float64) float64 { return stat.Quantile(share, stat.Empirical, figures, nil) }
		fmt.Fprintf(out, "%-14s median %-9.4g quartiles %.4g to %.4g\n", f.name, at(0.5), at(0.25), at(0.75))
	}
	switch {
	case len(paths) == 0:
		return nil
	case m.sampler != "":
		return errors.New("the samplers of Optuna run only on functions")
	}
	return benchTasks(out, paths, m, runs, seed)
}

// benchTasks prints the regret on each task and family, and the latter again as JSON.
func benchTasks(out io.Writer, paths []string, m method, runs int, seed uint64) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "task\tregret\terror")
	families := map[string]summary{}
	for i, path := range paths {
		t, err := readTask(path)
		if err != nil {
			return err
		}
		// Tasks get seeds of their own, since some share their configurations.
		regrets, err := repeat(runs, seed+uint64(i)<<32, func(seed uint64) (float64, error) { return m.regret(t, seed) })
		if err != nil {
			return fmt.Errorf("%s: %w", t.Name, err)
		}
		summary{}.with(regrets).print(table, t.Name)
		for _, name := range []string{"all", cmp.Or(t.Family, "other")} {
			families[name] = families[name].with(regrets)
		}
	}
	var fields []string
	for _, name := range slices.Sorted(maps.Keys(families)) {
		families[name].print(table, name)
		fields = append(fields, fmt.Sprintf("%q: %.4f", name, families[name].mean()))
	}
	fmt.Fprintf(table, "{%s}\n", strings.Join(fields, ", "))
	return table.Flush()
}

// repeat gives the figures of so many runs, each with a seed of its own.
func repeat(runs int, seed uint64, run func(seed uint64) (float64, error)) ([]float64, error) {
	figures, failures, cores := make([]float64, runs), make([]error, runs), runtime.GOMAXPROCS(0)
	var wg sync.WaitGroup
	for core := range cores {
		wg.Go(func() {
			for i := core; i < runs; i += cores {
				figures[i], failures[i] = run(seed + uint64(i))
			}
		})
	}
	wg.Wait()
	return figures, cmp.Or(failures...)
}

// summary is a mean over tasks, with a standard error that holds them fixed.
type summary struct{ tasks, means, variances float64 }

func (s summary) with(regrets []float64) summary {
	mean, variance := stat.MeanVariance(regrets, nil)
	return summary{s.tasks + 1, s.means + mean, s.variances + variance/float64(len(regrets))}
}

func (s summary) mean() float64 { return s.means / s.tasks }

func (s summary) print(table io.Writer, name string) {
	fmt.Fprintf(table, "%s\t%.3f\t%.3f\n", name, s.mean(), math.Sqrt(s.variances)/s.tasks)
}
