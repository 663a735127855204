package main

import (
	"math"
	"math/rand/v2"
)

// State is the cart's position and speed, and the pole's angle and its rate.
type State [4]float64

const actions, longestEpisode = 2, 500

func startingState(rng *rand.Rand) (s State) {
	for i := range s {
		s[i] = (rng.Float64() - 0.5) / 10
	}
	return s
}

// push follows Barto, Sutton and Anderson (1983), with the constants of CartPole-v1.
func (s State) push(action int) (next State, fell bool) {
	const gravity, poleMass, totalMass, halfLength, tick = 9.8, 0.1, 1.1, 0.5, 0.02
	const trackEnd, steepest = 2.4, 12 * math.Pi / 180
	sin, cos := math.Sincos(s[2])
	thrust := (float64(20*action-10) + poleMass*halfLength*s[3]*s[3]*sin) / totalMass
	turning := (gravity*sin - cos*thrust) / (halfLength * (4.0/3 - poleMass*cos*cos/totalMass))
	moving := thrust - poleMass*halfLength*turning*cos/totalMass
	next = State{s[0] + tick*s[1], s[1] + tick*moving, s[2] + tick*s[3], s[3] + tick*turning}
	return next, math.Abs(next[0]) > trackEnd || math.Abs(next[2]) > steepest
}

// meanReturn plays whole episodes. Each step earns 1.
func meanReturn(policy func(State) int, episodes int, rng *rand.Rand) float64 {
	steps := 0
	for range episodes {
		s, fell := startingState(rng), false
		for t := 0; t < longestEpisode && !fell; t++ {
			s, fell = s.push(policy(s))
			steps++
		}
	}
	return float64(steps) / float64(episodes)
}
