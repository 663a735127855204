package main

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestRandomPlayScoresAsInCartPoleV1(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	if got := meanReturn(func(State) int { return rng.IntN(actions) }, 5000, rng); math.Abs(got-22.2) > 1 {
		t.Errorf("random play scores %v, want about 22", got)
	}
}

func TestGradientMatchesFiniteDifferences(t *testing.T) {
	const action, step = 1, 1e-6
	n, s := newNetwork(5, rand.New(rand.NewPCG(2, 2))), State{0.3, -0.5, 0.04, 0.9}
	before, gradient := n.values(s)[action], make([]float64, len(n.weights))
	n.addGradient(gradient, action, 1)
	for i := range n.weights {
		n.weights[i] += step
		if measured := (n.values(s)[action] - before) / step; math.Abs(measured-gradient[i]) > 1e-4 {
			t.Errorf("weight %d: gradient %v, measured %v", i, gradient[i], measured)
		}
		n.weights[i] -= step
	}
}

func TestShardDrawsByTheLatestPriorities(t *testing.T) {
	var s Shard
	var batch Batch
	_ = s.Init(Identity{Settings: Settings{BatchSize: 10_000}}, nil)
	_ = s.Store([]Transition{{Priority: 1}, {Priority: 1}}, nil)
	_ = s.Sample(Errors{[]int{1}, []float64{10}}, &batch)
	ones := 0.0
	for _, slot := range batch.Slots {
		ones += float64(slot)
	}
	if got, want := ones/10_000, 1/(1+math.Pow(10, -alpha)); math.Abs(got-want) > 0.02 {
		t.Errorf("the likelier transition is %v of the batch, want %v", got, want)
	}
}
