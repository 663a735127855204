package e2e

import (
	"os"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestAdapters sweeps scripts for the real libraries, which .ci/adapters installs.
func TestAdapters(t *testing.T) {
	libraries := os.Getenv("SWEEPTUI_TEST_PYTHON")
	if libraries == "" {
		t.Skip("SWEEPTUI_TEST_PYTHON names no Python environment; .ci/adapters runs these tests")
	}
	testscript.Run(t, testscript.Params{
		Dir: "testdata/adapters",
		Setup: func(env *testscript.Env) error {
			env.Setenv("PATH", libraries+"/bin:"+env.Getenv("PATH"))
			env.Setenv("HOME", env.WorkDir)
			env.Setenv("RAY_USAGE_STATS_ENABLED", "0")
			env.Setenv("MLFLOW_DISABLE_TELEMETRY", "true")
			env.Setenv("WANDB_ERROR_REPORTING", "false")
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "field": field},
	})
}
