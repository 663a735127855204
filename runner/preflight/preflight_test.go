package preflight

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"sweeptui/resources"
	"sweeptui/runner/backend"
	"sweeptui/runner/spec"
)

var workstation = backend.Site{Where: "this host", Nodes: []resources.Size{{CPU: 12 * resources.One, GPU: 2 * resources.One, Memory: 64 * resources.GiB}}}

func check(t testing.TB, source string) (*Report, error) {
	sweep, err := spec.Parse("sweep.toml", []byte("command = 'train {args}'\n"+source), ".")
	if err != nil {
		t.Fatal(err)
	}
	return Check(sweep, workstation)
}

const conditional = `
params = { big = [false, true], workers = { int = [1, 64], when = "big" }, n = { expr = "(workers ?? 0) + 1" } }
resources.cpu = "n"`

func TestVerdictsAndFixes(t *testing.T) {
	for _, c := range []struct{ name, source, want string }{
		{"a literal is fixed under its path", "resources.bundles = { driver.cpu = 5, worker.count = 8 }", "with driver.cpu = 4, or with worker.count = 7."},
		{"a fix may lie outside the space", "params.n = [20]\nresources.cpu = 'n'", "It fits with n = 12."},
		{"tenths add up exactly", "resources.bundles.a = { count = 120, cpu = 0.1 }", "fits: 12 of 12 CPUs"},
		{"shares are packed by device", "resources.gpu = 0.6", "2 trials at a time"},
		{"memory is fixed in its unit", "resources.memory = '100GiB'", `resources.memory = "64GiB"`},
		{"strict spreading needs nodes", "resources = { strategy = 'STRICT_SPREAD', bundles.a.count = 2 }", `strategy = "PACK"`},
		{"a choice is fixed by another", "params.size = ['small', 'big']\nresources.cpu = 'size == \"big\" ? 16 : 1'", `size = "small"`},
		{"two lacks may have no single fix", "resources = { cpu = 13, gpu = 3 }", "No single change makes it fit"},
		{"constraints remove a shape", "params.n = [4, 13]\nresources.cpu = 'n'\nsearch.constraints = ['n < 13']", "\nn=4 fits: 4 of 12 CPUs, 3 trials at a time.\n\n"},
		{"the end of a range is looked at", "params.c.uniform = [1, 12.01]\nresources.cpu = 'c'", "c=12.01 would stay pending"},
		{"a sample does not prove that nothing does", "params.x.uniform = [0, 1]\nsearch.constraints = ['x == 0.5']", "none of the 20000 combinations that were tried"},
		{"a fix goes through derived parameters", conditional, "It fits with big = false, or with workers = 11."},
		{"an inactive parameter makes one shape", conditional, "12 of 65 shapes fit"},
		{"constraints that nothing meets", "params.n = [1, 2]\nsearch.constraints = ['n > 2']", "sweep.toml:3: no combination"},
	} {
		report, err := check(t, c.source)
		if got := fmt.Sprintf("\n%v\n%v", report, err); !strings.Contains(got, c.want) {
			t.Errorf("%s: no %q in%s", c.name, c.want, got)
		}
	}
}

const manyShapes = `
params = { workers.int = [1, 200], shards.int = [1, 100], lr.uniform = [0, 1] }
resources.bundles = { driver.cpu = "1 + shards", worker.count = "workers" }`

func TestManyShapesStayAScreenful(t *testing.T) {
	report, _ := check(t, manyShapes)
	if text := report.String(); len(report.Fit) != 55 || len(report.Unfit) != 19_945 || strings.Count(text, "\n") > 12 {
		t.Errorf("%d fit and %d do not:\n%s", len(report.Fit), len(report.Unfit), text)
	}
}

func BenchmarkCheckOf20000Shapes(b *testing.B) {
	for b.Loop() {
		report, _ := check(b, manyShapes)
		_ = report.String()
	}
}

// wideSpace has the given number of parameters, which all decide resources.
func wideSpace(n int) string {
	source := "trials = 9\n[params]\n"
	for i := range n {
		source += fmt.Sprintf("p%d = [1, 2]\n", i)
	}
	source += "[resources.bundles]\n"
	for i := range n {
		source += fmt.Sprintf("b%d.cpu = 'p%[1]d / 4'\n", i)
	}
	return source
}

func TestASampleHoldsBothExtremes(t *testing.T) {
	report, err := check(t, wideSpace(24)+"last.cpu = 0.01")
	if err != nil || !report.Sampled || len(report.Unfit) != 1 {
		t.Errorf("only the highest corner is unfit, but got %v\n%v", err, report)
	}
}

func TestASlowScanStopsAndSaysSo(t *testing.T) {
	defer func(d time.Duration) { scanTime = d }(scanTime)
	scanTime = 0
	if report, err := check(t, manyShapes); err != nil || !report.Sampled || len(report.Shapes) != 1 {
		t.Errorf("got %v\n%v", err, report)
	}
}

func TestTuningASeedOrATaskIsWarnedOf(t *testing.T) {
	for params, want := range map[string]string{
		"seed = [1, 2]":                                 "", // a grid takes the mean over them
		"trainer.randomSeed.int = [0, 9]":               "{seed}",
		"fold = [0, 1]":                                 `across = ["fold"]`,
		"env-id = ['a', 'b']":                           `across = ["env-id"]`,
		"dataset.name = ['a', 'b']":                     `across = ["dataset.name"]`,
		"fold = [0, 1] }\nsearch = { across = ['fold']": "",
		"seed = 1":                                      "",
		"n_fold = [3, 5], steps_per_env = [8, 16], num_envs = [1, 2], normalize_env = [true, false], unfold = [1, 2]": "",
	} {
		report, err := check(t, "resources.gpu = 1\nmetric = { name = 'loss', mode = 'min' }\nparams = { "+params+" }")
		if got := strings.Join(report.Advice(), "\n"); err != nil || !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("%s: got %q (%v), want %q", params, got, err, want)
		}
	}
}
