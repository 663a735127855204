package command

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"sweeptui/sched/space"
)

func mustFill(t interface{ Fatalf(string, ...any) }, source string, v Values) Line {
	c, err := ParseScript(source, append(Builtins(), "x"))
	if err != nil {
		t.Fatalf("%s: %v", source, err)
	}
	line, err := c.Fill(v)
	if err != nil {
		t.Fatalf("%s: %v", source, err)
	}
	return line
}

func TestAPipelineFailsWhenACommandInItCrashes(t *testing.T) {
	if !inBash() {
		t.Skip("only bash tells the status of each command")
	}
	const functions = `crash() { echo a; return 3; }; complain() { trap '' PIPE; while echo a; do :; done 2>/dev/null; return 1; }` + "\n"
	for _, c := range []struct {
		script, out string
		status      int
	}{
		{"crash | cat", "a\n", 3},
		{"crash 2>&1|cat|cat # é", "a\n", 3},
		{"echo é; crash |& cat >/dev/null && echo no", "é\n", 3},
		{"crash | cat || echo mended", "a\nmended\n", 0},
		{"set -e; crash | cat; echo no", "a\n", 3},
		{"crash | head -n 5", "a\n", 3},
		{"crash |\n  cat", "a\n", 3},
		{"crash \\\n  | cat", "a\n", 3},
		{"for i in 1; do (crash | cat) | cat; done", "a\n", 3},
		{"if true; then crash | cat; fi", "a\n", 3},
		{"crash | cat & wait $!", "a\n", 3},
		{"{ cat; exit 4; } <<END | cat\nb\nEND", "b\n", 4},
		{"echo a | cat - /dev/fd/3 3<<END\nb\nEND\necho c", "a\nb\nc\n", 0},
		{"echo a | (cat; exit 5)", "a\n", 5},
		{"yes | head -n 1", "y\n", 0},
		{"set -e; yes | cat | head -n 1; echo on", "y\non\n", 0},
		{"complain | head -n 1", "a\n", 0},
		{"echo a | grep b | cat", "", 0},
		{"v=$(crash | cat) && echo $v", "a\n", 0},
		{"if crash | cat; then echo yes; fi", "a\nyes\n", 0},
		{"! crash | cat", "a\n", 1},
		{"crash | cat; echo ${PIPESTATUS[0]}", "a\n3\n", 0},
		{"set +o pipefail; crash | cat", "a\n", 0},
	} {
		line := mustFill(t, functions+c.script, Values{})
		shell := exec.Command(line.Argv[0], line.Argv[1:]...)
		out, _ := shell.CombinedOutput()
		if status := shell.ProcessState.ExitCode(); status != c.status || string(out) != c.out || line.Shell != functions+c.script {
			t.Errorf("%s\ngave %d and %q, want %d and %q", c.script, status, out, c.status, c.out)
		}
	}
}

func TestOnlyAPlainCommandDoesWithoutAShell(t *testing.T) {
	bin := t.TempDir()
	for name, content := range map[string]string{"train": "#!/bin/sh\n", "headless": "echo\n", "shadowed": "#!/bin/sh\n"} {
		if err := os.WriteFile(filepath.Join(bin, name), []byte(content), 0o777); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("PATH", bin+":"+os.Getenv("PATH"))
	t.Setenv("BASH_ENV", "")
	t.Setenv("BASH_FUNC_shadowed%%", "() { :; }")
	for source, direct := range map[string]bool{
		"train --x={x} 'a b' \"c\" \\\n {args} # note": true,
		"train $HOME": false, "train *": false, "train ~": false, "train {a,b}": false, "train > log": false, "A=1 train": false,
		"train; train": false, "train &": false, "./train": false, "headless": false, "shadowed": false, "missing": false, "kill -l": false,
	} {
		if line := mustFill(t, source, valuesOf("a b")); (line.Argv[0] != shellPath()) != direct {
			t.Errorf("%s runs as %q", source, line.Argv)
		}
	}
}

func TestWithoutAShellTheArgumentsAreTheShells(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"{x}", "'{x}'", `"{x}"`, "{args}", " ", "\\\n", "a", "=", "''", `""`, `\ `, "#", "~", "é", "'$'", `"$"`, `"\""`, "!", "]", "%", "'\r\n'"})
	rapid.Check(t, func(t *rapid.T) {
		source := "env printf '<%s>' " + strings.Join(rapid.SliceOfN(pieces, 0, 6).Draw(t, "pieces"), "")
		if _, err := parseShell(source); err != nil {
			t.Skip()
		}
		line := mustFill(t, source, valuesOf(rapid.SampledFrom([]string{"", "a b", "*", "it's", "$x", "a\nb"}).Draw(t, "x")))
		if line.Argv[0] != "env" {
			return
		}
		want, _ := exec.Command(shellPath(), "-c", line.Shell).Output()
		if got := "<" + strings.Join(line.Argv[3:], "><") + ">"; got != string(want) {
			t.Fatalf("%q gives %q, and in a shell %q", line.Shell, got, want)
		}
	})
}

func TestACommandTooLongOrDeepIsRefused(t *testing.T) {
	for _, opener := range []string{"$(", "(", "{ ", "${a:-", "a["} {
		for _, count := range []int{20_000, 400_000} {
			if _, err := ParseScript("true; "+strings.Repeat(opener, count), nil); err == nil || len(err.Error()) > 200 {
				t.Errorf("%d times %s: got %.200v", count, opener, err)
			}
		}
	}
}

// The spellings were checked against the override parser of Hydra 1.3.
func TestValuesAreSpelledForHydra(t *testing.T) {
	text := space.Text
	for want, v := range map[string]space.Value{
		`data/a-1.csv`: text("data/a-1.csv"), `two words`: text("two words"), `1.2.3`: text("1.2.3"), `0.5`: space.Float(0.5), `null`: {},
		`"a&b"`: text("a&b"), `"a,b"`: text("a,b"), `"x=1"`: text("x=1"), `"(1)"`: text("(1)"), `"é"`: text("é"), `""`: text(""), `" a"`: text(" a"),
		`1e-3`: text("1e-3"), `"[a] b"`: text("[a] b"), `[1, 2]`: text("[1, 2]"), `"a\b\\\"c\\"`: text(`a\b\"c\`),
		`[1,"a"]`: space.List(space.Int(1), text("a")),
		`{name:"sgd",a\ b:{c:[]}}`: space.Table(space.Point{{Name: "name", Value: text("sgd")},
			{Name: "a b", Value: space.Table(space.Point{{Name: "c", Value: space.List()}})}}),
	} {
		c, _ := ParseArgs([]string{"{args:hydra}", "{arg:x}"}, append(Builtins(), "x"))
		line, _ := c.Fill(Values{Style: Style{Args: "hydra_force"}, Point: space.Point{{Name: "x", Value: v}}})
		if !slices.Equal(line.Argv, []string{"x=" + want, "++x=" + want}) {
			t.Errorf("%s is passed as %q, want %s", v.JSON(), line.Argv, want)
		}
	}
}
