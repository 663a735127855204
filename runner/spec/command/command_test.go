package command

import (
	"flag"
	"os"
	"os/exec"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"sweeptui/sched/space"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // the command line may replace it
	os.Exit(m.Run())
}

func valuesOf(x string) Values {
	return Values{Style: Style{Args: DefaultArgStyle}, Point: space.Point{{Name: "x", Value: space.Text(x)}}}
}

// places are the spots in a script where a value may stand. Each prints it
// between < and >.
var places = []string{
	`printf '<%s>' {x}`,
	`printf '<%s>' '{x}'`,
	`printf '<%s>' "{x}"`,
	`printf %s \<{x}\>`,
	`printf %s '<{x}>'`,
	`printf %s "<{x}>"`,
	`printf %s $'<{x}>'`,
	`printf %s "<$UNSET{x}>"`,
	`printf %s "<${UNSET:-{x}}>"`,
	`v={x}; printf '<%s>' "$v"`,
	`printf %s "$(printf '<%s>' "{x}")"`,
	"v=`printf '<%s>' {x}`; printf %s \"$v\"",
	"v=$(cat <<END\n<{x}>\nEND\n); printf %s \"$v\"",
	"printf '<%s>' {x} # and {x}",
	`case {x} in {x}) printf '<%s>' {x} ;; esac`,
}

func checkLiteral(t interface{ Fatalf(string, ...any) }, value string) {
	c, err := ParseScript(strings.Join(places, "\n"), []string{"x"})
	if err != nil {
		t.Fatalf("%v", err)
	}
	line, err := c.Fill(valuesOf(value))
	if err != nil {
		t.Fatalf("%v", err)
	}
	out, err := exec.Command(line.Argv[0], line.Argv[1:]...).CombinedOutput()
	if err != nil || string(out) != strings.Repeat("<"+value+">", len(places)) {
		t.Fatalf("%q arrived as %q (%v) through\n%s", value, out, err, line.Shell)
	}
}

func TestAValueArrivesAsLiteralTextWhereverItStands(t *testing.T) {
	if !strings.HasSuffix(shellPath(), "bash") {
		t.Skip("some of the places are bash's")
	}
	pieces := rapid.OneOf(
		rapid.SampledFrom([]string{"'", `"`, `\`, "$(echo no)", "`echo no`", "$HOME", "${x}", "{x}", ";", "\n", "\nEND\n", " ", "\t", "*", "~", "#", "!", "&", "|", ">", "{a,b}", "-n", "\x1b", "\r", "\uE0000\uE001"}),
		rapid.StringMatching(`[^\x00]{1,3}`))
	rapid.Check(t, func(t *rapid.T) { checkLiteral(t, strings.Join(rapid.SliceOfN(pieces, 0, 6).Draw(t, "pieces"), "")) })
}

func TestScripts(t *testing.T) {
	for _, c := range []struct{ name, source, value, want string }{
		{"the shell's braces are left alone", `echo ${HOME} {a,b} '{"k": 1}' | awk '{print $1}'`, "", `echo ${HOME} {a,b} '{"k": 1}' | awk '{print $1}'`},
		{"double braces are the literal text", `echo {{x}} {{other}}`, "", `echo {x} {other}`},
		{"a plain value needs no quotes", `train --x={x} {args:space} {args:hydra}`, "0.5", `train --x=0.5 --x 0.5 x=0.5`},
		{"a number may be computed with", `echo $(({x} + 1))`, "2", `echo $((2 + 1))`},
		{"text may not", `echo $(({x} + 1))`, "a[$(no)]", "must be a number"},
		{"a value cannot end a here-document", "cat <<'END'\n{x}\nEND", "END", "could end the here-document"},
		{"a digit does not become a descriptor", `echo {x}>out`, "2", `echo '2'>out`},
		{"a mistyped placeholder is named", `train {xx}`, "", `unknown placeholder {xx}`},
	} {
		command, err := ParseScript(c.source, append(Builtins(), "x"))
		var line Line
		if err == nil {
			line, err = command.Fill(valuesOf(c.value))
		}
		if err == nil && line.Shell != c.want || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %q and %v, want %q", c.name, line.Shell, err, c.want)
		}
	}
}

func TestAnArgumentListNeedsNoShellAndIsShownQuoted(t *testing.T) {
	c, _ := ParseArgs([]string{"train", "--x={x}", "{x}"}, []string{"x"})
	line, err := c.Fill(valuesOf("a b;"))
	if err != nil || strings.Join(line.Argv, "|") != "train|--x=a b;|a b;" || line.Shell != `train '--x=a b;' 'a b;'` {
		t.Errorf("got %q and %v", line, err)
	}
}

func FuzzLiteral(f *testing.F) {
	for _, seed := range []string{"{x}", "{{x}}", "${x}", "{--x}", "{x...}", `{"a": {b}}`, "{{{x}}}"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		template, err := Parse(Literal(text), []string{"x"})
		if err != nil || template.Text(valuesOf("value")) != text {
			t.Errorf("%q, written as %q, reads as %q (%v)", text, Literal(text), template.Text(valuesOf("value")), err)
		}
	})
}
