package e2e

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"path"
	"strings"
)

// This file makes small training scripts out of the habits that real ones have.

// script is a project in the making. Its model is the number w, which all that it reads goes into.
type script struct {
	*rand.Rand
	habits []string
	// The parts of train.py: before training, after each evaluation, and after training.
	before, epoch, after []string
	// evaluations is how many there are in an epoch, as Python.
	evaluations string
	// files are those of the project, by their paths from its folder.
	files map[string]string
	// common are the files that trials are meant to share, and that are no one trial's result.
	common []string
	// tunesLength says that the epochs are a parameter, and edited names a file that changes during the sweep.
	tunesLength bool
	edited      string
}

func oneOf(r *rand.Rand, choices ...string) string { return choices[r.IntN(len(choices))] }

// folder returns one to write to. HOME stands for an absolute path above the project.
func (s *script) folder() string {
	return oneOf(s.Rand, ".", ".", ".", "checkpoints", "out", "runs/exp", "results", "tmp", "store/a/b", "../output", "data", ".ckpt", "cache",
		"HOME/study/project/saved", "HOME/scratch/out")
}

// modelPath returns a path that no other habit of the script has. Half of the names say nothing of a model.
func (s *script) modelPath() string {
	for {
		name := oneOf(s.Rand, "model.pt", "best.pth", "last.ckpt", "state.pkl", "weights.npz", "checkpoint.json",
			"net.bin", "w.npy", "q_table.txt", "ppo_cartpole.zip", "final.dat", "theta")
		if at := path.Join(s.folder(), name); !strings.Contains(s.text(), name) {
			return at
		}
	}
}

func add(part *[]string, format string, args ...any) {
	*part = append(*part, strings.Split(fmt.Sprintf(format, args...), "\n")...)
}

var habits = []struct {
	name string
	add  func(s *script)
}{
	{"saves to a fixed path", func(s *script) {
		add([]*[]string{&s.epoch, &s.after}[s.IntN(2)], "save(%q, w)", s.modelPath())
	}},
	{"works out the way to a folder above", func(s *script) {
		dir := oneOf(s.Rand, "models", "trained")
		if s.IntN(2) == 0 {
			s.files["../"+dir+"/README"] = "Models go here."
		}
		add(&s.before, "above = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))")
		add(&s.epoch, "save(os.path.join(above, %q, 'tuned.pt'), w)", dir)
	}},
	{"saves over the project's own model", func(s *script) {
		at := s.modelPath()
		s.files[at] = "0.75"
		add(&s.after, "save(%q, w)", at)
	}},
	{"trains the project's own model further", func(s *script) {
		at := s.modelPath()
		s.files[at] = "0.625"
		add(&s.before, "w += load(%q)", at)
		add(&s.epoch, "save(%q, w)", at)
	}},
	{"reloads its best checkpoint for a closing test", func(s *script) {
		at := s.modelPath()
		add(&s.epoch, "if loss == best: save(%q, w)", at)
		add(&s.after, "time.sleep(pause)\nprint(f'test_loss={load(%q):.6f}')", at)
	}},
	{"resumes from a checkpoint if it finds one", func(s *script) {
		at := s.modelPath()
		add(&s.before, "if os.path.exists(%q): w = load(%[1]q) / 2", at)
		add([]*[]string{&s.epoch, &s.after}[s.IntN(2)], "save(%q, w)", at)
	}},
	{"picks the newest file", func(s *script) {
		dir, ending := s.folder(), oneOf(s.Rand, ".pt", ".npy", ".bin")
		add(&s.epoch, `save(f"%s/run-%s%s", w)`, dir, oneOf(s.Rand, "{epoch}", "{args.lr}-{epoch}", "{w:.6f}"), ending)
		add(&s.after, `time.sleep(pause)`+"\n"+`newest = max(glob.glob("%s/run-*%s"), key=lambda p: (os.path.getmtime(p), -load(p)))`, dir, ending)
		add(&s.after, "print(f'newest_loss={load(newest):.6f}')")
	}},
	{"takes the next free version", func(s *script) {
		dir := oneOf(s.Rand, "lightning_logs", "runs/detect", "trainings")
		add(&s.before, "os.makedirs(%q, exist_ok=True)\nversion = f\"%[1]s/version_{len(os.listdir('%[1]s'))}\"\nos.makedirs(version, exist_ok=True)", dir)
		add(&s.epoch, `save(version + "/checkpoints/best.ckpt", w)`)
	}},
	{"empties its output folder first", func(s *script) {
		dir := oneOf(s.Rand, "outputs", "scratch")
		add(&s.before, "shutil.rmtree(%q, ignore_errors=True)", dir)
		add(&s.epoch, `save(f"%s/%s", w)`, dir, oneOf(s.Rand, "model.pt", "{epoch}.txt"))
	}},
	{"keeps only its last checkpoint", func(s *script) {
		dir := s.folder()
		add(&s.epoch, `for old in glob.glob("%s/step-*.pt"): os.remove(old)`+"\n"+`save(f"%[1]s/step-{epoch}.pt", w)`, dir)
	}},
	{"writes a summary", func(s *script) {
		add(&s.after, "save(%q, loss)", path.Join(s.folder(), oneOf(s.Rand, "metrics.json", "predictions.csv", "loss.png", "report.md", "used.yaml")))
	}},
	{"names a file after its parameters", func(s *script) {
		add(&s.after, `save(f"%s/out_{args.lr}_{args.epochs}.txt", w)`, s.folder())
	}},
	{"takes a lock", func(s *script) {
		at := oneOf(s.Rand, "train.lock", ".lock", "gpu_mutex")
		s.common = append(s.common, at)
		add(&s.before, "lock = open(%q, %q)\nfcntl.flock(lock, fcntl.LOCK_EX)", at, oneOf(s.Rand, "a", "w"))
	}},
	{"takes a lock that outlives it", func(s *script) {
		add(&s.before, "while True:\n    try: os.mkdir(%q); break\n    except FileExistsError: time.sleep(0.01)", "busy.lock")
		add(&s.after, "os.rmdir('busy.lock')")
	}},
	{"refuses a folder that exists", func(s *script) {
		add(&s.before, "os.makedirs(%q)", oneOf(s.Rand, "experiment", "logs/first"))
	}},
	{"fills a cache", func(s *script) {
		at := oneOf(s.Rand, "cache/features.npy", ".cache/tokens", "data/processed.pt", "vocab.txt", "features.pkl")
		s.common = append(s.common, at)
		add(&s.before, "if not os.path.exists(%q): save_atomically(%[1]q, 0.125)\nw += load(%[1]q)", at)
	}},
	{"fills a cache slowly", func(s *script) {
		s.common = append(s.common, "cache/index")
		add(&s.before, "if not os.path.exists('cache/index'):\n    os.makedirs('cache', exist_ok=True)\n    with open('cache/index', 'w') as f: time.sleep(0.1); f.write('0.375')\nw += load('cache/index')")
	}},
	{"appends to a shared CSV", func(s *script) {
		at := oneOf(s.Rand, "results.csv", "experiments.tsv", "history.txt")
		if s.common = append(s.common, at); s.IntN(2) == 0 {
			s.files[at] = "lr,loss\n"
		}
		add(&s.after, "with open(%q, 'a') as f: print(args.lr, loss, sep=',', file=f)", at)
	}},
	{"reads data", func(s *script) {
		at := oneOf(s.Rand, "../data/train.csv", "data/train.csv", "../../corpus/a.txt", "inputs/x.txt")
		s.files[at] = "0.25"
		add(&s.before, "w += load(%s)", oneOf(s.Rand, fmt.Sprintf("%q", at), "os.path.join('"+strings.ReplaceAll(at, "/", "', '")+"')",
			fmt.Sprintf("os.path.join(os.path.dirname(os.path.realpath(__file__)), %q)", at)))
	}},
	{"starts from a pretrained model", func(s *script) {
		at := path.Join(s.folder(), "pretrained.pt")
		s.files[at] = "0.5" + strings.Repeat(" ", s.IntN(2)<<21)
		add(&s.before, "if os.path.exists(%q): w += load(%[1]q)", at)
	}},
	{"keeps its own time limit", func(s *script) {
		add(&s.before, "deadline = time.time() + 30")
		add(&s.epoch, "stop = stop or time.time() > deadline")
	}},
	{"stops by patience", func(s *script) {
		add(&s.epoch, "if epoch == 3 and args.lr > 0.05: stop = True; print('Early stopping')")
	}},
	{"evaluates every second epoch", func(s *script) { s.evaluations = "1 - epoch % 2" }},
	{"evaluates twice in an epoch", func(s *script) { s.evaluations = "2" }},
	{"has its length tuned", func(s *script) { s.tunesLength = true }},
	{"imports a module late, after an edit", func(s *script) {
		s.edited = oneOf(s.Rand, "helpers.py", "lib/helpers.py")
		s.files[s.edited] = "OFFSET = 0.5\n"
		add(&s.after, "import %s as late\nprint(f'late_loss={w + late.OFFSET:.6f}')", strings.ReplaceAll(strings.TrimSuffix(s.edited, ".py"), "/", "."))
	}},
}

