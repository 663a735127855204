package stats

import (
	"math"
	"slices"
	"testing"
)

// The wanted values are SciPy 1.18's: trim_mean, mannwhitneyu, and bootstrap with
// method="percentile" and 200,000 resamples.
func TestStatisticsOverTasksMatchSciPy(t *testing.T) {
	a := [][]float64{{.62, .71, .55, .93, .68, .74, .59}, {.21, .48, .35, .35, .02, .41, .30}, {.88, .97, .91, .45, .85, .99, .90}}
	b := [][]float64{{.51, .66, .55, .43, .70, .38, .60}, {.33, .35, .12, .27, .44, .19, .25}, {.72, .80, .95, .61, .77, .69, .83}}
	low, high := Bootstrap(a, func(tasks [][]float64) float64 { return IQM(tasks...) })
	least, most := Bootstrap(slices.Concat(a, b), func(tasks [][]float64) float64 { return IQM(tasks[:3]...) - IQM(tasks[3:]...) })
	const exact, sampled = 1e-12, 0.005
	for name, c := range map[string]struct{ got, want, tolerance float64 }{
		"the IQM":                        {IQM(a...), 0.6327272727272727, exact},
		"the probability of improvement": {Improvement(a, b), 0.7312925170068026, exact},
		"the IQM's lower bound":          {low, 0.5427, sampled},
		"the IQM's upper bound":          {high, 0.7136, sampled},
		"a difference's lower bound":     {least, -0.0109, sampled},
		"a difference's upper bound":     {most, 0.1936, sampled},
	} {
		if !(math.Abs(c.got-c.want) <= c.tolerance) {
			t.Errorf("%s is %v, want %v", name, c.got, c.want)
		}
	}
}

func TestALoneRunOnAnyTaskGivesNoInterval(t *testing.T) {
	if low, high := Bootstrap([][]float64{{1, 2, 3}, {4}}, func(tasks [][]float64) float64 { return IQM(tasks...) }); !math.IsNaN(low) || !math.IsNaN(high) {
		t.Errorf("got %v to %v", low, high)
	}
}
