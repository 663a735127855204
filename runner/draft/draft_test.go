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
		file := []byte(draftFrom(t, given, "val_loss=3\nval_loss=2\n"))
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
