package fields

import (
	"fmt"
	"strings"
	"testing"

	"sweeptui/runner/logs/lines"
)

// transcript spells each field as label|name=value, and ends each record with ";".
type transcript struct{ strings.Builder }

func (t *transcript) Record(r *Record) {
	for _, f := range r.Fields {
		fmt.Fprintf(t, " %s|%s=%v", f.Label, f.Name, f.Value)
	}
	t.WriteString(";")
}

func (*transcript) Enough(*Record) bool     { return false }
func (*transcript) Wants(*Record) bool      { return true }
func (*transcript) Scanned(string, *Record) {}
func (*transcript) Waiting() bool           { return false }

func TestFieldsHaveTheirContext(t *testing.T) {
	for text, want := range map[string]string{
		"val Loss: 0.4 Acc: 0.7":                             "|val Loss=0.4 val|Acc=0.7;",
		"val_loss=1 acc=2":                                   "|val_loss=1 |acc=2;",
		"[train] loss=1, time=3 seconds, [valid] loss=2":     "train|loss=1 train|time=3 valid|loss=2;",
		"DEV : loss 1 - f-score 2":                           "DEV|loss=1 DEV|f-score=2;",
		"Epoch(val) [2][12/12]  acc/top1: 3":                 "|Epoch(val)=2 val|acc/top1=3;",
		"Time: 114.7 s Mean Reward: 0.4. Std: 1.":            "|Time=114.7 |Mean Reward=0.4 |Std=1;",
		"7: 0.9, 0.8 avg loss, 14.1 seconds":                 "|round=7 |avg loss=0.8;",
		`{"split": "val", "m": {"acc": 1}, "sizes": [1, 2]}`: "val|m.acc=1;",
		"a: 1\nb:\n  c: 2\nd: 3\na: 4":                       "|a=1 |b/c=2 |d=3; |a=4;",
		"Validation\nloss=1\n\nloss=2":                       "Validation|loss=1; |loss=2;",
		"Class  P  mAP\n  all  1    2\n  cat  3    4":        "all|P=1 all|mAP=2; cat|P=3 cat|mAP=4;",
		"| eval/    |   |\n|    loss  | 1 |\n| fps | 2 |":    "|eval/loss=1 |fps=2;",
	} {
		var got transcript
		reader := NewText(&got)
		for line := range strings.SplitSeq(text, "\n") {
			reader.Line(line, lines.Newline)
		}
		reader.Close()
		if got.String() != " "+want {
			t.Errorf("%q\n got %s\nwant  %s", text, got.String(), want)
		}
	}
}
