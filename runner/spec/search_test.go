package spec

import (
	"strings"
	"testing"

	"sweeptui/sched/space"
)

func TestMistakesInScoringAndScheduling(t *testing.T) {
	const (
		judged   = head + "metric.name = 'a'\nmetric.mode = 'max'\nparams = { x.uniform = [0, 1], part = [0, 1] }\n"
		segments = "command = 'train {args} {until} {checkpoint_dir}'\nmetric = { name = 'a', mode = 'max' }\nparams.x.uniform = [0, 1]\n"
	)
	for source, want := range map[string]string{
		judged + "metric.score = 'peak'":                                 `:5: metric.score cannot be "peak"`,
		judged + "metric.window = '10'":                                  ":5: metric.window must be a count without quotes",
		judged + "metric.window = '150%'":                                `up to "100%"`,
		judged + "search.across = ['prat']":                              `did you mean "part"?`,
		judged + "search.across = ['x']":                                 "whose values cannot be listed",
		judged + "trials = 1\nsearch.across = ['part']":                  ":6: each configuration needs 2 runs",
		judged + "search.aggregate = 'worst'":                            "does nothing without search.across",
		judged + "search.baseline = [{ x = 0.5 }, { x = 2 }]":            "the baseline's x = 2 is not among",
		judged + "search.baseline = [1]":                                 "must be a table",
		judged + "search.learn_from = 'first'":                           ":5: search.learn_from must be a list",
		judged + "search = { learn_from = ['a'], algorithm = 'random' }": "learns nothing",
		judged + "scheduler.population = 4":                              `no meaning with type = "asha"`,
		judged + "scheduler = { type = 'none', grace_period = 2 }":       `no meaning with type = "none"`,
		judged + "scheduler = { type = 'pbt', max_t = 40 }":              ":1: PBT needs {until} and {checkpoint_dir}",
		segments: ":1: {until} needs the step",
		segments + "scheduler = { type = 'pbt', max_t = 40, mutate = ['y'] }": `scheduler.mutate names "y"`,
		segments + "scheduler = { type = 'pbt', max_t = 5 }":                  "PBT never replaces a member",
	} {
		s, err := Parse("sweep.toml", []byte(source), ".")
		if err == nil {
			err = s.Warnings
		}
		if !strings.Contains(err.Error(), want) {
			t.Errorf("%s\ngave %v, want %q", source, err, want)
		}
	}
}

func TestARewrittenFileMeansTheSame(t *testing.T) {
	const values = "command = '''\necho \"{args}\" \\\n  it\\'s'''\nenv.lower = 1\nenv.Lower = 2\n"
	files := append(documentedFiles(), values+`[params]
z = [[1], { a = { null = true } }]
g.b = inf
"q.r" = 2024-01-02
g.a = [[]]
k = { expr = "1 + 1" }`)
	for _, source := range files {
		before := mustParse(t, source)
		file := before.Rewrite()
		if changes := Changes([]byte(source), file.Bytes()); len(changes) > 0 {
			t.Errorf("%v in\n%s", changes, file.Bytes())
		}
		if len(before.Search.Scoring.Across) > 0 || before.InSegments() {
			continue
		}
		point := before.Search.Space.At(func(int) float64 { return 1 })
		if err := file.Fix([]space.Point{point}); err != nil {
			t.Fatal(err)
		}
		file.Remove("search.baseline", "search.constraints", "scheduler", "trials")
		if got := mustParse(t, string(file.Bytes())).Search.Space; got.Size() != 1 || got.GridPoint(0).Key() != point.Key() {
			t.Errorf("%v is not the one point of\n%s", space.Table(point), file.Bytes())
		}
	}
}
