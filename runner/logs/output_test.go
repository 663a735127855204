package logs

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"sweeptui/runner/logs/fields"
)

// spell writes reports as "step:value", with "!" where a goal was reached.
func spell(reports []Report, err error) string {
	if err != nil {
		return err.Error()
	}
	var words []string
	for _, r := range reports {
		word := fmt.Sprintf("%v:%v", r.Step, r.Value)
		if !r.Measured {
			word = fmt.Sprint(r.Step)
		}
		if r.Reached != "" {
			word += "!"
		}
		words = append(words, word)
	}
	return strings.Join(words, " ")
}

func readOutput(q Query, pieces ...string) string {
	s := readText(q, pieces...)
	return spell(s.reports, s.failure())
}

func readText(q Query, pieces ...string) *series {
	r := newReading(q)
	text := newTextReader(r.newSource(nil))
	for _, piece := range pieces {
		text.Write([]byte(piece))
	}
	text.close(true)
	r.series[0].close()
	return r.series[0]
}

func tqdm(epoch, done int, postfix string) string {
	return fmt.Sprintf("\rEpoch %d: %d%%|##| %d/2 [00:00<00:00, 9.1it/s%s]", epoch, 50*done, done, postfix)
}

const validation = "\n\rValidation: 100%|##| 1/1 [00:00<00:00, 9it/s]\x1b[A\n\r   \x1b[A"

var loss, lossByEpoch = Query{Name: "loss"}, Query{Name: "loss", Step: "epoch"}

