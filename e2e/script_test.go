// Package e2e tests the whole program as its users run it, with real processes and files.
package e2e

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"sweeptui/ui/cli"
	"sweeptui/ui/quiet"
)

var update = flag.Bool("update", false, "rewrite the expected output in testdata/script")

// TestMain puts this binary on PATH as sweeptui, so that the tests drive real
// processes, and the race detector sees into them.
func TestMain(m *testing.M) {
	quiet.Restore()
	os.Setenv("GORACE", "atexit_sleep_ms=0 halt_on_error=1")
	if strings.HasSuffix(os.Args[0], ".test") {
		for _, name := range []string{"PYTHONUNBUFFERED", "CUDA_VISIBLE_DEVICES", "OMP_NUM_THREADS", "NO_COLOR"} {
			os.Unsetenv(name)
		}
		// Under nohup, children would ignore a hangup too. A signal that is caught here has its default effect in them.
		if signal.Ignored(syscall.SIGHUP) {
			signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP)
		}
	}
	testscript.Main(m, map[string]func(){"sweeptui": sweeptui, "sweep-keeper": sweeptui, "hog": hog})
}

func sweeptui() {
	os.Exit(cli.Main(os.Args[1:]))
}

// hog holds the given number of mebibytes until it is ended.
func hog() {
	size, _ := strconv.Atoi(os.Args[1])
	held := []byte(strings.Repeat("x", size<<20))
	fmt.Println("holding", len(held))
	wait, _, _ := os.Pipe()
	_, _ = wait.Read(held)
}

func TestScripts(t *testing.T) {
	t.Parallel()
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script", UpdateScripts: *update,
		Setup: func(env *testscript.Env) error {
			env.Setenv("GORACE", os.Getenv("GORACE"))
			env.Setenv("SWEEPTUI_LEDGER", env.WorkDir+"/.ledger")
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "field": field},
	})
}

// exits CODE ARG... runs sweeptui, and checks its exit code.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	if got := exitCodeOf(ts.Exec("sweeptui", args[1:]...)); strconv.Itoa(got) != args[0] {
		ts.Fatalf("exit code %d, want %s", got, args[0])
	}
}

// field PATH WANT checks a part of the JSON on stdout, such as trials.0.id. A *
// stands for every item of a list.
func field(ts *testscript.TestScript, _ bool, args []string) {
	if got := pick([]byte(ts.ReadFile("stdout")), strings.Split(args[0], ".")); got != args[1] {
		ts.Fatalf("%s is %s, want %s", args[0], got, args[1])
	}
}

func pick(data json.RawMessage, path []string) string {
	if len(path) == 0 {
		return string(data)
	}
	var fields map[string]json.RawMessage
	var items []json.RawMessage
	if json.Unmarshal(data, &fields) == nil {
		return pick(fields[path[0]], path[1:])
	}
	_ = json.Unmarshal(data, &items) // anything else has no items
	var picked []string
	for i, item := range items {
		if path[0] == "*" || path[0] == strconv.Itoa(i) {
			picked = append(picked, pick(item, path[1:]))
		}
	}
	return strings.Join(picked, " ")
}
