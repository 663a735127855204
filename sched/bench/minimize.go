package main

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"sweeptui/resources"
	"sweeptui/runner/engine/sim"
	"sweeptui/runner/logs"
	"sweeptui/runner/spec"
	"sweeptui/runner/store/state"
	"sweeptui/sched"
)

// outcome is what one trial of a function prints.
type outcome struct {
	// Losses is empty if the trial fails.
	Losses []float64 `json:"losses"`
	Excess float64   `json:"excess"`
}

func (f function) evaluate(x []float64, rng *rand.Rand) (o outcome) {
	if f.excess != nil {
		o.Excess = f.excess(x)
	}
	if loss := f.loss(x); !math.IsNaN(loss) {
		o.Losses = []float64{loss + f.noise*rng.NormFloat64()}
		for _, loss := range f.further {
			o.Losses = append(o.Losses, loss(x))
		}
	}
	return o
}

// figure is the true loss at a search's pick, or the hypervolume of all that it tried.
func (f function) figure(m method, seed uint64) (float64, error) {
	f.trials = cmp.Or(m.trials, f.trials)
	minimize := f.sweep
	if m.sampler != "" {
		minimize = f.askOptuna
	}
	tried, pick, err := minimize(m, seed)
	switch {
	case err != nil:
		return 0, err
	case f.further != nil:
		var losses [][]float64
		for _, x := range tried {
			losses = append(losses, f.evaluate(x, rand.New(rand.NewPCG(0, 0))).Losses)
		}
		return hypervolume(losses, f.reference), nil
	case pick == nil:
		return math.Inf(1), nil
	}
	return f.loss(pick), nil
}

// sweep runs one trial at a time through the engine.
func (f function) sweep(m method, seed uint64) (tried [][]float64, pick []float64, err error) {
	file, err := spec.Parse(f.name, f.file(m, seed), ".")
	if err != nil {
		return nil, nil, err
	}
	rng := rand.New(rand.NewPCG(seed, 0))
	script := func(t *state.Trial) sim.Process {
		x := make([]float64, f.parameters)
		for d, setting := range t.Point {
			x[d], _ = setting.Value.Number()
		}
		if f.choices > 0 {
			x[len(x)-1] = float64(t.Point[len(x)-1].Value.String()[0] - 'a')
		}
		tried = append(tried, x)
		return f.evaluate(x, rng).process()
	}
	result, err := sim.Scenario{File: file, Host: resources.Size{CPU: resources.One, Memory: resources.GiB}, Script: script}.Run()
	if err != nil || result.Best() == nil {
		return tried, nil, err
	}
	return tried, tried[result.Best().ID-1], nil
}

func (o outcome) process() sim.Process {
	if len(o.Losses) == 0 {
		return sim.Process{Startup: time.Second, ExitCode: 1}
	}
	p := sim.Process{Pace: time.Second, Reports: []sched.Mark{{Step: 1, Value: o.Losses[0]}}, Numbers: []logs.Number{{Name: "cost", Value: 1 + o.Excess}}}
	for i, loss := range o.Losses[1:] {
		p.Numbers = append(p.Numbers, logs.Number{Name: fmt.Sprint("further", i), Value: loss})
	}
	return p
}

func (f function) file(m method, seed uint64) []byte {
	file := fmt.Appendf(nil, "command = 'train {args}'\ntrials = %d\nseed = %d\nlimits.fail_fast = 0\n", f.trials, seed)
	for d := range f.parameters {
		domain := "{ uniform = [0, 1] }"
		if f.choices > 0 && d == f.parameters-1 {
			domain = "['" + strings.Join(strings.Split("abcdefgh"[:f.choices], ""), "', '") + "']"
		}
		file = fmt.Appendf(file, "params.x%d = %s\n", d, domain)
	}
	file = fmt.Appendf(file, "[search]\n%s\n[metric]\nname = 'loss'\nmode = 'min'\n", m.search)
	if f.excess != nil {
		file = append(file, "require = ['cost <= 1']\n"...)
	}
	for i := range f.further {
		file = fmt.Appendf(file, "[[objective]]\nname = 'further%d'\nmode = 'min'\n", i)
	}
	return file
}

// hypervolume measures what lies between some losses and a reference point, in
// slices along the last objective.
func hypervolume(losses [][]float64, reference []float64) (volume float64) {
	if len(reference) == 0 {
		return 1
	}
	last := len(reference) - 1
	losses = slices.SortedFunc(slices.Values(losses), func(a, b []float64) int { return cmp.Compare(a[last], b[last]) })
	top := reference[last]
	for i, loss := range slices.Backward(losses) {
		if loss[last] < top {
			volume += (top - loss[last]) * hypervolume(losses[:i+1], reference[:last])
			top = loss[last]
		}
	}
	return volume
}
