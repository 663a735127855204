package spec

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"sweeptui/runner/spec/command"
	"sweeptui/sched/search"
)

const head = "command = 'train {args}'\n"

// mistakes follow head, so that their first line is the file's second.
var mistakes = []struct{ name, source, want string }{
	{"a mistyped key", "[metric]\nname='a'\n[scheduler]\ngrace_perod = 2", `:5: unknown key "grace_perod"; did you mean "grace_period"?`},
	{"a key below its section", "[limits]\ntrials = 3", ":3: unknown key \"trials\"; it belongs at the top"},
	{"a key in two cases", "trials = 1\nTrials = 2", ":3: trials and Trials are the same key"},
	{"a key twice", "trials = 1\ntrials = 2", ":3: "},
	{"curly quotes", "name = “a”", "replace the curly quotes"},
	{"a number in quotes", "trials = '8'", `without quotes, not "8"`},
	{"a duration without a unit", "[limits]\ntimeout = 60", `:3: limits.timeout must be a time with a unit`},
	{"memory without a unit", "[resources]\nmemory = 8", ":3: resources.memory is 8 bytes; give it a unit"},
	{"a GPU and a half", "[resources]\ngpu = 1.5", "a share lives on one device"},
	{"resources given twice over", "[resources]\ncpu = 2\nbundles.a.cpu = 1", "takes only one of"},
	{"a range upside down", "[params]\nx = { uniform = [2, 1] }", ":3: params.x.uniform goes from 2 down to 1"},
	{"another tool's range", "[params]\nx = { randint = [1, 9] }", `did you mean "int"?`},
	{"no choices", "[params]\nx = []", "has no choices"},
	{"a grid over floats", "params.x = { uniform = [0, 1] }\nsearch.algorithm = 'grid'", ":2: a grid cannot list the values of x"},
	{"an unknown name in an expression", "params.workers = 2\nresources.cpu = 'wrokers + 1'", `did you mean "workers"?`},
	{"a baseline out of range", "params.x = [1, 2]\nsearch.baseline.x = 3", ":3: the baseline's x = 3 is not among"},
	{"a scheduler without a metric", "[scheduler]\nmax_t = 8", ":2: scheduler has nothing to judge trials by"},
	{"a pattern without a group", "[metric]\nname = 'a'\npattern = 'a is'", ":4: metric.pattern has no group"},
	{"a folder that is not there", "dir = 'nowhere'", ":2: dir is nowhere, which is not a folder"},
	{"a script that does not parse", "setup = 'echo \"a'", ":2: setup: the shell could not read it"},
	{"too many trials", "trials = 1_000_001", "from 1 to 1000000"},
	{"too large a grid", "[params]\na.int = [1, 2000]\nb.int = [1, 2000]\n[search]\nalgorithm = 'grid'", "the limit is 1000000"},
	{"too deep a nesting", "params.x = " + strings.Repeat("[", 100_000), ":2: this nests more than 32 levels"},
	{"too long an expression", "resources.cpu = '" + strings.Repeat("1+", 1000) + "1'", "1000"},
	{"a costly expression", "resources.cpu = 'len(1..1000000000)'", ":2: resources.cpu"},
}

func TestMistakesGiveLineCauseAndRemedy(t *testing.T) {
	for _, c := range mistakes {
		if _, err := Parse("sweep.toml", []byte(head+c.source), "."); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", c.name, err, c.want)
		}
	}
}

func TestWarnings(t *testing.T) {
	const judged = head + "metric = { name = 'a', mode = 'max', step = 'n' }\nparams.x = [1, 2]\n"
	for source, want := range map[string]string{
		"command = 'true'\nparams.x = 1":                                        `:2: nothing uses the parameter "x"`,
		head + "metric.name = 'val_loss'":                                       `taking mode = "min"`,
		judged + "scheduler = { grace_period = 8, max_t = 8 }":                  "ASHA can never prune",
		judged + "scheduler.grace_period = 8\nstop.n = 5":                       "ASHA can never prune",
		head + "resources.rllib = { algorithm = 'PPO', config.num_worker = 8 }": `did you mean "num_workers"?`,
		head + "resources.rllib = { algorithm = 'HOMEMADE', version = '99.0' }": "HOMEMADE",
	} {
		if s, err := Parse("sweep.toml", []byte(source), "."); err != nil || !strings.Contains(s.Warnings.Error(), want) {
			t.Errorf("%s\ngave %v and %v, want %q", source, s, err, want)
		}
	}
}

func TestTheDefaultSearchFollowsTheFile(t *testing.T) {
	const metric = "metric = { name = 'a', mode = 'max' }\n"
	for source, want := range map[string]search.Algorithm{
		metric + "params.x = [1, 2]":             search.Grid,
		metric + "params.x = [1, 2]\ntrials = 2": search.Default,
		metric + "params.x.uniform = [1, 2]":     search.Default,
		"params.x.uniform = [1, 2]":              search.Random,
	} {
		if s, err := Parse("sweep.toml", []byte(head+source), "."); err != nil || s.Search.Algorithm != want {
			t.Errorf("%s\ngave %v and %v, want %s", source, s, err, want)
		}
	}
}

func TestAFileAsPeopleSaveItMeansTheSame(t *testing.T) {
	const clean = "command = '''\ntrain \\\n  {args}'''\n[metric]\nname = 'é'\nmode = 'min'\n[params]\nb = [1, 2]\na = 'x'\n"
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	for name, saved := range map[string]string{
		"BOM":          "\ufeff" + clean,
		"CRLF":         strings.ReplaceAll(clean, "\n", "\r\n"),
		"UTF-16":       utf16,
		"letter case":  strings.NewReplacer("[metric]", "[Metric]", "mode = 'min'", "MODE = 'Min'").Replace(clean),
		"stray spaces": strings.NewReplacer("'é'", "' é '  ", "'min'", "'min '").Replace(clean),
	} {
		path := filepath.Join(t.TempDir(), "sweep.toml")
		_ = os.WriteFile(path, []byte(saved), 0o666)
		source, _ := ReadFile(path)
		s, err := Parse(path, source, ".")
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		line, _ := s.Command.Fill(command.Values{Style: s.Style, Point: s.Search.Space.GridPoint(1)})
		if line.Shell != "train \\\n  --b=2 --a=x" || s.Metric.Name != "é" || s.Rules.Mode != "min" {
			t.Errorf("%s: got %q, judged by %q, %s", name, line.Shell, s.Metric.Name, s.Rules.Mode)
		}
	}
}

func TestAnEndlessFileIsRefused(t *testing.T) {
	if _, err := ReadFile("/dev/zero"); err == nil || !strings.Contains(err.Error(), "larger than the limit of 1 MiB") {
		t.Errorf("got %v", err)
	}
}

func FuzzParse(f *testing.F) {
	for _, c := range mistakes {
		f.Add(head + c.source[:min(len(c.source), 200)])
	}
	for _, source := range documentedFiles() {
		f.Add(source)
	}
	f.Fuzz(func(t *testing.T, source string) {
		s, err := Parse("sweep.toml", []byte(source), ".")
		if _, explained := errors.AsType[Mistakes](err); err != nil && !explained || err == nil && s.Command == nil {
			t.Errorf("got %v and %#v", s, err)
		}
	})
}
