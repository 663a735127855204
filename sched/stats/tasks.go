package stats

import (
	"math"
	"math/rand/v2"
	"slices"
)

// These statistics join runs on several tasks, as Agarwal et al. recommend in
// "Deep Reinforcement Learning at the Edge of the Statistical Precipice" (2021).
// They take the scores of the runs by task.

// IQM returns the interquartile mean: the mean of the runs that are left when a
// quarter of them, rounded down, is dropped at each end. It is NaN for no runs.
func IQM(tasks ...[]float64) float64 {
	runs := slices.Concat(tasks...)
	slices.Sort(runs)
	middle := runs[len(runs)/4 : len(runs)-len(runs)/4]
	if len(middle) == 0 {
		return math.NaN()
	}
	mean := 0.0
	for i, x := range middle {
		mean += x/float64(i+1) - mean/float64(i+1) // a sum could overflow
	}
	return mean
}

// Improvement returns the probability that a run of a has a higher score than a
// run of b on the same task, averaged over the tasks. A tie counts as half.
func Improvement(a, b [][]float64) float64 {
	total := 0.0
	for task := range a {
		wins := 0.0
		for _, x := range a[task] {
			for _, y := range b[task] {
				if x > y {
					wins++
				} else if x == y {
					wins += 0.5
				}
			}
		}
		total += wins / float64(len(a[task])*len(b[task]))
	}
	return total / float64(len(a))
}

// Bootstrap returns the 95% percentile interval of a statistic, drawing the runs
// of each task anew and with replacement. The same runs always give the same
// interval. It is NaN if a task has fewer than two runs, which show no spread.
func Bootstrap(tasks [][]float64, statistic func(tasks [][]float64) float64) (low, high float64) {
	const resamples = 10_000
	sorted, drawn := make([][]float64, len(tasks)), make([][]float64, len(tasks))
	for task, runs := range tasks {
		if len(runs) < 2 {
			return math.NaN(), math.NaN()
		}
		sorted[task], drawn[task] = slices.Sorted(slices.Values(runs)), make([]float64, len(runs))
	}
	rng, values := rand.New(rand.NewPCG(1, 1)), make([]float64, resamples)
	for i := range values {
		for task, runs := range sorted {
			for run := range runs {
				drawn[task][run] = runs[rng.IntN(len(runs))]
			}
		}
		values[i] = statistic(drawn)
	}
	slices.Sort(values)
	return values[resamples/40], values[resamples-1-resamples/40]
}
