package diagnose

import (
	"os"
	"strings"
	"testing"

	"sweeptui/resources"
	"sweeptui/resources/proc"
	"sweeptui/runner/backend/keeper"
)

func TestFailuresExplainThemselves(t *testing.T) {
	const traceback = "Traceback (most recent call last):\n  File \"a.py\", line 1\n"
	const hydra = "\nSet the environment variable HYDRA_FULL_ERROR=1 for a complete stack trace.\n"
	one := keeper.Exit{Status: proc.Status{Code: 1}}
	for _, c := range []struct {
		name         string
		exit         keeper.Exit
		stderr, want string
	}{
		{"the last of chained exceptions", one, traceback + "KeyError: 'a'\n\nDuring handling:\n\n" + traceback + "my.Trouble: b\ncleaning up\n", "exit: exit code 1: my.Trouble: b"},
		{"CUDA's memory, with the share", one, traceback + "torch.OutOfMemoryError: CUDA out of memory.\n", "out_of_memory: CUDA out of memory with a share of 0.25 GPU"},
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
