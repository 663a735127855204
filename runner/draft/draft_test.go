package draft

import (
	"strings"
	"testing"

	"sweeptui/runner/spec"
	"sweeptui/runner/spec/command"
)

func TestADraftsBaselineIsTheCommandThatWasGiven(t *testing.T) {
	for _, given := range []string{
		"python train.py --lr 0.0003 --batch-size=64 --epochs 10 --data ./data --amp",
		"torchrun --nproc_per_node 2 train.py optim.lr=0.01 +model.dropout=0.7 name=a",
		"python -m pkg.train --weight_decay 0.0 --layers 4 --sizes 64 64 --shift -1 --trial x",
		"train --lr 0.1 --format {lr} --note it's",
	} {
		argv := strings.Fields(given)
		file, _ := Write(argv, Observation{printed: printed{metric: "val_loss", steps: []float64{1, 2, 3}}})
		s, err := spec.Parse("sweep.toml", file, ".")
		if err != nil || len(s.Warnings) > 0 {
			t.Fatalf("%v, %v in\n%s", err, s, file)
		}
		line, _ := s.Command.Fill(command.Values{Style: s.Style, Point: s.Search.Baseline, Paths: s.Paths})
		if line.Shell != command.Join(argv) || len(s.Search.Space.Varying()) == 0 {
			t.Errorf("%s\nbecame %s through\n%s", given, line.Shell, file)
		}
	}
}

func TestTheLikeliestMetricHasTheMostMerit(t *testing.T) {
	for _, pair := range [][2]string{{"val_acc", "val_loss"}, {"val_loss", "accuracy"}, {"rollout/ep_rew_mean", "train/loss"}, {"loss", "lr"}, {"val_acc", "best_val_acc"}} {
		if merit(pair[0]) <= merit(pair[1]) {
			t.Errorf("%s is not preferred to %s", pair[0], pair[1])
		}
	}
}
