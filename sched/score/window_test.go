package score

import (
	"math"
	"math/rand/v2"
	"testing"
)

// scoreOf scores values at the steps 1, 2, 3 and so on.
func scoreOf(rule Rule, values ...float64) float64 {
	var c Curve
	for i, value := range values {
		c.Add(Report{Step: float64(i + 1), Value: value}, rule)
	}
	return rule.Of(c.Candidates)
}

func TestALongCurveKeepsABoundedWindowAndANearlyExactMean(t *testing.T) {
	const reports = 200_000
	for _, rule := range []Rule{{Window: 5000}, {Share: 0.01}, {Share: 0.25}, {Share: 1}} {
		var c Curve
		rule.Smooth = true
		length := max(float64(rule.Window), rule.Share*reports)
		for step := 1.0; step <= reports; step++ {
			c.Add(Report{Step: step, Value: step}, rule)
		}
		// On a straight line, the mean tells where the window begins.
		if got := 2*(reports-rule.Of(c.Candidates)) + 1; math.Abs(got-length) > length/mergeRatio || rule.Window > 0 && got != length {
			t.Errorf("%+v: the window holds %v reports, want %v", rule, got, length)
		}
		if kept := len(c.window.samples); kept > max(exactSamples, rule.Window)+mergedSamples {
			t.Errorf("%+v: it keeps %d samples", rule, kept)
		}
	}
}

func TestAHugeValueLeavesNoTraceOnceItIsOutOfTheWindow(t *testing.T) {
	rule, values := Rule{Window: 3, Smooth: true}, []float64{1.7e308, 1.7e308, -1e300, 0.1, 0.1, 0.1}
	for i := range values {
		if got := scoreOf(rule, values[:i+1]...); math.IsInf(got, 0) || math.IsNaN(got) || i == len(values)-1 && got != 0.1 {
			t.Errorf("report %d scores %v", i, got)
		}
	}
}

func TestAShareOfAFineTuningRunIsOfItsOwnSteps(t *testing.T) {
	rule, c := Rule{Share: 0.1, Smooth: true}, Curve{}
	for step := 0.0; step <= 100; step++ {
		c.Add(Report{Step: 1e6 + step, Value: step}, rule)
	}
	if got := rule.Of(c.Candidates); got < 90 {
		t.Errorf("the score is %v, so the window reaches far back", got)
	}
}

func BenchmarkReport(b *testing.B) {
	c, rng := &Curve{}, rand.New(rand.NewPCG(1, 1))
	for step := 1.0; b.Loop(); step++ {
		c.Add(Report{Step: step, Value: rng.Float64()}, Rule{})
	}
}
