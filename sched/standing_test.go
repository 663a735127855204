package sched

import (
	"math"
	"slices"
	"testing"

	"sweeptui/sched/score"
)

func ended(id, config int, fate Fate, step, value float64) *Trial {
	return &Trial{ID: id, Config: config, Fate: fate, Curve: score.Curve{Summary: score.Summary{Reports: 1}}, Last: Mark{step, value}}
}

func TestTrialsRankByFateThenReachThenLastValue(t *testing.T) {
	trials := []*Trial{
		ended(1, 1, Failed, 9, 0), ended(2, 2, Finished, 9, math.NaN()), ended(3, 3, Stopped, 1, 0.1),
		ended(4, 4, Stopped, 4, 0.9), ended(5, 5, Finished, 9, 2), ended(6, 6, Finished, 8, 1),
	}
	var order []int
	for _, trial := range slices.SortedFunc(slices.Values(trials), Min.Compare) {
		order = append(order, trial.ID)
	}
	if want := []int{6, 5, 4, 3, 1, 2}; !slices.Equal(order, want) {
		t.Errorf("got %v, want %v", order, want)
	}
}

func standingsOf(seeds ...[]float64) []*Standing {
	var trials []*Trial
	for config, values := range seeds {
		for _, value := range values {
			trials = append(trials, ended(len(trials)+1, config, Finished, 1, value))
		}
	}
	return Max.Rank(trials, Scoring{})
}

func TestConfigurationsRankByTheirMean(t *testing.T) {
	winner := standingsOf([]float64{100, 0, 20}, []float64{50, 60, 70})[0]
	if winner.Config != 1 || winner.Mean != 60 || winner.Spread != 10 || winner.Seeds != 3 {
		t.Errorf("got %+v", winner)
	}
}

func TestOneLuckyRunLosesToAMeanThatHeldUp(t *testing.T) {
	if winner := standingsOf([]float64{105}, []float64{80, 120, 90, 110}, []float64{10, 50})[0]; winner.Config != 1 {
		t.Errorf("got %+v", winner)
	}
}

func TestOnlyAGapBeyondTheNoiseIsClear(t *testing.T) {
	for name, c := range map[string]struct {
		seeds [][]float64
		clear bool
	}{
		"overlapping seeds":              {[][]float64{{10, 30, 50}, {15, 25, 35}}, false},
		"distant seeds":                  {[][]float64{{49, 50, 51}, {19, 20, 21}}, true},
		"single runs":                    {[][]float64{{50}, {10}}, false},
		"ties":                           {[][]float64{{50, 50}, {48, 48}}, false},
		"leaders that lie close by luck": {[][]float64{{.9085, .9115}, {.9035, .9005}, {.875, .915}, {.912, .868}}, false},
	} {
		if standings := standingsOf(c.seeds...); standings[0].Clear != c.clear {
			t.Errorf("%s: got %+v", name, standings[0])
		}
	}
}
