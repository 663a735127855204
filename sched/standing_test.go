package sched

import (
	"math"
	"slices"
	"testing"
)

func ended(id, config int, fate Fate, step, value float64) *Trial {
	return &Trial{ID: id, Config: config, Fate: fate, Curve: Curve{Reports: 1, Last: Mark{step, value}}}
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
	return Max.Standings(trials)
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

func TestDistinct(t *testing.T) {
	if Max.Distinct(standingsOf([]float64{10, 30, 50}, []float64{15, 25, 35})) {
		t.Error("overlapping seeds were told apart")
	}
	if !Max.Distinct(standingsOf([]float64{49, 50, 51}, []float64{19, 20, 21})) {
		t.Error("distant seeds were not told apart")
	}
}
