package diagnose

import (
	"context"
	"errors"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"sweeptui/text"
)

// addStacks asks py-spy where the tree's Python processes are.
func (t tree) addStacks(ctx context.Context) {
	const mostDumped = 32
	dumped := 0
	for i, m := range t {
		if dumped == mostDumped || ctx.Err() != nil {
			return
		}
		if !strings.HasPrefix(filepath.Base(m.Program()), "python") {
			continue
		}
		stack, worthMore := dumpStack(ctx, m.PID)
		t[i].stack = stack
		if !worthMore {
			return
		}
		dumped++
	}
}

// dumpStack returns a process's stacks, or why there are none. It reports false
// if that reason holds for the other processes too.
func dumpStack(ctx context.Context, pid int) (string, bool) {
	// Without --nonblocking, a py-spy that is cut short could leave the process paused.
	cmd := exec.CommandContext(ctx, "py-spy", "dump", "--nonblocking", "--pid", strconv.Itoa(pid))
	cmd.WaitDelay = time.Second / 10
	out, err := cmd.CombinedOutput()
	said := strings.TrimSpace(string(out))
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return `With py-spy on PATH ("pip install py-spy"), its stack would be here.`, false
	case err != nil && strings.Contains(strings.ToLower(said), "permission denied"):
		return `py-spy may not read it. On Linux, "sudo sysctl kernel.yama.ptrace_scope=0" allows that.`, false
	case err != nil:
		return "py-spy failed (" + err.Error() + "): " + text.Shorten(said, 200), true
	}
	// What comes before the first thread repeats the command.
	if _, threads, found := strings.Cut(said, "\nThread "); found {
		return "Thread " + threads, true
	}
	return said, true
}

// innermostFrame returns where the main thread is, as words to follow its wait.
func innermostFrame(stack string) string {
	_, main, found := strings.Cut(stack, "\"MainThread\"\n")
	if !found {
		// Python names its threads only once a script imports threading.
		_, main, _ = strings.Cut(stack, "\n")
	}
	frame, _, _ := strings.Cut(main, "\n")
	if !strings.HasPrefix(stack, "Thread ") || !strings.HasPrefix(frame, " ") {
		return ""
	}
	return ", in " + text.Shorten(strings.TrimSpace(frame), 80)
}
