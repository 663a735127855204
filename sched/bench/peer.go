package main

import (
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
)

//go:embed peer.py
var peerScript string

// askOptuna has one of Optuna's samplers search a function. Its pick is the
// least loss that it saw within the limit.
func (f function) askOptuna(m method, seed uint64) (tried [][]float64, pick []float64, err error) {
	study, _ := json.Marshal(map[string]any{"sampler": m.sampler, "seed": seed, "trials": f.trials,
		"parameters": f.parameters, "choices": f.choices, "objectives": 1 + len(f.further), "limited": f.excess != nil})
	peer := exec.Command("python3", "-c", peerScript, string(study))
	peer.Stderr = os.Stderr
	in, inErr := peer.StdinPipe()
	out, outErr := peer.StdoutPipe()
	if err := errors.Join(inErr, outErr, peer.Start()); err != nil {
		return nil, nil, err
	}
	rng, least := rand.New(rand.NewPCG(seed, 0)), math.Inf(1)
	for points := json.NewDecoder(out); ; {
		var x []float64
		if points.Decode(&x) != nil {
			break
		}
		o := f.evaluate(x, rng)
		if len(o.Losses) > 0 && o.Excess <= 0 && o.Losses[0] < least {
			pick, least = x, o.Losses[0]
		}
		tried = append(tried, x)
		if json.NewEncoder(in).Encode(o) != nil {
			break
		}
	}
	if err := peer.Wait(); err != nil {
		return nil, nil, fmt.Errorf("python3 with Optuna: %w", err)
	}
	return tried, pick, nil
}