var outputs = []struct {
	name   string
	query  Query
	output string
	want   string
}{
	{"pairs of each kind", loss, "loss=1\nloss: 2\nloss 3\nloss = 4\nloss:5e0", "1:1 2:2 3:3 4:4 5:5"},
	{"other series of the same word", loss, "val_loss=1 train loss 2, val loss: 3, test loss=4, best loss=5, loss_d=6\n", ""},
	{"prose before a pair", loss, "trial done loss=0.5\n", "1:0.5"},
	{"prose that only mentions it", loss, "Loaded a model with loss 0.5\nloss improved from 2 to 1\n", ""},
	{"a name that means two series", loss, `{"train": {"loss": 1}, "val": {"loss": 2}}`, `"loss" could mean "train.loss" (first 1) or "val.loss" (first 2); set metric.name to one of them`},
	{"headings make two series", loss, "Train: loss=1\nVal: loss=2\n", `"loss" could mean "Train loss" (first 1) or "Val loss" (first 2); set metric.name to one of them`},
	{"the whole name beats a nested one", loss, `{"eval": {"loss": 1}, "loss": 2}`, "1:2"},
	{"tensors and NumPy scalars", loss, "loss=tensor(1., device='cuda:0', grad_fn=<Mean>)\n{'loss': np.float32(2.5)}\nloss: array([3.])\nloss tf.Tensor(4.0, shape=(), dtype=float32)\nloss=tensor([5., 6.])\n", "1:1 2:2.5 3:3 4:4"},
	{"logging prefixes", lossByEpoch, "2026-01-02 10:11:12,345 - train - INFO - epoch 1 loss 0.5\nINFO:root:Epoch: [2/9] loss: 0.4\n\x1b[36m(PPO pid=12)\x1b[0m epoch=3 loss=0.3\n[10:11:12] INFO loss 0.2 epoch 4\n2026-01-02 10:11:12.345 | INFO     | __main__:main:7 - loss: 0.1, epoch: 5\n", "1:0.5 2:0.4 3:0.3 4:0.2 5:0.1"},
	{"not a number", loss, "loss=nan\nloss: -inf\nloss=None\nloss=1.2.3\nloss=information\n", "1:NaN 2:-Inf"},
	{"signed numbers with units", loss, "drift -30ms, gain +2dB, -01-02 -10:11, loss=1\n", "1:1"},
	{"closing lines", lossByEpoch, "epoch 1 loss 0.5\nepoch 1 loss 0.5\nBest epoch 1, loss: 0.4\nBest model: {'loss': 0.3}\n", "1:0.5"},
	{"a best value beside the present one", loss, "epoch 1 | best loss 0.1 | loss 0.5\n", "1:0.5"},
	{"pairs between bars", lossByEpoch, "| epoch 3 | loss 0.41 |\n", "3:0.41"},
	{"a table with names on top", lossByEpoch, "| epoch | loss | lr |\n|---|---|---|\n| 1 | 0.5 | 3 |\n| 2 | 0.4 | 3 |\n", "1:0.5 2:0.4"},
	{"result blocks with the step last", Query{Name: "episode_reward_mean", Step: "training_iteration"},
		"Result for PPO_0:\n  date: 2021-05-01_10-00-00\n  episode_reward_mean: .nan\n  training_iteration: 1\n\nResult for PPO_0:\n  custom_metrics: {}\n  episode_reward_mean: 22.5\n  evaluation:\n    episode_reward_mean: 99\n    hist:\n    - 1.0\n  training_iteration: 3\n", "1:NaN 3:22.5"},
	{"a bar for each epoch", loss, tqdm(1, 0, "") + tqdm(1, 1, ", loss=9") + tqdm(1, 2, ", loss=5") + "\n" + tqdm(2, 0, "") + tqdm(2, 2, ", loss=5") + "\n", "1:5 2:5"},
	{"a bar that is cleared", loss, tqdm(1, 0, "") + tqdm(1, 1, ", loss=9") + "\r   \r" + tqdm(2, 0, "") + tqdm(2, 2, ", loss=5") + "\r   \r", "1:9 2:5"},
	{"a value carried through an epoch without validation", lossByEpoch,
		tqdm(0, 2, "") + validation + tqdm(0, 2, ", loss=5") + tqdm(1, 0, ", loss=5") + tqdm(1, 2, ", loss=5") + tqdm(2, 0, ", loss=5") + tqdm(2, 2, ", loss=5") + validation + tqdm(2, 2, ", loss=4") + "\n", "0:5 2:4"},
	{"a line drawn over for each epoch", lossByEpoch, "epoch 1 loss 9\repoch 1 loss 5\repoch 2 loss 4\repoch 3 loss 3\n", "1:5 2:4 3:3"},
	{"Windows line ends", loss, "loss=1\r\nloss=2\r\n", "1:1 2:2"},
	{"junk and an endless line", loss, "\x00\xff loss=7\n" + strings.Repeat("loss=8 ", MaxLine/5) + "\nloss=1\n", "1:1"},
	{"half a JSON object", loss, `{"loss": 1}` + "\n" + `{"loss": 0.12`, "1:1"},
	{"a pattern", Query{Name: "score", Step: "epoch", Pattern: regexp.MustCompile(`score is (\S+)`)}, "epoch 4: the score is 0.5, score=9\nscore=8\n", "4:0.5"},
	{"a goal in the report", Query{Name: "loss", Goals: []Goal{{Field: "t", Value: 20}}}, "loss=1 t=10\nloss=2 t=20\n", "1:1 2:2!"},
	{"a goal that heads its evaluation", Query{Name: "loss", Goals: []Goal{{Field: "epoch", Value: 2}}}, "Epoch 1/9\nloss=1\nEpoch 2/9\nloss=2\n", "1:1 2:2!"},
	{"a goal that trails its evaluation", Query{Name: "loss", Goals: []Goal{{Field: "t", Value: 2}}}, "loss=1\nt=1\nloss=2\nt=2\n", "1:1 2:2 2!"},
	{"a goal without a metric", Query{Goals: []Goal{{Field: "t", Value: 2}}}, "t=1\nt=2\nt=2\nt=3\n", "1! 2!"},
}

func TestOutput(t *testing.T) {
	for _, tt := range outputs {
		t.Run(tt.name, func(t *testing.T) {
			if got := readOutput(tt.query, tt.output); got != tt.want {
				t.Errorf("got %q, want %q", got, tt.want)
			}
		})
	}
}

func TestAReportCountsAfterAnyText(t *testing.T) {
	pieces := strings.Split("- + . , : = ' \" ( ) [ ] { } | / % @ \\ 0 7 1,000 e ms inf nan x INFO best tensor( <tf.Tensor 10:11:12 é │ \xff \t \r \n \x1b[ \x1b]", " ")
	pieces = append(pieces, " ", "  ", ": ")
	rng := rand.New(rand.NewPCG(1, 1))
	for range 20_000 {
		var text string
		for range rng.IntN(16) {
			text += pieces[rng.IntN(len(pieces))]
		}
		if got := readOutput(loss, text+"\nagain\nloss=1\n"); got != "1:1" {
			t.Fatalf("got %q after %q", got, text)
		}
	}
}

