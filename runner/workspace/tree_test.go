package workspace

import (
	"bytes"
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"testing"
)

func TestAnIsolatedTrialFindsWhatItWouldByHand(t *testing.T) {
	for name, c := range map[string]struct{ setup, trial, afterwards string }{
		"data beside the project": {"mkdir ../data; echo x > ../data/a; echo '# ../data/a' > t.sh", holds("../data/a", "x"), ""},
		"a pretrained model, and room beside it": {"mkdir checkpoints; echo x > checkpoints/pre.pt",
			holds("checkpoints/pre.pt", "x") + "; touch checkpoints/last.pt", "test ! -e checkpoints/last.pt"},
		"files' times and modes":    {"touch -t 200101010000 b; touch -t 200201010000 a; chmod +x b", "test a -nt b; test -x b", ""},
		"a link within the project": {"echo x > a; ln -s $PWD/a b", "echo y > b;" + holds("a", "y"), holds("a", "x")},
		"credentials, of which there is no copy": {"echo hush > .env; echo hush > deploy.pem; echo '{\"private_key\": \"hush\"}' > gcp.json; echo '# .env deploy.pem gcp.json' > t.sh",
			"grep -q hush .env; grep -q hush deploy.pem; grep -q hush gcp.json", "test -z \"$(find sweeps -type f -exec grep -l hush {} +)\""},
		"a private file, which stays private": {"echo x > cohort.txt; chmod 600 cohort.txt; mkdir -m 700 own; echo x > own/ids.txt; echo '# cohort own ids' > t.sh",
			"cat cohort.txt own/ids.txt", "test -z \"$(find sweeps -name '*.txt' -perm -004)\""},
		"no matter what it cannot read": {"touch nohup.out; chmod 0 nohup.out; mkfifo pipe; ln -s nowhere dangling", "test -p pipe; test -L dangling", ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			newStage(t, c.setup, "isolate = true").play("1="+c.trial, "0:"+c.afterwards)
		})
	}
}

func TestListedPathsStartEmpty(t *testing.T) {
	t.Parallel()
	newStage(t, "mkdir out; touch out/old", "isolate = ['out']").play("1= test -d out; test ! -e out/old", "0: test -e out/old")
}

func TestATreeDoesNotGrowWithTheData(t *testing.T) {
	t.Parallel()
	newStage(t, "mkdir images; cd images; seq 1500 | xargs touch", "isolate = true").play("1= test -e images/1500; test $(find . | wc -l) -lt 5")
}

func TestAbsolutePathsInACommandAreRedirected(t *testing.T) {
	t.Parallel()
	s := newStage(t, "", "command = 'sh $HOME/project/t.sh {x} --out $HOME/project/out'\nisolate = true")
	s.start(1)
	place := s.places[1]
	for given, want := range map[string]string{
		"sh " + s.project + "/t.sh":        "sh " + place.Dir + "/t.sh",
		"--out=" + s.project + "/out/a.pt": "--out=" + place.Dir + "/out/a.pt",
		s.project + "/outer":               s.project + "/outer",
		s.folder.Trial(1):                  s.folder.Trial(1),
	} {
		if got := place.Redirect(given); got != want {
			t.Errorf("%s became %s, want %s", given, got, want)
		}
	}
}

func TestAScratchRunChangesNothingOfTheProject(t *testing.T) {
	s := newStage(t, `mkdir data ../out; echo old > data/w.npy; echo "echo new > data/w.npy; touch data/made model.pt $HOME/out/a.pt" > t.sh; touch -t 200101010000 t.sh`, "")
	t.Chdir(s.project)
	scratch, err := NewScratch([]string{"sh", "t.sh"}, t.TempDir())
	s.must(err)
	s.play("0: cd "+scratch.Dir+"; sh -e t.sh", "0: test ! -e data/made; test ! -e ../out/a.pt;"+holds("data/w.npy", "old"))
	if got := scratch.Outputs(); !slices.Equal(got, []string{"model.pt"}) {
		t.Errorf("its outputs are %v", got)
	}
}

func TestACopyOfACheckpointKeepsItsTimesAndItsOwnLinks(t *testing.T) {
	t.Parallel()
	s := newStage(t, "mkdir a; echo x > a/9.pt; touch -t 200101010000 a/9.pt; touch -t 200201010000 a/10.pt; ln -s $PWD/a/9.pt a/best; mkdir b; touch b/half", "")
	s.must(CopyFolder(filepath.Join(s.project, "a"), filepath.Join(s.project, "b")))
	s.must(os.RemoveAll(filepath.Join(s.project, "a")))
	s.play("0: test b/10.pt -nt b/9.pt; test ! -e b/half;" + holds("b/best", "x"))
}

func TestTheCodeCanBeRestoredWhateverGitKnowsOfIt(t *testing.T) {
	t.Parallel()
	s := newStage(t, "echo '. ./ignored.sh ./skipped.sh config.json' > t.sh; echo ignored.sh > .gitignore; echo a | tee ignored.sh skipped.sh gone.sh config.json", "")
	if s.shell(0, "command -v git > ../git || true"); len(head(filepath.Join(s.home, "git"), 1)) == 0 {
		t.Skip("there is no git")
	}
	s.play("0: git init -q; git add .; git -c user.name=a -c user.email=a@b commit -qm a; git update-index --skip-worktree skipped.sh; rm gone.sh; echo b | tee skipped.sh config.json",
		"1= true", "0: echo c | tee ignored.sh skipped.sh config.json; bash sweeps/s/code/*/restore.sh ../then; cd ../then; test ! -e gone.sh;"+
			holds("ignored.sh", "a")+";"+holds("skipped.sh", "b")+";"+holds("config.json", "b"))
}

// BenchmarkATreeOfALargeProject has 100,000 sparse files of 500 kB.
func BenchmarkATreeOfALargeProject(b *testing.B) {
	s := newStage(b, "for d in $(seq 100); do mkdir -p images/$d; (cd images/$d; seq -f %g.jpg 1000 | xargs truncate -s 500000); done", "isolate = true")
	for trial := 1; b.Loop(); trial++ {
		s.start(trial)
		s.Finish(s.attempts[trial])
	}
}

func TestALargeFileThatAScratchRunOverwritesIsPutBack(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux has leases")
	}
	t.Chdir(t.TempDir())
	original, into := bytes.Repeat([]byte("x"), 2*smallFile), t.TempDir()
	if err := os.WriteFile("out.bin", original, 0o666); err != nil {
		t.Fatal(err)
	}
	scratch, err := NewScratch([]string{"sh"}, into)
	if err != nil {
		t.Fatal(err)
	}
	run := exec.Command("sh", "-c", "echo new > out.bin")
	run.Dir, run.Env = scratch.Dir, []string{"SCRATCH=" + into}
	err = cmp.Or(run.Run(), scratch.Close())
	if left, _ := os.ReadFile("out.bin"); err != nil || !bytes.Equal(left, original) {
		t.Errorf("the project's file has %d bytes: %v", len(left), err)
	}
}
