package diagnose

import (
	"os"
	"strings"
	"syscall"
	"testing"

	"sweeptui/resources"
	"sweeptui/resources/proc"
	"sweeptui/runner/backend/keeper"
)

func TestFailuresExplainThemselves(t *testing.T) {
	const traceback = "Traceback (most recent call last):\n  File \"a.py\", line 1\n"
	const hydra = "\nSet the environment variable HYDRA_FULL_ERROR=1 for a complete stack trace.\n"
	const launcher = traceback + "torch.errors.ChildFailedError: \n====\na.py FAILED\n"
	aborted := keeper.Exit{Status: proc.Status{Code: 134, Signal: syscall.SIGABRT}}
	one := keeper.Exit{Status: proc.Status{Code: 1}}
	for _, c := range []struct {
		name         string
		exit         keeper.Exit
		stderr, want string
	}{
		{"the last of chained exceptions", one, traceback + "KeyError: 'a'\n\nDuring handling:\n\n" + traceback + "my.Trouble: b\ncleaning up\n", "exit: exit code 1: my.Trouble: b"},
		{"CUDA's memory, with the share", one, traceback + "torch.OutOfMemoryError: CUDA out of memory.\n", "out_of_memory: out of GPU memory with a share of 0.25 GPUs: torch.OutOfMemoryError"},
		{"AMD's memory, behind a launcher", one, traceback + "RuntimeError: HIP out of memory\n" + launcher, "out_of_memory: "},
		{"a rank's exception, not its peer's or its launcher's", one,
			"[rank1]: Traceback (most recent call last):\n[rank0]: Traceback (most recent call last):\n[rank1]:   File\n[rank1]: my.Trouble: b\n" +
				"[rank0]: RuntimeError: Connection closed by peer\n" + launcher, "exit: exit code 1: my.Trouble: b"},
		{"a rank that was killed", one, launcher + "  traceback : Signal 9 (SIGKILL) received by PID 7\n", "exit: exit code 1: Signal 9 (SIGKILL)"},
		{"a launcher's exception is better than none", one, launcher, "exit: exit code 1: torch.errors.ChildFailedError"},
		{"a message above a native trace", aborted, "terminate called\n  what():  illegal access\n" + strings.Repeat("frame #1: <unknown function> + 0x1a2b0\n", 2000),
			"signal: killed by SIGABRT, " + syscall.SIGABRT.String() + ": illegal access"},
		{"a native lack of GPU memory", aborted, "  what():  CUDA error: out of memory\n", "out_of_memory: "},
		{"a failed check in TensorFlow", aborted, "2025-01-02 10:00:00.1: F x/y.cc:3] Check failed: n > 0\n", "signal: killed by SIGABRT, " + syscall.SIGABRT.String() + ": Check failed: n > 0"},
		{"a panic in Rust", one, "thread 'main' panicked at a.rs:1:2:\nno data\nnote: run with RUST_BACKTRACE\n", "exit: exit code 1: thread 'main' panicked at a.rs:1:2: no data"},
		{"a lack that was survived", one, "CUDA out of memory, halving the batch\n" + traceback + "ValueError: c\n", "exit: exit code 1: ValueError: c"},
		{"Hydra's complaint, not its advice", one, "a.py:3: UserWarning: old\nIn 'config': Could not find 'optim/Adam'\n\nAvailable options in 'optim':\n\tadam\n" + hydra, "exit: exit code 1: In 'config': Could not find 'optim/Adam'"},
		{"one that is not known", one, "Something new\n" + hydra, "exit: exit code 1: Something new"},
		{"the kernel's OOM killer", keeper.Exit{OutOfMemory: true}, "", "out_of_memory: killed by the kernel's OOM killer"},
		{"a signal behind a shell", keeper.Exit{Status: proc.Status{Code: 134}}, "", "signal: killed by SIGABRT"},
	} {
		logs := Logs{Paths: [2]string{os.DevNull, t.TempDir() + "/stderr.log"}}
		_ = os.WriteFile(logs.Paths[1], []byte(c.stderr), 0o666)
		if o := Failure(c.exit, logs, resources.One/4); !strings.HasPrefix(string(o.Reason)+": "+o.Detail, c.want) {
			t.Errorf("%s: got %+v", c.name, o)
		}
	}
}