// Putting chatter off and filling templates are shortcuts. A reader that takes
// neither must give the same result.
func TestShortcutsChangeNothing(t *testing.T) {
	formats := []string{
		"step=%d loss=%d", "step=%d loss=%d,5", "step %d | val: loss %d.5", "Epoch %d/%d", "debug a=%d b=%d", "top %d loss=%d", "loss: %d%d",
		"step: %d%d", "lr: 0.%d%d", "step  loss%.0d%.0d", "%d  %d", "Validation%.0d%.0d", "  loss=%d b=%d", `{"step": %d, "loss": %d}`,
		"read img_%d00%d.jpg", "task %d loss %d", "12:00:0%d INFO step %d done", "%d,%d", "step,loss%.0d%.0d", "a b c d e f g h%.0d%.0d", "test of the model with all of the data%.0d%.0d", "%.0d%.0d",
	}
	rng := rand.New(rand.NewPCG(2, 2))
	for range 1500 {
		var text []string
		some := []string{formats[rng.IntN(len(formats))], formats[rng.IntN(len(formats))], formats[rng.IntN(len(formats))], formats[rng.IntN(len(formats))]}
		for i := range 24 {
			format := some[rng.IntN(len(some))]
			if plain, isPlain := strings.CutSuffix(format, "%.0d%.0d"); isPlain {
				text = append(text, plain+"\n")
			} else {
				text = append(text, fmt.Sprintf(format+"\n", i/3, rng.IntN(10)))
			}
		}
		inFile := rng.IntN(2) == 0
		read := func(shortcuts bool) string {
			r := newReading(Query{Name: "loss", Step: "step"})
			to := r.newSource(nil)
			reader := newTextReader(to)
			if !shortcuts {
				reader.fields = fields.NewText(alwaysWaiting{to})
			}
			if inFile {
				reader.fields.InFile("log")
			}
			reader.Write([]byte(strings.Join(text, "")))
			reader.close(true)
			s := r.series[0]
			s.close()
			numbers := r.catalog.numbers.list()
			slices.SortFunc(numbers, func(a, b Number) int { return strings.Compare(a.Name, b.Name) })
			return fmt.Sprint(spell(s.reports, s.failure()), numbers)
		}
		if quick, slow := read(true), read(false); quick != slow {
			t.Fatalf("got %s\nwant %s\nfrom\n%s", quick, slow, strings.Join(text, ""))
		}
	}
}

type alwaysWaiting struct{ *source }

func (alwaysWaiting) Waiting() bool { return true }

func FuzzOutputIsReadTheSameHoweverItIsSplit(f *testing.F) {
	for _, tt := range outputs {
		if len(tt.output) < 1000 {
			f.Add(tt.output, uint(len(tt.output)/2))
		}
	}
	f.Fuzz(func(t *testing.T, output string, cut uint) {
		cut %= uint(len(output) + 1)
		if whole, split := readOutput(lossByEpoch, output), readOutput(lossByEpoch, output[:cut], output[cut:]); whole != split {
			t.Errorf("whole %q, split %q", whole, split)
		}
	})
}

func BenchmarkOutput(b *testing.B) {
	for name, format := range map[string]string{
		"reports": "step=%d loss=0.%d",
		"json":    `{"step": %d, "loss": 0.%d, "val": {"acc": 0.9}}`,
		"pairs":   "2026-01-02 10:11:12,345 - INFO - Step %d/100000 | loss 0.%d | val acc: 87.5%%",
		"chatter": "debug a=%d b=%d c=3",
		"prose":   "WARNING something happened in worker %d that nobody needs to know about (%d)",
		"ids":     "request 9f27c%x served from cache/%04d.bin in 3 ms",
	} {
		b.Run(name, func(b *testing.B) {
			const lines = 1000
			var data []byte
			for i := range lines {
				data = fmt.Appendf(data, format+"\n", i, 7919*i%10000)
			}
			r := newReading(Query{Name: "loss", Step: "step"})
			text := newTextReader(r.newSource(nil))
			b.SetBytes(int64(len(data)))
			for b.Loop() {
				text.Write(data)
				r.series[0].reports = r.series[0].reports[:0]
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*lines), "ns/line")
		})
	}
}
