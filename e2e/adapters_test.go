package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

var adapterCommands = map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "field": field}

// libraries returns the Python environment that .ci/adapters has installed.
func libraries(tb testing.TB) string {
	dir := os.Getenv("SWEEPTUI_TEST_PYTHON")
	if dir == "" {
		tb.Skip("SWEEPTUI_TEST_PYTHON names no Python environment; .ci/adapters runs these tests")
	}
	return dir
}

var offline = map[string]string{"RAY_USAGE_STATS_ENABLED": "0", "MLFLOW_DISABLE_TELEMETRY": "true", "WANDB_ERROR_REPORTING": "false"}

// TestAdapters sweeps scripts for the real libraries. The condition [has:NAME]
// holds if the environment has that package.
func TestAdapters(t *testing.T) {
	dir := libraries(t)
	testscript.Run(t, testscript.Params{
		Dir: "testdata/adapters",
		Setup: func(env *testscript.Env) error {
			env.Setenv("PATH", dir+"/bin:"+env.Getenv("PATH"))
			env.Setenv("HOME", t.TempDir())
			// The paths of Ray's sockets must be short.
			short, err := os.MkdirTemp("/tmp", "")
			env.Defer(func() { os.RemoveAll(short) })
			env.Setenv("TMPDIR", short)
			for name, value := range offline {
				env.Setenv(name, value)
			}
			return err
		},
		Condition: func(condition string) (bool, error) {
			found, err := filepath.Glob(dir + "/lib/python3*/site-packages/" + strings.TrimPrefix(condition, "has:"))
			return len(found) > 0, err
		},
		Cmds: adapterCommands,
	})
}
