package lines

import (
	"fmt"
	"strings"
	"testing"
)

type transcript struct{ strings.Builder }

func (t *transcript) Line(text string, end Ending) { fmt.Fprintf(t, "%s%c", text, "$<"[end]) }
func (t *transcript) Junk(string)                  { t.WriteString("junk$") }

func TestLinesAreTheSameWhereverAWriteEnds(t *testing.T) {
	const data, want = "a\nb\r\nc\rd\r\r\n\x00e\nlast", "a$b$c<d<$junk$last$"
	for cut := range len(data) {
		var s Splitter
		var got transcript
		s.Write([]byte(data[:cut]), &got)
		s.Write([]byte(data[cut:]), &got)
		s.Close(true, &got)
		if got.String() != want {
			t.Errorf("cut at %d: got %q", cut, got.String())
		}
	}
}

func TestCutPrefix(t *testing.T) {
	for line, want := range map[string]string{
		"2026-01-02 10:11:12,345 - train - INFO - loss 1":       "|loss 1",
		"2026-01-02 10:11:12 - eval - INFO -   loss 1":          "eval|  loss 1",
		"I0302 18:51:06.416487 1405632 a.py:91] [Actor] loss 1": "|[Actor] loss 1",
		"INFO:root:Epoch[3] loss=1":                             "|Epoch[3] loss=1",
		"(PPO pid=12) loss=1":                                   "|loss=1",
		"[03/02 10:11:05 d2.events]:  iter: 4":                  "| iter: 4",
		"pkg.trainer - epoch  loss":                             "|epoch  loss",
		"Total time: 0:00:41 loss 1":                            "|Total time: 0:00:41 loss 1",
		"Epoch 3 10:11:12 loss 1":                               "|Epoch 3 10:11:12 loss 1",
		"10:11:12,1,0.5":                                        "|10:11:12,1,0.5",
	} {
		if logger, rest := CutPrefix(line); logger+"|"+rest != want {
			t.Errorf("%q: got %q and %q", line, logger, rest)
		}
	}
}

func TestCutBar(t *testing.T) {
	for line, want := range map[string]Bar{
		"Epoch 1:  50%|##  | 5/10 [00:01<00:01, 4.9it/s, loss=[1]]": {"Epoch 1, loss=[1]", 5, 10, ""},
		"Epoch 1: 11it [00:08, 1.2it/s, loss=1]":                    {"Epoch 1, loss=1", 11, 0, ""},
		"100%|##| 2/2 [00:01<00:00, 2it/s]loss: 1":                  {"", 2, 2, "loss: 1"},
		"3/8 [====>......] - loss: 1":                               {", - loss: 1", 3, 8, ""},
		"Epoch 4/9 ━━━━━━ 6/6 loss: 1":                              {"Epoch 4/9, loss: 1", 6, 6, ""},
		"Epoch [3/10] loss: 1":                                      {},
	} {
		if got, _ := CutBar(line); got != want {
			t.Errorf("%q: got %+v", line, got)
		}
	}
}

func TestAShapeIgnoresNumbersButNotNames(t *testing.T) {
	for _, tt := range []struct {
		a, b  string
		alike bool
	}{
		{"a=1 b=0.5e-3", "a=200 b=11.25e-10", true},
		{"read img_0001.jpg ok", "read img_9f27c.png ok", true},
		{"a b c d e f g h", "now, the words are not at all the same", true},
		{"a b c d e f g h", "a b c d e f loss NaN", false},
		{"top1=1", "top5=1", false},
		{"a=1", "b=1", false},
	} {
		if (Shape(tt.a) == Shape(tt.b)) != tt.alike {
			t.Errorf("%q and %q: want alike = %v", tt.a, tt.b, tt.alike)
		}
	}
}
