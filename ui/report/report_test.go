package report

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"sweeptui/runner/event"
	"sweeptui/runner/state/statetest"
)

func TestTenThousandTrialsStayUnderFiveMegabytes(t *testing.T) {
	page, err := Render(statetest.Sweep(t, 10_000, 20))
	if rows := strings.Count(string(page), "<tr>"); err != nil || len(page) > 5_000_000 || rows < 10_000 {
		t.Errorf("%d bytes and %d rows (%v)", len(page), rows, err)
	}
}

func TestOddValuesStillDraw(t *testing.T) {
	for _, value := range []float64{0, 7, -1e308, 1e-320} {
		v := statetest.Sweep(t, 12, 2)
		for _, trial := range v.Trials {
			for i := range trial.History {
				trial.History[i].Value, trial.Last.Value = value*float64(1-2*(trial.ID%2)*(i%2)), value
			}
		}
		if page, err := Render(v); err != nil || strings.Contains(string(page), "NaN,") || strings.Count(string(page), "<svg") != 4 {
			t.Errorf("with values of %v: %v", value, err)
		}
	}
}

func TestImportanceTellsAParameterThatMattersFromOneThatDoesNot(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	var peaked, idle axis
	for rank := range 200 {
		// The best lie in the middle, so there is no correlation to find.
		peaked.places, idle.places = append(peaked.places, float64(rank*(1-rank%2*2))), append(idle.places, rng.Float64())
	}
	if peaked.importance() < 0.8 || idle.importance() > 0.05 {
		t.Errorf("got %v and %v", peaked.importance(), idle.importance())
	}
}

func TestTheEdgeIsMeasuredOnTheRangesOwnScale(t *testing.T) {
	for best, want := range map[float64]string{1.1e-5: "lower edge", 1e-4: "", 0.9: "upper edge", math.Sqrt(1e-5): ""} {
		got := axis{Param: event.Param{Log: true, Bounds: []float64{1e-5, 1}}, places: []float64{best}}.edge()
		if !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("at %v: %q, want %q", best, got, want)
		}
	}
}
