package configfile

import (
	"fmt"
	"strings"
	"testing"

	"sweeptui/sched/space"
)

const program = `"""Usage:
lr = 5
"""
lr = 1e-3  # the peak, (unclosed
min_lr = lr / 10
name: str = 'a#b'; steps = 1_000
a, b = -1, True
x = y = 3
betas = (0.9,
         0.999)
model = dict(depth=2, head={"size": 4})
cfg["drop"] = None

class CFG(Base):
    width: int = 8
    def grow(self):
        width = 9
    def __init__(self):
        n = 1
        self.steps = int(3e6)
    wd = 0.1

def warm_up():
    lr = 7
if debug: steps = 1
else: steps = 2
lr = lr * 8
if __name__ == "__main__":
    seed = 0
    opt = Adam(net.parameters(), eps=1e-8)
`

func TestAProgramListsItsSettings(t *testing.T) {
	f, err := Parse("train.py", []byte(program))
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, e := range f.Entries() {
		got = append(got, strings.Join(e.Path, ".")+"="+e.Text)
	}
	const want = "lr=0.001 min_lr= name=a#b steps=1000 a=-1 b=true betas= model= model.depth=2 model.head= model.head.size=4 " +
		"cfg.drop=null CFG= CFG.width=8 CFG.grow= CFG.grow.width=9 CFG.steps=3000000 CFG.wd=0.1 warm_up= warm_up.lr=7 seed=0 opt= opt.eps=0.00000001"
	if strings.Join(got, " ") != want {
		t.Errorf("got %q", got)
	}
	for _, name := range []string{"x", "CFG", "width", "model.new", "lr.inner"} {
		if _, err := f.With(space.Point{{Name: name, Value: space.Int(1)}}); err == nil {
			t.Errorf("%s could be set", name)
		}
	}
}

func TestOnlyTheValuesInAProgramChange(t *testing.T) {
	got := edit(t, "train.py", program, `{"lr": 0.5, "name": "it's\n", "b": false, "betas": [0.5], "model.head.size": 1e999,
		"cfg.drop": [1, {"k": null}], "CFG.width": 16, "seed": 7, "min_lr": 1e-5}`)
	want := strings.NewReplacer("lr = 1e-3", "lr = 0.5", "lr / 10", "1e-05", "'a#b'", `"it's\n"`, "True", "False", "(0.9,\n         0.999)", "(0.5,)",
		`"size": 4`, `"size": float('inf')`, "None", "[1, {'k': None}]", "int = 8", "int = 16", "seed = 0", "seed = 7").Replace(program)
	if got != want {
		t.Errorf("got\n%s", got)
	}
	if got := edit(t, "c.py", "n = 1\nprint(n)\nn = 2", `{"n": 3}`); got != "n = 3\nprint(n)\nn = 3" {
		t.Errorf("got\n%s", got)
	}
}

func FuzzPython(f *testing.F) {
	f.Add(program)
	f.Add("class:\n a = ]\n = (,)\nb = ,\nc = {:}\nd = f(=)")
	f.Fuzz(func(t *testing.T, source string) {
		file, err := Parse("c.py", []byte(source))
		if err != nil {
			return
		}
		if copied, _ := file.Bytes(); string(copied) != source {
			t.Errorf("a copy is %q", copied)
		}
		for _, e := range file.Entries() {
			if edited, err := file.With(space.Point{{Name: strings.Join(e.Path, "."), Value: space.Text("set")}}); err == nil {
				if copied, _ := edited.Bytes(); e.Path[0] != "" && !strings.Contains(string(copied), "'set'") {
					t.Errorf("setting %q gave %q", e.Path, copied)
				}
			}
		}
	})
}

func TestCallsAndDefaultsAreSettingsToo(t *testing.T) {
	const source = `alpha = float(sys.argv[1]) if len(sys.argv) > 1 else 0.5

def train(data, lr: float = 0.1) -> dict[str, int]:
    model.fit(data, optimizer=Adam(eps=1e-8))
    model.fit(data, optimizer=Adam(eps=1e-4))
    return torch.optim.SGD(net, momentum=0.9)
`
	f, _ := Parse("train.py", []byte(source))
	if got := fmt.Sprint(f.Entries()[2:5]); got != "[{[train lr] 0.1 false 3 true false} {[train fit.optimizer]  false 3 false false} {[train fit.optimizer eps] 0.00000001 false 3 false false}]" {
		t.Errorf("got %s", got)
	}
	got := edit(t, "train.py", source, `{"alpha": 2, "train.lr": 3, "train.fit.optimizer.eps": 4, "train.SGD.momentum": 5}`)
	if want := strings.NewReplacer("0.5", "2", "0.1", "3", "1e-8", "4", "0.9", "5").Replace(source); got != want {
		t.Errorf("got\n%s", got)
	}
}
