package diagnose

import (
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"
	"time"

	"sweeptui/resources"
	"sweeptui/resources/proc"
)

// examineScript runs a script below a stand-in for its keeper, and examines it
// once it has printed something.
func examineScript(t *testing.T, dir, script string) Finding {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux says what a process waits for")
	}
	logs := Logs{Paths: [2]string{dir + "/stdout", os.DevNull}}
	keeper := exec.Command("bash", "-c", "("+script+") > stdout; true")
	keeper.Dir = dir
	if err := keeper.Start(); err != nil {
		t.Fatal(err)
	}
	started, _ := proc.Read(keeper.Process.Pid)
	t.Cleanup(func() {
		proc.Survivors([]proc.ID{started.ID}, "NOBODY="+dir).End(0)
		_ = keeper.Wait()
	})
	for deadline := time.Now().Add(time.Minute); logs.Sizes()[0] == 0 && time.Now().Before(deadline); {
		time.Sleep(2 * time.Millisecond)
	}
	return Examine(t.Context(), Subject{Keeper: started.PID, Logs: logs, RayShare: &resources.Size{}})
}

func wantAll(t *testing.T, got string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(got, want) {
			t.Errorf("no %q in:\n%s", want, got)
		}
	}
}

func TestTheSummaryNamesWhatWaitsAndNotItsWrappers(t *testing.T) {
	t.Parallel()
	f := examineScript(t, t.TempDir(), `bash -c '(echo ready >&3; exec sleep 600) | cat; true' 3>&1; true`)
	wantAll(t, f.Summary, "idle, with 4 processes", "sleeps", "waits to read from a pipe whose other end is held by sleep (", `last lines: "ready"`)
	wantAll(t, f.Details, "waits for a child", "$ sleep 600")
	if strings.Contains(f.Summary, "child") || f.Cause != "" {
		t.Errorf("got %+v", f)
	}
}

func TestPythonStacksComeFromPySpy(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("python3"); err != nil {
		t.Skip(err)
	}
	f := examineScript(t, t.TempDir(), `exec python3 -uc 'import time
def load_batch(): print("ready"); time.sleep(600)
load_batch()'`)
	if _, err := exec.LookPath("py-spy"); err != nil {
		wantAll(t, f.Details, "With py-spy on PATH")
	} else if !strings.Contains(f.Details, "ptrace_scope") {
		wantAll(t, f.Summary, "sleeps, in load_batch (<string>:2)")
		wantAll(t, f.Details, "<module> (<string>:3)")
	}
}

// The logs are shaped as those of Ray 2.54.
func TestRaysDeadlockIsToldFromItsQueue(t *testing.T) {
	t.Parallel()
	status := func(usage, demands string) string {
		return fmt.Sprintf("======== Autoscaler status: 10:57:47 ========\nTotal Usage:\n %s\n 0B/16.30GiB memory\n\nFrom request_resources:\n (none)\nPending Demands:\n %s\n", usage, demands)
	}
	full := status("1.0/1.0 CPU", "{'CPU': 1.0}: 2+ pending tasks/actors")
	long := strings.Repeat(full, 4)
	const actor = "EnvRunner.__init__"
	for _, c := range []struct{ name, monitor, holder, title, cause string }{
		{"idle actors hold all", long, actor, "ray::EnvRunner", "raise cpu in [resources] to at least 3"},
		{"a task holds all", long, "load", "ray::load", ""},
		{"an actor is at work", long, actor, "ray::EnvRunner.sample", ""},
		{"the wait has just begun", status("1.0/1.0 CPU", "(no resource demands)") + full + full + full, actor, "ray::EnvRunner", ""},
		{"the wait is over", long + status("1.0/1.0 CPU", "(no resource demands)"), actor, "ray::EnvRunner", ""},
		{"a worker is starting", strings.Repeat(status("1.0/2.0 CPU", "{'CPU': 1.0}: 1+ pending tasks/actors"), 4), actor, "ray::EnvRunner", ""},
		{"there is no GPU", status("0.0/1.0 CPU", "{'CPU': 1.0, 'GPU': 0.5}: 1+ pending tasks/actors"), "", "ray::IDLE", "raise gpu in [resources] to at least 1"},
		{"a group is too large", status("0.0/2.0 CPU", "{'CPU': 2.0} * 1, {'CPU': 1.0} * 3 (PACK): 1+ pending placement groups"), "", "ray::IDLE", "cpu in [resources] to at least 5"},
	} {
		t.Run(c.name, func(t *testing.T) {
			dir := t.TempDir()
			_ = os.WriteFile(dir+"/monitor.log", []byte(c.monitor), 0o666)
			_ = os.WriteFile(dir+"/debug_state.txt", []byte("    - (language=PYTHON actor_or_task"+c.holder+" pid=7 worker_id=98): {CPU: 1}\n"), 0o666)
			worker := member{Usage: proc.Usage{Command: c.title}}
			s, _ := shortageAt(dir, tree{worker})
			if s.lasting != (c.cause != "") || s.lasting && !strings.Contains(s.explain(Subject{RayShare: &resources.Size{}}), c.cause) {
				t.Errorf("got %+v: %s", s, s.explain(Subject{RayShare: &resources.Size{}}))
			}
		})
	}
}

func TestRaysLogsAreFoundThroughItsRaylet(t *testing.T) {
	t.Parallel()
	f := examineScript(t, t.TempDir(), `mkdir 'the logs'; ln -s "$BASH" raylet
		printf "Autoscaler status\n 0.0/1.0 CPU\n {'CPU': 4.0}: 1+ pending tasks/actors\n" > 'the logs/monitor.log'
		./raylet -c 'echo ready; sleep 600; true' "--log_dir=$PWD/the logs"`)
	wantAll(t, f.Cause, "it needs 4 CPUs (0 in use, 4 more asked for) and has 1", "to at least 4")
	if want := (resources.Shortfall{Resource: resources.CPU, Need: 4, Have: 1}); f.Starved == nil || *f.Starved != want {
		t.Errorf("it is starved of %+v", f.Starved)
	}
}
