package e2e

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"sweeptui/resources/proc"
)

// bench is a working directory with a sweep.toml, whose sweep goes to out.
type bench struct {
	testing.TB
	dir string
	env []string
	// deadline ends a command that hangs, so that its test fails and cleans up.
	deadline context.Context
}

func newBench(t testing.TB, sweepFile string) *bench {
	b := &bench{TB: t, dir: t.TempDir(), deadline: context.Background()}
	if t, ok := t.(*testing.T); ok {
		t.Parallel()
		deadline, cancel := context.WithTimeout(b.deadline, 2*patience)
		b.deadline = deadline
		t.Cleanup(cancel)
	}
	b.env = []string{"SWEEPTUI_TEST=" + b.dir, "SWEEPTUI_LEDGER=" + t.TempDir()}
	b.write("sweep.toml", sweepFile)
	// Only what this test started has its mark, or has written down its pid.
	t.Cleanup(func() { proc.Survivors(b.noted(), b.env[0]).End(0) })
	return b
}

func needs(t testing.TB, programs ...string) {
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil {
			t.Skip(err)
		}
	}
}

func needsLinux(t testing.TB) {
	if runtime.GOOS != "linux" {
		t.Skip("containment is complete only on Linux")
	}
}

func (b *bench) path(name string) string { return filepath.Join(b.dir, name) }

func (b *bench) write(name, content string) {
	if err := os.WriteFile(b.path(name), []byte(content), 0o777); err != nil {
		b.Fatal(err)
	}
}

// read returns nothing for a file that is not there yet.
func (b *bench) read(name string) string {
	content, _ := os.ReadFile(b.path(name))
	return string(content)
}

func (b *bench) command(program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(b.deadline, program, args...)
	cmd.Dir, cmd.Env = b.dir, append(os.Environ(), b.env...)
	return cmd
}

// run runs sweeptui to its end, and returns all that it printed.
func (b *bench) run(wantCode int, args ...string) string {
	b.Helper()
	out, err := b.command("sweeptui", args...).CombinedOutput()
	if exitCodeOf(err) != wantCode {
		b.Fatalf("sweeptui %v: %v, want exit code %d\n%s", args, err, wantCode, out)
	}
	return string(out)
}

// start runs a program in the background, with its output in the file "output".
func (b *bench) start(program string, args ...string) *exec.Cmd {
	output, err := os.Create(b.path("output"))
	cmd := b.command(program, args...)
	cmd.Stdout, cmd.Stderr = output, output
	err = cmp.Or(err, cmd.Start())
	if err != nil {
		b.Fatal(err)
	}
	output.Close()
	return cmd
}

func (b *bench) startSweep(flags ...string) *exec.Cmd {
	return b.start("sweeptui", append(flags, "--out", "out", "sweep.toml")...)
}

func (b *bench) awaitExit(cmd *exec.Cmd, wantCode int) {
	b.Helper()
	if err := cmd.Wait(); exitCodeOf(err) != wantCode {
		b.Fatalf("%v, want exit code %d\n%s", err, wantCode, b.read("output"))
	}
}

func exitCodeOf(err error) int {
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return proc.StatusOf(exit.Sys().(syscall.WaitStatus)).Code
	} else if err != nil {
		return -1
	}
	return 0
}

// patience is how long a test waits for a condition.
const patience = time.Minute

func eventually(holds func() bool) bool {
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
	}
	return true
}

func (b *bench) await(what string, holds func() bool) {
	b.Helper()
	if !eventually(holds) {
		b.Fatalf("waited in vain for %s\n%s\n%s", what, b.read("output"), b.read("out/events.jsonl"))
	}
}

// awaitText waits until a file holds a text so many times.
func (b *bench) awaitText(name, text string, times int) {
	b.Helper()
	b.await(text+" in "+name, func() bool { return strings.Count(b.read(name), text) >= times })
}

func (b *bench) awaitEvents(kind string, times int) {
	b.Helper()
	b.awaitText("out/events.jsonl", `{"event":"`+kind+`"`, times)
}

func (b *bench) contains(got string, wants ...string) {
	b.Helper()
	for _, want := range wants {
		if !strings.Contains(got, want) {
			b.Errorf("no %q in:\n%s", want, got)
		}
	}
}

// trial is read as a user's script would, without the program's own types.
type trial struct {
	ID, Attempts           int
	Status, Reason, Detail string
	Value                  float64
	History                [][2]float64
	Params                 json.RawMessage
	Receipt                struct {
		Processes int
		Seconds   float64
		SIGKILL   []string
	}
}

func (b *bench) trials() []trial {
	b.Helper()
	var results struct{ Trials []trial }
	if err := json.Unmarshal([]byte(b.run(0, "results", "--json", "out")), &results); err != nil {
		b.Fatal(err)
	}
	return results.Trials
}

func (b *bench) wantStatuses(want string) {
	b.Helper()
	var got []string
	for _, t := range b.trials() {
		got = append(got, strings.TrimSuffix(t.Status+":"+t.Reason, ":"))
	}
	if strings.Join(got, " ") != want {
		b.Errorf("statuses are %v, want %s\n%s", got, want, b.read("out/events.jsonl"))
	}
}

// noteSelf is the shell's way into the file that noted reads. With its start
// time, a pid cannot be mistaken for a later process.
const noteSelf = `cut -d' ' -f1,22 /proc/$$/stat >> pids`

func (b *bench) noted() (ids []proc.ID) {
	for line := range strings.Lines(b.read("pids")) {
		pid, start, _ := strings.Cut(strings.TrimSpace(line), " ")
		var id proc.ID
		id.PID, _ = strconv.Atoi(pid)
		id.Start, _ = strconv.ParseUint(start, 10, 64)
		ids = append(ids, id)
	}
	return ids
}

// alive returns all that this test has started and that still runs.
func (b *bench) alive() (names []string) {
	for _, p := range proc.Survivors(b.noted(), b.env[0]).List() {
		if !p.Dead() {
			names = append(names, p.String())
		}
	}
	return names
}

func (b *bench) wantNoProcess() {
	b.Helper()
	if left := b.alive(); len(left) > 0 {
		b.Errorf("left running: %v", left)
	}
}

func (b *bench) awaitNoProcess() {
	b.Helper()
	if !eventually(func() bool { return len(b.alive()) == 0 }) {
		b.wantNoProcess()
	}
}

// recorded returns the process that the journal last names in a field, such as
// "runner" or "keeper".
func (b *bench) recorded(field string) (id proc.ID) {
	for line := range strings.Lines(b.read("out/events.jsonl")) {
		_ = json.Unmarshal([]byte(pick([]byte(line), []string{field})), &id) // most lines lack it
	}
	return id
}

func (b *bench) signal(id proc.ID, signal syscall.Signal) {
	b.Helper()
	if !id.Alive() {
		b.Fatalf("process %d is gone already", id.PID)
	}
	if err := id.Signal(signal); err != nil {
		b.Fatal(err)
	}
}
