package cli

import (
	"os"
	"regexp"
	"testing"

	"github.com/spf13/pflag"

	"sweeptui/runner/store/event"
)

func TestTheReferenceHasEveryCommandFlagStatusAndField(t *testing.T) {
	page, err := os.ReadFile("../../docs/commands.md")
	if err != nil {
		t.Fatal(err)
	}
	want := func(word string) {
		if !regexp.MustCompile("`" + word + "[` ]").Match(page) {
			t.Errorf("docs/commands.md lacks %s", word)
		}
	}
	root := rootCommand()
	for _, cmd := range append(root.Commands(), root) {
		if !cmd.Hidden {
			want(cmd.CommandPath())
			cmd.Flags().VisitAll(func(flag *pflag.Flag) { want("--" + flag.Name) })
		}
	}
	for _, status := range event.Statuses {
		want(string(status))
	}
	for _, path := range []string{"series.go", "../../runner/preflight/json.go", "../../runner/results/json.go", "../../runner/results/compare/data.go"} {
		source, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, field := range regexp.MustCompile(`json:"(\w+)`).FindAllSubmatch(source, -1) {
			want(string(field[1]))
		}
	}
}
