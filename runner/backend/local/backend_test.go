package local

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"sweeptui/resources/host"
	"sweeptui/resources/proc"
	"sweeptui/runner/backend"
	"sweeptui/runner/backend/keeper"
)

// TestMain lets this binary be its own keeper.
func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == keeper.Command {
		if err := keeper.Main(nil); err != nil {
			os.Exit(1)
		}
		return
	}
	m.Run()
}

// rig is a backend with one job, a script of bash. Tests with a rig do not run
// in parallel: a backend takes any orphan of the process for its own.
type rig struct {
	*testing.T
	*Backend
	job backend.Job
	backend.Started
}

func newRig(t *testing.T, script string, edits ...func(*backend.Job)) *rig {
	if runtime.GOOS != "linux" {
		t.Skip("containment is complete only on Linux")
	}
	dir := t.TempDir()
	marker := "SWEEPTUI_RUN=" + dir
	b, err := New(marker, host.Host{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		b.Close()
		if left := EndSurvivors(nil, marker, 0); left.Processes > 0 {
			t.Errorf("left running: %v", left)
		}
	})
	r := &rig{T: t, Backend: b, job: backend.Job{Trial: 1, Attempt: 1, Exits: dir + "/exits", Job: keeper.Job{
		Argv: []string{"bash", "-c", script}, Dir: dir, Stdout: dir + "/stdout", Stderr: dir + "/stderr", Grace: time.Minute}}}
	for _, edit := range edits {
		edit(&r.job)
	}
	if err := b.Start(r.job); err != nil {
		t.Fatal(err)
	}
	r.Started = next[backend.Started](r)
	return r
}

func next[U backend.Update](r *rig) U {
	r.Helper()
	for {
		select {
		case update := <-r.Updates():
			if u, wanted := update.(U); wanted {
				return u
			}
			switch update.(type) {
			case backend.Unmarked, backend.Used:
			default:
				r.Fatalf("got %#v, want a %T\n%s", update, *new(U), r.read("stderr"))
			}
		case <-time.After(time.Minute):
			r.Fatalf("no %T came", *new(U))
		}
	}
}

func (r *rig) read(name string) string {
	content, _ := os.ReadFile(filepath.Join(r.job.Dir, name))
	return string(content)
}

func (r *rig) await(name, text string) {
	r.Helper()
	for deadline := time.Now().Add(time.Minute); !strings.Contains(r.read(name), text); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			r.Fatalf("no %q in %s: %s\n%s", text, name, r.read(name), r.read("stderr"))
		}
	}
}

func (r *rig) touch(name string) {
	if err := os.WriteFile(filepath.Join(r.job.Dir, name), nil, 0o666); err != nil {
		r.Fatal(err)
	}
}

func TestNoWayOfWritingLosesOutput(t *testing.T) {
	r := newRig(t, `for to in /dev/stdout /dev/stderr /dev/fd/1 /dev/fd/2; do echo a >> $to; echo b > $to; done
		echo c | tee /dev/stderr; seq 100000; (trap 'echo last; exit' TERM; touch set; sleep 600 & wait) &
		until [ -e set ]; do sleep 0.01; done`)
	next[backend.Ended](r)
	var numbers strings.Builder
	for i := range 100000 {
		fmt.Fprintln(&numbers, i+1)
	}
	const both = "a\nb\na\nb\nc\n"
	if stdout := r.read("stdout"); stdout != both+numbers.String()+"last\n" || r.read("stderr") != both {
		t.Errorf("stdout has %d bytes and begins %.20q; stderr is %q", len(stdout), stdout, r.read("stderr"))
	}
}

func TestAScriptThatClearsItsFolderLosesNoOutput(t *testing.T) {
	r := newRig(t, `echo first; until [ -s stdout ]; do sleep 0.01; done; rm -r "$PWD"; echo second`)
	if ended := next[backend.Ended](r); ended.Code != 0 || r.read("stdout") != "first\nsecond\n" {
		t.Errorf("got %+v, and the log %q", ended, r.read("stdout"))
	}
}

func TestAJobWhoseOutputIsLostDoesNotSucceed(t *testing.T) {
	for _, script := range []string{"echo loss=1", "echo loss=1; sleep 600"} {
		t.Run(script, func(t *testing.T) {
			r := newRig(t, script, func(job *backend.Job) { job.Stdout = "/dev/full" })
			if ended := next[backend.Ended](r); ended.Code == 0 || ended.Stopped || !strings.Contains(ended.Unlogged, "no space left") {
				t.Errorf("got %+v", ended)
			}
			if r.Adopt(r.job) {
				t.Error("it counts as finished")
			}
		})
	}
}

func TestOnlyAnAttemptThatCameToItsOwnEndIsAdopted(t *testing.T) {
	stop := func(r *rig) { r.Stop(1, time.Minute) }
	for _, c := range []struct {
		name, then     string
		during, after  func(*rig)
		adopted        bool
		wantedExitCode int
	}{
		{name: "success", then: "exit 0", adopted: true},
		{name: "failure", then: "exit 3", adopted: true, wantedExitCode: 3},
		{name: "exit 0 on being stopped", then: "sleep 600 & wait", during: stop},
		{name: "killed from outside", then: "kill -KILL $$"},
		{name: "another attempt", then: "exit 0", after: func(r *rig) { r.job.Attempt = 11 }},
		{name: "a log that has lost its end", then: "exit 0", after: func(r *rig) { _ = os.Truncate(r.job.Stdout, 2) }},
		{name: "a note that is cut short", then: "exit 0", after: func(r *rig) { _ = os.Truncate(r.job.Exits, 30) }},
		{name: "another boot", then: "exit 0", after: func(r *rig) {
			_ = os.WriteFile(r.job.Exits, []byte(strings.ReplaceAll(r.read("exits"), proc.BootID(), "earlier")), 0o666)
		}},
	} {
		t.Run(c.name, func(t *testing.T) {
			r := newRig(t, "trap 'exit 0' TERM; echo ready; "+c.then)
			r.await("stdout", "ready")
			if c.during != nil {
				c.during(r)
			}
			next[backend.Ended](r)
			if c.after != nil {
				c.after(r)
			}
			if got := r.Adopt(r.job); got != c.adopted {
				t.Fatalf("adopted: %v\n%s", got, r.read("exits"))
			}
			if c.adopted && next[backend.Ended](r).Code != c.wantedExitCode {
				t.Errorf("the exit code is not %d", c.wantedExitCode)
			}
		})
	}
}

