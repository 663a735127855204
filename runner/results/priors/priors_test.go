package priors

import (
	"slices"
	"testing"

	"sweeptui/runner/spec"
	"sweeptui/sched"
	"sweeptui/sched/space"
)

func TestEqualConfigurationsShareAQuantile(t *testing.T) {
	var standings []*sched.Standing
	for _, mean := range []float64{9, 5, 5, 1} {
		standings = append(standings, &sched.Standing{Mean: mean, Trials: []*sched.Trial{{Fate: sched.Finished}}})
	}
	if got := quantilesOf(standings); !slices.Equal(got, []float64{0.875, 0.5, 0.5, 0.125}) {
		t.Errorf("got %v", got)
	}
}

func TestAnEarlierPointInTodaysSpace(t *testing.T) {
	today, err := spec.Parse("sweep.toml", []byte(`command = "train {args}"
[params]
lr = { uniform = [0, 2] }
opt = ["sgd", "adam"]
momentum = { uniform = [0, 1], when = "opt == 'sgd'" }
epochs = 50`), ".")
	if err != nil {
		t.Fatal(err)
	}
	target := Target{Space: today.Search.Space}
	for earlier, want := range map[string]string{
		`{"dropped":1,"lr":1,"epochs":5}`: `{"lr":1.0}`,
		`{"momentum":0.5,"opt":"sgd"}`:    `{"opt":"sgd","momentum":0.5}`,
		`{"momentum":7,"opt":"adam"}`:     `{"opt":"adam"}`,
		`{"lr":3}`:                        "",
		`{"lr":1,"opt":"lion"}`:           "",
	} {
		var point space.Point
		if err := point.UnmarshalJSON([]byte(earlier)); err != nil {
			t.Fatal(err)
		}
		got, fits := target.carryOver(point, target.Space.Searched())
		if fits != (want != "") || fits && space.Table(got).JSON() != want {
			t.Errorf("%s became %s (%v), want %s", earlier, space.Table(got), fits, want)
		}
	}
}
