package workspace

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"sweeptui/runner/spec"
	"sweeptui/runner/spec/command"
	"sweeptui/runner/store/folder"
)

type project struct {
	*testing.T
	dir    string
	sweep  *spec.Sweep
	w      *Workspace
	trials int
}

// newProject takes files as name=content, and as name alone.
func newProject(t *testing.T, files ...string) *project {
	p := &project{T: t, dir: t.TempDir()}
	p.write(files...)
	return p
}

func (p *project) write(files ...string) {
	for _, file := range files {
		name, content, _ := strings.Cut(file, "=")
		path := filepath.Join(p.dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			p.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
			p.Fatal(err)
		}
	}
}

func (p *project) shell(script string) string {
	p.Helper()
	shell := exec.Command("sh", "-ec", script)
	shell.Dir = p.dir
	shell.Env = append(os.Environ(), "GIT_CONFIG_GLOBAL=/dev/null", "GIT_AUTHOR_NAME=a", "GIT_AUTHOR_EMAIL=a@example.com", "GIT_COMMITTER_NAME=a", "GIT_COMMITTER_EMAIL=a@example.com")
	out, err := shell.CombinedOutput()
	if err != nil {
		p.Fatalf("%s: %v\n%s", script, err, out)
	}
	return string(out)
}

// start begins or resumes a sweep in the folder o.
func (p *project) start(source string) {
	p.write("sweep.toml="+source, "o/events.jsonl")
	var err error
	p.sweep, err = spec.Parse(filepath.Join(p.dir, "sweep.toml"), []byte(source), p.dir)
	if err != nil {
		p.Fatal(err)
	}
	p.w = New(p.sweep, folder.Folder(filepath.Join(p.dir, "o")))
}

func (p *project) prepare() (trialDir string, prepared Prepared) {
	p.Helper()
	p.trials++
	trialDir = p.w.folder.Trial(p.trials)
	err := os.MkdirAll(trialDir, 0o777)
	if err == nil {
		prepared, err = p.w.Prepare(command.Values{TrialDir: trialDir})
	}
	if err != nil {
		p.Fatal(err)
	}
	return trialDir, prepared
}

// layout lists a folder as ls -F does.
func layout(dir string) string {
	var names []string
	_ = fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, _ error) error {
		names = append(names, path+map[fs.FileMode]string{fs.ModeDir: "/", fs.ModeSymlink: "@"}[entry.Type()])
		return nil
	})
	return strings.Join(names[1:], " ")
}

var typical = []string{"train.py", "conf/data/mnist.yaml", "src/data/load.py", "src/__pycache__/a.pyc", "data/get.py", "data/x.bin", "env/pyvenv.cfg", "env/lib/a.py",
	".git/x", "sweeps/first/events.jsonl", "sweeps/first/source/train.py", "outputs/old/hparams.yaml", "saved/a/model.pt", "saved/b/model.pt", "note.txt", "big.bin=" + strings.Repeat("x", 2<<20)}

func TestWhatAnIsolatedTrialFinds(t *testing.T) {
	const start, end = ".git@ big.bin@ conf/ conf/data/ conf/data/mnist.yaml data@ env@ ", " src/ src/data/ src/data/load.py sweep.toml sweeps@ train.py"
	for settings, middle := range map[string]string{
		"isolate = true": "note.txt outputs/ saved@",
		"isolate = ['saved/a', 'note.txt', 'new/one']":                          "outputs@ saved/ saved/a/ saved/b@",
		"isolate = true\nmetric = { name = 'm', from = 'saved/*/metrics.csv' }": "note.txt outputs/ saved/",
	} {
		p := newProject(t, typical...)
		p.start("command = 'python train.py'\n" + settings)
		trial, _ := p.prepare()
		if got := layout(Dir(p.sweep, trial)); got != start+middle+end {
			t.Errorf("with %s\ngot  %s\nwant %s", settings, got, start+middle+end)
		}
	}
}

