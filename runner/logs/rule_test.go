package logs

import (
	"fmt"
	"strings"
	"testing"
)

// through passes values through one rule alone. It returns those that come out,
// each as step:value, and the rule's notices.
func through(r rule, values ...printed) (passed, said string) {
	var out []string
	var n notices
	chain([]rule{r}, link{&lossByEpoch, &n, func(v printed) { out = append(out, fmt.Sprint(v.step, ":", v.value)) }})
	for _, v := range values {
		r.take(v)
	}
	r.close()
	return strings.Join(out, " "), strings.Join(n.fresh, "; ")
}

func TestEachRuleByItself(t *testing.T) {
	train, test := &kind{identity: identity{name: "loss"}}, &kind{identity: identity{name: "loss", label: "test"}, split: "test"}
	at := func(k *kind, step, value float64) printed {
		return printed{kind: k, value: value, stamp: stamp{step: step, hasStep: true, ownStep: true}}
	}
	on := func(line string, value float64) printed { return printed{kind: train, value: value, line: line} }
	in := &stream{}
	for name, c := range map[string]struct {
		rule         rule
		values       []printed
		want, notice string
	}{
		"a summary replaces a bar":              {&summaries{settled: []printed{at(train, 1, 9)}}, []printed{at(train, 1, 5)}, "1:5", ""},
		"a bar counts if none comes":            {&summaries{settled: []printed{at(train, 1, 9)}}, nil, "1:9", ""},
		"a value before the first step is at 0": {&steps{}, []printed{{value: 9, stream: in}, {value: 5, stream: in, stamp: at(train, 1, 5).stamp}}, "0:9 1:5", ""},
		"a logged line counts once":             {&duplicates{}, []printed{on("10:11:12 loss=5", 5), on("10:11:12 loss=5", 5), on("10:11:13 loss=5", 5)}, "0:5 0:5", ""},
		"equal lines without a time both count": {&duplicates{}, []printed{on("loss=5", 5), on("loss=5", 5)}, "0:5 0:5", ""},
		"a closing test is no rival":            {&rivals{crowded: new(false)}, []printed{at(train, 1, 5), at(train, 2, 4), at(test, 2, 7)}, "1:5 2:4", "after training"},
		"a value that is printed again":         {&repeats{}, []printed{at(train, 1, 5), at(train, 1, 5), at(train, 2, 5)}, "1:5 2:5", ""},
		"a value at no new step":                {&repeats{}, []printed{at(train, 1, 5), at(train, 2, 4), at(train, 2, 7)}, "1:5 2:4", "no new step"},
		"a count that starts again":             {&irregular{}, []printed{{kind: train, stamp: stamp{epoch: 2, hasEpoch: true}}, {kind: train, stamp: stamp{epoch: 1, hasEpoch: true}}}, "0:0 0:0", "folds"},
	} {
		if got, said := through(c.rule, c.values...); got != c.want || !strings.Contains(said, c.notice) || c.notice == "" && said != "" {
			t.Errorf("%s: got %q with notices %q, want %q", name, got, said, c.want)
		}
	}
}
