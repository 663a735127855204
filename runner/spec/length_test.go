package spec

import (
	"strings"
	"testing"
)

func TestAMaxTBelowTheLengthThatTheScriptIsGivenGetsAWarning(t *testing.T) {
	for settings, warns := range map[string]bool{
		"command = 'train --epochs 30 {args}'":                       true,
		"command = 'train +trainer.max_epochs=30 {args}'":            true,
		"command = 'train {args}'\nparams.num_epochs = 30":           true,
		"command = 'train --epochs 9 {args}'":                        false,
		"command = 'train --max-steps 30 --warmup-epochs 30 {args}'": false,
	} {
		s, err := parseBeside(t, settings+"\nparams.x = [1, 2]\nmetric = { name = 'loss', mode = 'min', step = 'Epoch' }\nscheduler = { type = 'asha', max_t = 8 }")
		if err != nil || (len(s.Warnings) > 0 && strings.Contains(s.Warnings.Error(), "max_t ends every trial at Epoch 8")) != warns {
			t.Errorf("%s: got %v, %v", settings, s, err)
		}
	}
}

func TestAMaxTThatWouldCutATunedLengthIsRefused(t *testing.T) {
	const byEpoch = "\nmetric.step = 'epoch'"
	for settings, refused := range map[string]bool{
		head + "params.epochs = [8, 24]" + byEpoch:                                            true,
		head + "params.epochs.int = [2, 9]":                                                   true,
		head + "params = { n = [1, 3], epochs.expr = 'n * 4' }" + byEpoch:                     true,
		"command = 'train --epochs {n}'\nparams.n = [8, 24]" + byEpoch:                        true,
		"command = ['train', '--max-steps', '{n}']\nparams.n = [8, 24]\nmetric.step = 'step'": true,
		head + "params.epochs = [4, 8]" + byEpoch:                                             false,
		head + "params.epochs = [8, 24]\nsearch.constraints = ['epochs < 9']" + byEpoch:       false,
		head + "params.warmup_epochs = [8, 24]" + byEpoch:                                     false,
		head + "params.max_steps = [800, 2400]" + byEpoch:                                     false,
	} {
		_, err := Parse("sweep.toml", []byte(settings+"\nmetric.name = 'loss'\nscheduler = { type = 'none', max_t = 8 }"), ".")
		if (err != nil) != refused || refused && !strings.Contains(err.Error(), "max_t = 8 would cut") {
			t.Errorf("%s\ngave %v", settings, err)
		}
	}
}