// Tools that follow links, such as scp and Python's glob, would go round for ever.
func TestNoLinkLeadsBackToTheTrial(t *testing.T) {
	for _, out := range []string{"second", "sweeps/second", "saved/a/second", "src/runs/second"} {
		p := newProject(t, typical...)
		p.start("command = 'python train.py'\nisolate = true")
		p.write(out + "/events.jsonl")
		p.w = New(p.sweep, folder.Folder(filepath.Join(p.dir, out)))
		trial, _ := p.prepare()
		reached := p.shell("cd " + trial + "; find -L work")
		if strings.Contains(reached, "second") || !strings.Contains(reached, "work/sweeps/first/events.jsonl") {
			t.Errorf("a trial of %s reaches its own sweep, or no earlier one:\n%s", out, reached)
		}
	}
}

func TestEditsDoNotReachAnIsolatedSweep(t *testing.T) {
	const source = "command = 'sh train.sh {config_file}'\nisolate = true\nconfig.base = 'c.json'"
	p := newProject(t, "train.sh=old", `c.json={"a": "old"}`, "model.pt=small")
	p.start(source)
	first, before := p.prepare()
	p.write("train.sh=edited", `c.json={"a": "edited"}`, "o/trials/0001/work/model.pt=trained", "o/trials/0001/work/train.sh=mangled")
	for _, resume := range []bool{false, true} {
		if resume {
			p.start(source)
		}
		trial, after := p.prepare()
		got := p.shell("cd " + trial + "; cat work/train.sh work/model.pt sweeptui-config.json")
		if after.Code != before.Code || !strings.HasPrefix(got, "oldsmall") || strings.Contains(got, "edited") || len(after.Notices) > 0 != resume {
			t.Errorf("resumed %v: got %q and %v after %v", resume, got, after, before)
		}
	}
	if _, err := p.w.Prepare(command.Values{TrialDir: first}); err != nil || p.shell("cat o/trials/0001/work/model.pt") != "trained" {
		t.Errorf("another attempt lost the first one's files (%v)", err)
	}
	if err := Thaw(p.w.folder); err != nil {
		t.Fatal(err)
	}
	p.start(source)
	if after, err := p.w.Prepare(command.Values{TrialDir: first}); err != nil || after.Code == before.Code || p.shell("cat o/trials/0001/work/train.sh") != "edited" {
		t.Errorf("after thawing: %v, %v", after, err)
	}
}

func TestWritingToWhatIsSharedIsNoticed(t *testing.T) {
	p := newProject(t, typical...)
	p.start("command = 'python train.py'\nisolate = true")
	trial, _ := p.prepare()
	later := time.Now().Add(time.Minute)
	for _, name := range []string{"saved/b/model.pt", "data/x.bin", "note.txt"} {
		if err := os.Chtimes(filepath.Join(Dir(p.sweep, trial), name), later, later); err != nil {
			t.Fatal(err)
		}
	}
	if got := p.w.Overwritten(); len(got) != 1 || !strings.HasPrefix(got[0], "saved has been written to") || len(p.w.Overwritten()) > 0 {
		t.Errorf("got %q", got)
	}
}

func TestATrialDoesNotOverwriteASavedModel(t *testing.T) {
	weights := strings.Repeat("x", 2<<20)
	p := newProject(t, "train.py", "model.pt="+weights, "huge.ckpt")
	if err := os.Truncate(filepath.Join(p.dir, "huge.ckpt"), 1<<30); err != nil {
		t.Fatal(err)
	}
	p.start("command = 'python train.py'\nisolate = true")
	trial, prepared := p.prepare()
	p.shell("cmp model.pt " + trial + "/work/model.pt && echo trained > " + trial + "/work/model.pt")
	if p.shell("cat model.pt") != weights || len(prepared.Notices) != 1 || !strings.Contains(prepared.Notices[0], "copy huge.ckpt for") {
		t.Errorf("the model was overwritten, or the notices are wrong: %q", prepared.Notices)
	}
}

func TestAStoreOfMLflowIsLeftForMLflowToMake(t *testing.T) {
	p := newProject(t, "mlruns/0/meta.yaml", "logs/old.txt")
	p.start("command = 'true'\nisolate = ['mlruns', 'logs']")
	trial, _ := p.prepare()
	if got := layout(Dir(p.sweep, trial)); got != "logs/ sweep.toml" {
		t.Errorf("got %s", got)
	}
}