func newScript(seed uint64) *script {
	s := &script{Rand: rand.New(rand.NewPCG(seed, 0)), files: map[string]string{}}
	for _, i := range s.Perm(len(habits))[:1+s.IntN(4)] {
		s.habits = append(s.habits, habits[i].name)
		habits[i].add(s)
	}
	s.files["train.py"] = fmt.Sprintf(scriptHead, oneOf(s.Rand, "0", "0.004", "0.02"), oneOf(s.Rand, "save_plainly", "save_plainly", "save_atomically")) + s.text()
	return s
}

const scriptHead = `import argparse, fcntl, glob, os, shutil, time
parser = argparse.ArgumentParser()
parser.add_argument("--lr", type=float, default=0.01)
parser.add_argument("--epochs", type=int, default=4)
args = parser.parse_args()
def load(path):
    with open(path) as f: return float(f.read())
def save_plainly(path, value):
    os.makedirs(os.path.dirname(path) or ".", exist_ok=True)
    with open(path, "w") as f: f.write(repr(value))
def save_atomically(path, value):
    save_plainly(f"{path}.{os.getpid()}.tmp", value)
    os.replace(f"{path}.{os.getpid()}.tmp", path)
w, best, stop, pause, save = 4.0, 1e9, False, %s, %s
`

func (s *script) text() string {
	return fmt.Sprintf(`%s
for epoch in range(1, args.epochs + 1):
    time.sleep(pause)
    for _ in range(%s):
        loss = w = w / 2 + abs(args.lr - 0.02)
        best = min(best, loss)
        print(f"epoch={epoch} val_loss={loss:.6f}")
        %s
    if stop: break
%s
`, strings.Join(s.before, "\n"), cmp.Or(s.evaluations, "1"), strings.Join(s.epoch, "\n        "), strings.Join(s.after, "\n"))
}
