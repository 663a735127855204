package draft

import (
	"strings"
	"testing"
)

func TestAScriptThatKeepsAnEpochByItsLossIsRankedByThat(t *testing.T) {
	for source, want := range map[string]bool{
		"if val_loss < best_loss:":                          true,
		"    if valid_loss.item() <= self.valid_loss_min:":  true,
		`EarlyStopping(monitor="val/loss", patience=3)`:     true,
		"early_stopping(val_loss, model)":                   true,
		"# if val_loss < best_loss:":                        false,
		"if val_acc > best_acc:":                            false,
		`ModelCheckpoint(monitor="val_acc") # and not loss`: false,
		"if loss < 0.01: break":                             false,
	} {
		if watchesLoss.MatchString(source) != want {
			t.Errorf("%s: want %v", source, want)
		}
	}
	seen := seenPrinting(t, "t.py", "val_loss=0.9 val_acc=0.5\nval_loss=0.4 val_acc=0.7\nval_loss=0.3 val_acc=0.8\ntest_acc=0.75\n")
	seen.rankByKeptEpoch()
	d, _ := seen.draft() // one that searches nothing has its metric too
	for _, want := range []string{"name = \"val_loss\"\nmode = \"min\"", `score = "best"`, `show = ["val_acc", "test_acc"]`} {
		if !strings.Contains(string(d.File), want) {
			t.Errorf("no %q in:\n%s", want, d.File)
		}
	}
}
