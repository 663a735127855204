package e2e

import (
	"os/exec"
	"strings"
	"testing"
)

func TestImportsPointOneWay(t *testing.T) {
	t.Parallel()
	listing, err := exec.Command("go", "list", "-f", `{{range .Imports}}{{$.ImportPath}} {{.}}{{"\n"}}{{end}}`, "sweeptui/resources/...", "sweeptui/sched/...", "sweeptui/runner/...").Output()
	if err != nil || len(listing) == 0 {
		t.Fatal("go list gave nothing: ", err)
	}
	// A key that ends in a space is one package, and another is all below it too.
	forbidden := map[string][]string{
		"sweeptui/":              {"sweeptui/ui", "sweeptui/examples", "github.com/charmbracelet/"},
		"sweeptui/resources":     {"sweeptui/runner", "sweeptui/sched"},
		"sweeptui/sched":         {"sweeptui/runner"},
		"sweeptui/resources ":    {"os", "sync"},
		"sweeptui/sched ":        {"os", "time", "sync"},
		"sweeptui/sched/search":  {"os", "time", "sync"},
		"sweeptui/runner/engine": {"os", "io", "net", "sync", "sweeptui/runner/store/journal", "sweeptui/runner/store/folder"},
		"sweeptui/sched/space":   {"os", "time", "sync"},
	}
	for line := range strings.Lines(string(listing)) {
		importer, imported, _ := strings.Cut(line, " ")
		// The benchmark is a program, like main: it drives the engine, and nothing imports it.
		if importer == "sweeptui/sched/bench" {
			continue
		}
		for layer, prefixes := range forbidden {
			for _, prefix := range prefixes {
				if strings.HasPrefix(line, layer) && strings.HasPrefix(imported, prefix) {
					t.Errorf("an import against the grain: %s", line)
				}
			}
		}
	}
}
