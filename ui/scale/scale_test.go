package scale

import (
	"math"
	"testing"
)

func TestAroundLeavesOutOnlyWhatWouldFlattenTheRest(t *testing.T) {
	values := []float64{1, 2, 3, 4, 5, 6, 9, 1e6, math.NaN()}
	for name, c := range map[string]struct{ got, want Scale }{
		"an outlier is left out":      {Around(Of(false), values), Scale{Low: 1, High: 9}},
		"the core is always kept":     {Around(Of(false, 1e6), values), Scale{Low: 1, High: 1e6}},
		"a log scale leaves out zero": {Around(Of(true), []float64{0, 1, 10, 20}), Scale{1, 20, true}},
		"equal values hide no other":  {Around(Of(false), []float64{5, 5, 5, 5, 5, 0}), Scale{Low: 0, High: 5}},
	} {
		if c.got != c.want {
			t.Errorf("%s: got %v, want %v", name, c.got, c.want)
		}
	}
}

func TestALogScaleGivesEachDecadeTheSameRoom(t *testing.T) {
	s := Of(true, 1e-4, 1)
	if s.Place(1e-3, 5) != 1 || s.Place(0, 5) != 0 || s.Place(7, 5) != 4 || math.Abs(s.At(0.5)-0.01) > 1e-12 {
		t.Errorf("1e-3 is at %d of 0 to 4, and the middle is %v", s.Place(1e-3, 5), s.At(0.5))
	}
}

func TestALoneValueOfAnySizeGetsAnAxisWithWidth(t *testing.T) {
	for _, x := range []float64{0, 1e-320, -3, 1e17, math.MaxFloat64, math.Inf(-1)} {
		if s := Of(false, x).AtLeast(1e-6); !(s.Low < s.High) || math.IsInf(s.High-s.Low, 0) {
			t.Errorf("%v gives %v", x, s)
		}
	}
}

func TestTheMiddleIsARoundNumber(t *testing.T) {
	for s, want := range map[Scale]float64{{9.3, 493.3, false}: 300, {0.95, 0.999, false}: 0.97, {3e-5, 0.02, true}: 8e-4, {-1, 1, false}: 0, {7, 7, false}: 7} {
		if got := s.Middle(); math.Abs(got-want) > 1e-12 {
			t.Errorf("the middle of %v is %v, want %v", s, got, want)
		}
	}
}
