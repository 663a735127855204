package stats

import (
	"math"
	"testing"
)

func TestIntervalsAreSciPys(t *testing.T) {
	a, b := Describe([]float64{.91, .88, .93, .9}).Estimate(), Describe([]float64{.7, .86, .79}).Estimate()
	for name, c := range map[string]struct {
		got       Estimate
		low, high float64
	}{
		"t.interval":                 {a, 0.8718760486558215, 0.9381239513441786},
		"ttest_ind, equal_var=False": {a.Minus(b), -0.06550691347268342, 0.30884024680601685},
	} {
		if low, high := c.got.Mean-c.got.Margin(), c.got.Mean+c.got.Margin(); !(math.Abs(low-c.low)+math.Abs(high-c.high) < 1e-9) {
			t.Errorf("%s: got %v to %v, want %v to %v", name, low, high, c.low, c.high)
		}
	}
}

func TestTooFewRunsOrTiesGiveNoInterval(t *testing.T) {
	several := Describe([]float64{1, 2, 4}).Estimate()
	for name, e := range map[string]Estimate{
		"no run":              Describe(nil).Estimate(),
		"one run":             Describe([]float64{3}).Estimate(),
		"ties":                Describe([]float64{0.1, 0.1, 0.1}).Estimate(),
		"several against one": several.Minus(Describe([]float64{3}).Estimate()),
	} {
		if !math.IsNaN(e.Margin()) {
			t.Errorf("%s: got ± %v", name, e.Margin())
		}
	}
}
