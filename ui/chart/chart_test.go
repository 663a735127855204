package chart

import (
	"math"
	"strings"
	"testing"

	"sweeptui/ui/scale"
)

func TestPointsLandWhereTheAxesSayAndThoseBeyondAreMarked(t *testing.T) {
	c := Chart{X: scale.Of(false, 0, 8), Y: scale.Of(true, 1, 100), Ticks: []Tick{{At: 8, Label: "8"}, {At: 4, Label: "大", Notched: true}, {At: 5, Label: "no room"}},
		Series: []Series{{Symbol: 'o', Points: []Point{{0, 1}, {4, 10}, {8, 100}, {2, 1e9}, {6, -1}, {1, math.NaN()}}}}}
	want := strings.Join([]string{
		"100│  ▲     o",
		"   │    o    ",
		"  1│o     ▼  ",
		"   └────┬────",
		"       大   8",
	}, "\n")
	if got := strings.Join(c.Draw(13, 5), "\n"); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestASparklineEndsWithItsCurveAndShowsNaN(t *testing.T) {
	steps, values := scale.Of(false, 0, 5), scale.Of(false, 0, 6)
	for want, points := range map[string][]Point{
		"▁▄▄▇":   {{0, 0}, {1, 3}, {3, 1e9}},
		"▃?":     {{0, 2}, {1, math.NaN()}},
		"▁▁▁▁▁▁": {{0, 0.49}, {1, 0.51}, {2, 0.49}, {5, 0.55}},
	} {
		if got := Sparkline(points, steps, values, 6); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
