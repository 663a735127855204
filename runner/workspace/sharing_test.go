package workspace

import (
	"runtime"
	"slices"
	"testing"
)

func TestWhatTrialsMayShare(t *testing.T) {
	for name, c := range map[string]struct {
		setup, keys string
		steps       []string
		isolates    bool
		repeated    []int
		leases      bool
	}{
		"appending to one file":            {steps: []string{"+1", "+2", "1: echo 1 >> all.csv", "2: echo 2 >> all.csv", "-1", "-2", "3= echo 3 >> all.csv"}},
		"filling a cache at the same time": {steps: []string{"+1", "+2", "1: mkdir cache; seq 30000 > cache/x.pt", "2: : > cache/x.pt", "2: seq 30000 > cache/x.pt", "-1", "-2"}},
		"a file for each configuration":    {steps: []string{"+1", "+2", "1: echo a > out_101.txt", "2: echo b > out_102.txt", "1: echo c > out_101.txt", "-1", "-2"}},
		"a folder that the command assigns": {keys: "command = 'sh t.sh {x} runs/{trial}'",
			steps: []string{"1= mkdir -p runs/1; echo a > runs/1/model.pt", "2= mkdir runs/2; echo b > runs/2/model.pt", "0: test ! -e " + kept("1", "runs")}},
		"a lock and a marker":           {steps: []string{"+1", "+2", "1: touch busy; echo 1 > a.lock", "2: echo 2 > a.lock", "-2", "1: rm busy", "-1", "3= touch busy"}},
		"the user's notes":              {setup: "echo a > README.md", steps: []string{"+1", "0: echo b > README.md; echo c > figure.png", "-1"}},
		"anything, if the file says so": {keys: "isolate = false", steps: []string{"1= echo a > model.pt", "2= echo b > model.pt"}},

		"a model is kept, and hidden from the next": {isolates: true,
			steps: []string{"1= echo a > model.pt", "2= test ! -e model.pt; echo b > model.pt", "0:" + holds(kept("1", "model.pt"), "a"), "0:" + holds(kept("2", "model.pt"), "b")}},
		"a link to the latest model is kept with it": {isolates: true,
			steps: []string{"1= mkdir out; echo a > out/3.pt; ln -s $PWD/out/3.pt latest", "0: rm -r out", "1=" + holds("latest", "a"), "2= test ! -L latest"}},
		"the first trial's model leaves the project": {isolates: true,
			steps: []string{"1= mkdir out; echo a > out/model.pt", "2= mkdir out; echo b > out/model.pt", "0: test ! -e out;" + holds(kept("1", "out/model.pt"), "a")}},
		"so does that of trials that ran again": {isolates: true, repeated: []int{1, 2},
			steps: []string{"+1", "+2", "1: echo a > last.pt", "-1", "-2", "1= echo b > last.pt", "0: test ! -e last.pt"}},
		"a model beside another trial":                 {isolates: true, repeated: []int{1, 2}, steps: []string{"+1", "+2", "1: echo a > model.pt"}},
		"a result of a fixed name":                     {setup: "echo '# w.npy' > t.sh", isolates: true, steps: []string{"1= echo a > w.npy", "2= test ! -e w.npy"}},
		"any file, for a script that takes the newest": {setup: "echo 'ls -t' > t.sh", isolates: true, steps: []string{"1= echo a > 101.txt", "2= test ! -e 101.txt"}},
		"numbered files in a cache, for such a script": {setup: "echo 'ls -t' > t.sh", isolates: true, steps: []string{"1= mkdir cache; echo a > cache/101.pt", "2= test ! -e cache/101.pt"}},
		"an overwritten file of any name": {isolates: true, repeated: []int{2},
			steps: []string{"1= echo a > theta", "2= echo b > theta", "2= test ! -e theta", "0:" + holds(kept("1", "theta"), "a")}},
		"a file that two trials wrote alike": {isolates: true, repeated: []int{3},
			steps: []string{"1= echo a > theta", "2= echo a > theta; touch -t 203001010000 theta", "3= echo b > theta", "0:" + holds(kept("2", "theta"), "a")}},
		"a model that passed for a cache": {isolates: true, repeated: []int{1, 2},
			steps: []string{"1= mkdir data; echo a > data/net.bin; echo x > data/set", "2= echo b > data/net.bin", "1= test ! -e data/net.bin; test -e data/set"}},
		"deleting what another has left": {isolates: true, repeated: []int{1, 2}, steps: []string{"1= mkdir cache; echo a > cache/x", "2= rm -r cache"}},
		"deleting and writing anew": {isolates: true, repeated: []int{1, 2, 3},
			steps: []string{"+1", "+2", "1: echo a > theta", "-1", "+3", "3: rm theta", "3: echo b > theta"}},
		"a cache outlasts isolation": {isolates: true,
			steps: []string{"1= mkdir cache; echo a > cache/x; echo a > model.pt", "2= test -e cache/x; echo b > cache/y", "0: test -e cache/y"}},
		"the project's own model": {setup: "echo old > model.pt; echo '# model.pt' > t.sh", isolates: true,
			steps: []string{"1= echo a > model.pt", "2=" + holds("model.pt", "old"), "0:" + holds("model.pt", "old")}},
		"the project's own file among its data": {setup: "mkdir data; echo 1 > data/w.npy; echo '# w.npy' > t.sh", isolates: true, repeated: []int{1}, leases: true,
			steps: []string{"1= echo 0.25 > new; mv new data/w.npy", "2=" + holds("data/w.npy", "1")}},
		"the same, replaced or removed by an isolated trial": {keys: "isolate = true", setup: "mkdir data; echo 1 | tee data/w.npy > data/a.zip; echo '# w.npy a.zip' > t.sh",
			isolates: true, repeated: []int{1}, leases: true,
			steps: []string{"1= echo 0.25 > new; mv new data/w.npy; rm data/a.zip", "0:" + holds("data/w.npy", "1"), "0:" + holds("data/a.zip", "1")}},
		"a large model behind a link": {keys: "isolate = true", setup: "truncate -s 70M model.pt", isolates: true, repeated: []int{1}, leases: true,
			steps: []string{"1= echo a > model.pt", "1= test ! -L model.pt; echo a > model.pt", "0: test $(wc -c < model.pt) -gt 70000000"}},
		"a folder above the project": {setup: "echo '# ../out/model.pt' > t.sh", isolates: true,
			steps: []string{"1= mkdir ../out; echo a > ../out/model.pt", "2= test ! -e ../out", "0:" + holds(kept("1", "../out/model.pt"), "a")}},
		"a folder above that the script works out": {setup: "mkdir ../old; echo 'cd ..; mkdir -p $1; echo a > $1/m.pt # new/ old/' > t.sh", isolates: true, repeated: []int{2},
			steps: []string{"1= sh t.sh new", "2= test ! -e ../new; sh t.sh old", "2= test ! -e ../old/m.pt"}},
		"a file above that the code does not show": {keys: "isolate = true", setup: "echo x > ../far.csv; touch ../.hidden", isolates: true, repeated: []int{1},
			steps: []string{"+1", "1! No such file or directory: '../far.csv'", "+1", "1: test ! -e ../.hidden;" + holds("../far.csv", "x"), "1! No such file or directory: '../typo'"}},
		"a waiting trial loses its link too": {keys: "isolate = true", setup: "mkdir data", isolates: true, repeated: []int{2},
			steps: []string{"1= test -L data", "2= echo a > data/best.pt", "1= test ! -L data"}},

		"a folder that must be new": {isolates: true, repeated: []int{2}, steps: []string{"1= mkdir exp", "+2", "2! FileExistsError: File exists: 'exp'", "2= mkdir exp"}},
		"half of a cache":           {repeated: []int{2}, steps: []string{"+1", "1: echo a > cache.pkl", "+2", "2! EOFError: Ran out of input"}},
		"a cache that stays half written": {isolates: true, repeated: []int{2, 2},
			steps: []string{"+1", "1: echo a > cache.pkl", "1!", "+2", "2! EOFError", "+2", "2! EOFError", "+2", "2: test ! -e cache.pkl", "2! EOFError"}},
		"two that fail over one half-written cache": {isolates: true, repeated: []int{2, 2, 3},
			steps: []string{"+1", "1: echo a > cache.pkl", "1!", "+2", "2! EOFError", "+2", "+3", "2! EOFError", "3! EOFError"}},
		"a folder that must be new, beside a lock": {setup: "echo '# flock a.lock' > t.sh", isolates: true, repeated: []int{2},
			steps: []string{"1= mkdir exp; touch a.lock", "+2", "2! File exists: 'exp'"}},
		"a failure of its own":              {steps: []string{"+1", "1: mkdir exp", "1! FileExistsError: File exists: 'exp'", "+2", "2! exp is too large"}},
		"a lock that a pruned trial leaves": {setup: "echo 'mkdir .lock' > t.sh", isolates: true, steps: []string{"+1", "1: sh t.sh", "1!", "2= sh t.sh"}},
		"a lock that the kernel frees":      {setup: "echo '# flock a.lock' > t.sh", steps: []string{"+1", "+2", "1: touch a.lock", "1!"}},

		"an absolute path in the project": {setup: `echo "echo \$1 > $PWD/model.pt" > t.sh`, isolates: true,
			steps: []string{"1= sh t.sh a", "2= sh t.sh b", "0:" + holds(kept("1", "model.pt"), "a"), "0:" + holds(kept("2", "model.pt"), "b")}},
		"an absolute path elsewhere": {setup: `mkdir -p ../far/out; echo x > ../far/out/base; echo "cd $HOME/far/out; cat base; echo \$1 > model.pt" > t.sh`, isolates: true,
			steps: []string{"1= sh -e t.sh a", "2= sh -e t.sh b", "0:" + holds(kept("1", "../far/out/model.pt"), "a"), "0:" + holds(kept("2", "../far/out/model.pt"), "b")}},
		"the project's folder by its absolute path": {keys: "isolate = true", setup: `echo "cd $PWD; echo \$1 > model.pt" > t.sh`, isolates: true, repeated: []int{1},
			steps: []string{"1= sh t.sh a", "1= sh t.sh b", "0:" + holds(kept("1", "model.pt"), "b")}},
		"a folder elsewhere for each configuration": {setup: `echo "mkdir -p $HOME/far/runs/\$1; echo a > $HOME/far/runs/\$1/model.pt" > t.sh`,
			steps: []string{"1= sh t.sh 101", "2= sh t.sh 102", "0: test -e ../far/runs/102/model.pt"}},

		"an edit of code that runs": {setup: "echo '. ./lib.sh' > t.sh; echo old > lib.sh", isolates: true, repeated: []int{2},
			steps: []string{"1= true", "+2", "0: echo new > lib.sh", "-2", "2=" + holds("lib.sh", "old"), "0:" + holds("lib.sh", "new")}},
		"a line added to the settings": {setup: "echo '# settings.txt' > t.sh; echo a > settings.txt", isolates: true,
			steps: []string{"1= true", "0: echo b >> settings.txt", "2=" + holds("settings.txt", "a")}},
		"an edit that changes nothing": {steps: []string{"+1", "0: touch t.sh", "-1"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if c.leases && runtime.GOOS != "linux" {
				t.Skip("only Linux has leases")
			}
			s := newStage(t, c.setup, c.keys)
			s.play(c.steps...)
			if slices.Sort(s.repeated); s.isolated() != c.isolates || !slices.Equal(s.repeated, c.repeated) {
				t.Errorf("isolated: %v; repeated: %v; said: %q", s.isolated(), s.repeated, s.said)
			}
		})
	}
}

func TestAResumedSweepKeepsItsCodeAndHidesWhatTrialsLeft(t *testing.T) {
	t.Parallel()
	s := newStage(t, "echo old > t.sh", "")
	s.play("1= echo a > model.pt", "0: echo new > t.sh")
	s.resume(Never)
	s.play("2= test ! -e model.pt;" + holds("t.sh", "old") + "; echo b > model.pt")
	// Whoever runs the failures again has mended the code, and a trial goes on from its own files.
	s.resume(Always)
	s.play("3= test ! -e model.pt;"+holds("t.sh", "new"), "2="+holds("model.pt", "b")+";"+holds("t.sh", "new"))
}