func TestCopyingIsBounded(t *testing.T) {
	p := newProject(t)
	for i := range 40 {
		p.write(fmt.Sprintf("src/%d.py", i))
		if err := os.Truncate(filepath.Join(p.dir, fmt.Sprintf("src/%d.py", i)), 1<<20); err != nil {
			t.Fatal(err)
		}
	}
	p.start("command = 'true'\nisolate = true")
	trial, prepared := p.prepare()
	if links := strings.Count(layout(Dir(p.sweep, trial)), "@"); links < 8 || len(prepared.Notices) != 1 {
		t.Errorf("%d files are links, with the notices %q", links, prepared.Notices)
	}
}

// expectCode makes each edit, and checks whether it counts as one to the code.
func (p *project) expectCode(counts bool, edits ...string) (id string) {
	p.Helper()
	for _, edit := range edits {
		_, before := p.prepare()
		p.shell(edit)
		_, after := p.prepare()
		if before.Code != after.Code != counts || len(after.Notices) > 0 != counts {
			p.Errorf("%s: %v became %v", edit, before, after)
		}
		id = after.Code
	}
	return id
}

func (p *project) restore(id string) (what string) {
	what, restore := DescribeCode(p.w.folder, id)
	p.shell(restore + "; mv code-" + id + " restored")
	return what
}

func TestWithoutGitTheCodeIsWhatTheCommandNames(t *testing.T) {
	p := newProject(t, "my train.py=import os, pkg.net as n", "pkg/net.py=from .layers import a", "pkg/layers.py", "other.py", "result.json", "log.txt")
	p.start(`command = "python 'my train.py' --out=result.json >> log.txt"`)
	p.expectCode(false, "touch 'my train.py'", "echo 1 | tee -a other.py result.json log.txt sweep.toml")
	id := p.expectCode(true, "echo ' # 1' >> 'my train.py'", "echo first >> pkg/layers.py")
	p.expectCode(true, "rm pkg/layers.py")
	p.restore(id)
	if got := layout(p.dir + "/restored"); got != "my train.py pkg/ pkg/layers.py pkg/net.py" || p.shell("cat restored/pkg/layers.py") != "first\n" {
		t.Errorf("got %s", got)
	}
}

func TestWithGitTheCodeIsTheCommitAndTheChanges(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("needs git")
	}
	for _, isolate := range []string{"false", "true"} {
		p := newProject(t, "train.sh=1", "lib/a.py=2", "gone.py=3", "prompt.txt=4", "README.md", "results.csv")
		commit := p.shell("git init -q 2>&1 >/dev/null; git add .; git commit -qm first; git rev-parse HEAD")
		p.write("lib/a.py=changed", "new/b.py=untracked", "outputs/copy.py")
		p.shell("rm gone.py")
		source := "command = 'sh train.sh'\nisolate = " + isolate
		p.start(source)
		id := p.expectCode(false, "echo 1 | tee -a README.md results.csv sweep.toml outputs/copy.py hparams.yaml", "git commit -qam second")
		p.start(source)
		if _, resumed := p.prepare(); resumed.Code != id {
			t.Errorf("on resume, %s became %s", id, resumed.Code)
		}
		p.expectCode(isolate == "false", "echo 1 >> lib/a.py", "echo 1 >> new/b.py", "echo 1 >> prompt.txt")
		what := p.restore(id)
		got := p.shell("cd restored; cat train.sh lib/a.py new/b.py prompt.txt; test ! -e gone.py; git rev-parse HEAD")
		if got != "1changeduntracked4"+commit || what != "commit "+commit[:10]+" with changes to lib/a.py, new/b.py, gone.py" {
			t.Errorf("got %q, described as %q", got, what)
		}
	}
}

func TestAnEditedListTakesEffect(t *testing.T) {
	p := newProject(t, "saved/model.pt")
	for _, c := range [][2]string{{"true", "saved@ sweep.toml"}, {"['saved']", "saved/ sweep.toml"}} {
		p.start("command = 'true'\nisolate = " + c[0])
		if trial, _ := p.prepare(); layout(Dir(p.sweep, trial)) != c[1] {
			t.Errorf("with isolate = %s, got %s", c[0], layout(Dir(p.sweep, trial)))
		}
	}
}
