package draft

import (
	"os"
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

func TestSettingsAreFoundInFiles(t *testing.T) {
	for _, tt := range []struct{ rule, command, file, content, want string }{
		{"constants", "t.py", "t.py", "LR = 0.1\nEPOCHS = 3", "base = \"t.py\""},
		{"a module's", "-m t", "t.py", "LR = 0.1", "base = \"t.py\""},
		{"a Python file of settings", "t.py --config c.py", "c.py", "learning_rate = 0.1", "\nlearning_rate = { loguniform"},
		{"a rate beside an option", "t.py --batch-size 8 --config c.yaml", "c.yaml", "lr: 0.1", "baseline = { batch_size = 8, lr = 0.1 }"},
		{"two rates", "t.py --config c.json", "c.json", `{"lr_actor": 0.1, "lr_critic": 0.2}`, "baseline = { lr_actor = 0.1, lr_critic = 0.2 }"},
		{"a section that an entry picks", "t.py --config c.yaml", "c.yaml", "use: adam\nsgd: {lr: 0.1}\nadam: {lr: 0.2}", `baseline = { "adam.lr" = 0.2 }`},
		{"a field of a dataclass", "t.py", "t.py", "class C:\n    lr: float = field(default=0.1)", `baseline = { "C.lr" = 0.1 }`},
		{"a value that a branch replaces", "t.py", "t.py", "lr = 0.1\nwd = 0.1\nif big:\n    lr = 0.2\nfor e in r:\n    if e:\n        wd = 0", "baseline = { wd = 0.1 }"},
		{"a file with a mistake", "t.py --lr 0.1 --config c.yaml", "c.yaml", "a:\n\tb: 1", "c.yaml is tuned, since it cannot be read"},
	} {
		t.Run(tt.rule, func(t *testing.T) {
			t.Chdir(t.TempDir())
			if err := os.WriteFile(tt.file, []byte(tt.content), 0o666); err != nil {
				t.Fatal(err)
			}
			d, err := seenPrinting(t, "python "+tt.command, "val_loss=3\nval_loss=2\n").draft()
			if got := string(d.File) + strings.Join(d.Notes, "\n"); err != nil || !strings.Contains(got, tt.want) {
				t.Errorf("want %q, got %v and\n%s", tt.want, err, got)
			}
		})
	}
}
