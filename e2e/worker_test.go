package e2e

import (
	"os/exec"
	"runtime"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestWorkers drives the adapters' worker directly, and so needs no library.
func TestWorkers(t *testing.T) {
	if _, err := exec.LookPath("python3"); err != nil || runtime.GOOS != "linux" {
		t.Skip("needs Python on Linux")
	}
	testscript.Run(t, testscript.Params{Dir: "testdata/workers", Cmds: adapterCommands})
}