func TestAnExitStandsThoughItsKeeperDiesInTheGrace(t *testing.T) {
	r := newRig(t, `(trap 'echo asked; trap - TERM' TERM; touch set; while :; do sleep 0.01; done) &
		until [ -e set ]; do sleep 0.01; done`)
	r.await("stdout", "asked")
	_ = r.Keeper.Signal(syscall.SIGKILL)
	if ended := next[backend.Ended](r); ended.Code != 0 || ended.Stopped || ended.Cause != nil || ended.Receipt.Processes == 0 {
		t.Errorf("got %+v", ended)
	}
}

func TestAStoppedKeeperHoldsUpNothing(t *testing.T) {
	r := newRig(t, "kill -STOP $PPID; seq 100000; echo printed; while :; do kill -STOP $PPID; sleep 0.01; done")
	r.await("stdout", "printed")
	r.Stop(1, 0)
	if ended := next[backend.Ended](r); !ended.Stopped || r.Root.Alive() {
		t.Errorf("got %+v", ended)
	}
	_ = r.Keeper.Signal(syscall.SIGSTOP) // and Close must return
}

func TestAFrozenTreeGoesOnAsIfNothingHadHappened(t *testing.T) {
	// Each worker ends well only if it is waited for to its end.
	const worker = `echo ready >> log; until [ -e go ]; do sleep 0.003; done; echo worked >> log`
	for name, script := range map[string]string{
		"a shell with job control": `set -m; bash -c "$WORKER"; echo done >> log`,
		"a daemon":                 `(env -i setsid bash -c "$WORKER; echo done >> log" &); until grep -qs done log; do sleep 0.01; done`,
		"tmux":                     `tmux -f /dev/null new-session -d "$WORKER; echo done >> log; tmux wait -S over"; tmux wait over`,
	} {
		t.Run(name, func(t *testing.T) {
			if _, err := exec.LookPath("tmux"); err != nil && name == "tmux" {
				t.Skip(err)
			}
			r := newRig(t, script, func(job *backend.Job) { job.Env = []string{"WORKER=" + worker} })
			r.await("log", "ready")
			for range 10 {
				r.Continue(1, nil)
				r.Suspend(1)
				frozen := next[backend.Frozen](r)
				running := slices.DeleteFunc(proc.Descendants(r.Keeper.PID), func(p proc.Process) bool { return p.Stopped() || p.Dead() })
				if len(running) > 0 || len(frozen.Unstopped) > 0 || frozen.Memory == 0 {
					t.Fatalf("%v run after %+v", running, frozen)
				}
				r.Continue(1, nil)
				r.awaitThaw()
			}
			r.touch("go")
			if ended := next[backend.Ended](r); ended.Code != 0 || r.read("log") != "ready\nworked\ndone\n" {
				t.Errorf("got %+v, and the log %q", ended, r.read("log"))
			}
		})
	}
}

func (r *rig) awaitThaw() {
	for deadline := time.Now().Add(time.Minute); slices.ContainsFunc(proc.Descendants(r.Keeper.PID), proc.Process.Stopped); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			r.Fatal("the tree stays frozen")
		}
	}
}

func TestAFrozenTreeIsEndedWithItsGrace(t *testing.T) {
	for name, end := range map[string]func(*rig){
		"by a stop":             func(r *rig) { r.Stop(1, time.Minute) },
		"by the runner's death": func(r *rig) { r.slots[0].socket.Close() },
		"by the keeper's death": func(r *rig) { _ = r.Keeper.Signal(syscall.SIGKILL) },
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, `setsid bash -c "trap 'echo saved > model; exit' TERM; echo ready; sleep 600 & wait" & wait`)
			r.await("stdout", "ready")
			r.Suspend(1)
			next[backend.Frozen](r)
			end(r)
			if ended := next[backend.Ended](r); !ended.Stopped || r.read("model") != "saved\n" {
				t.Errorf("got %+v, and the model %q", ended, r.read("model"))
			}
		})
	}
}

func TestRaysFolderLiesUnderTMPDIRAndHasAShortPath(t *testing.T) {
	roomy := filepath.Join(t.TempDir(), strings.Repeat("long", 30))
	_ = os.Mkdir(roomy, 0o777)
	t.Setenv("TMPDIR", roomy)
	t.Setenv("RAY_TMPDIR", "")
	r := newRig(t, `echo ${#RAY_TMPDIR}; mkdir -p $RAY_TMPDIR/ray; cd $RAY_TMPDIR/ray; pwd -P; sleep 600`)
	r.await("stdout", "/")
	var length int
	var place string
	_, _ = fmt.Sscan(r.read("stdout"), &length, &place)
	if length > 39 || !strings.HasPrefix(place, roomy) {
		t.Errorf("got %s", r.read("stdout"))
	}
	_ = r.Keeper.Signal(syscall.SIGKILL)
	next[backend.Ended](r)
	if left, _ := os.ReadDir(roomy); len(left) > 0 {
		t.Errorf("the killed keeper left %v", left)
	}
}
