package spec

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"sweeptui/sched/space"
	"sweeptui/text"
)

// domain holds the keys that go with the kind of a parameter's table.
type domain struct{ step, round float64 }

// domainKeys are the keys of a parameter that is written as a table.
func domainKeys(d *domain) []key {
	pair := form{schema: jsonschema.Schema{Type: "array", Items: &jsonschema.Schema{Type: "number"}, MinItems: new(2), MaxItems: new(2)}}
	return []key{
		{name: "uniform", form: pair, doc: "A float between two values."},
		{name: "loguniform", form: pair, doc: "The same, spread evenly over the logarithm."},
		{name: "int", form: pair, doc: "An integer, with both ends included."},
		{name: "logint", form: pair, doc: "The same, spread evenly over the logarithm."},
		{name: "normal", form: pair, doc: "A float with this mean and deviation."},
		{name: "lognormal", form: pair, doc: "A float whose logarithm has this mean and deviation."},
		{name: "betadist", form: pair, doc: "A float from the beta distribution with these shapes."},
		{name: "step", form: above(&d.step, 0), doc: "Allows only the lower bound plus whole steps."},
		{name: "round", form: above(&d.round, 0), doc: "Rounds each draw to a multiple of this."},
		{name: "choice", form: ofType("array"), doc: "Choices that have weights or a condition."},
		{name: "weights", form: ofType("array"), doc: "How likely each choice is."},
		{name: "expr", form: ofType("string"), doc: "Computes the parameter from others."},
		{name: "when", form: ofType("string"), doc: "The parameter is active only where this expression holds."},
	}
}

// rangeKinds are the keys that make a table a range instead of a group.
var rangeKinds = []string{"uniform", "loguniform", "int", "logint", "normal", "lognormal", "betadist"}

// foreignKinds are other tools' words for them. Read as a group, such a table
// would silently become a choice between its two bounds.
var foreignKinds = map[string]string{
	"log": "loguniform", "log_uniform_values": "loguniform", "range": "uniform", "float": "uniform", "quniform": "uniform",
	"randint": "int", "integer": "int", "int_uniform": "int", "lograndint": "logint",
	"values": "choice", "choices": "choice", "grid_search": "choice", "categorical": "choice",
}

// keysOfKind returns those that a table of one kind may have.
func keysOfKind(kind string, d *domain) []key {
	allowed := []string{kind, "when"}
	if kind == "choice" {
		allowed = append(allowed, "weights")
	} else if kind != "expr" {
		allowed = append(allowed, "step", "round")
	}
	return slices.DeleteFunc(domainKeys(d), func(k key) bool { return !slices.Contains(allowed, k.name) })
}

// kindOf returns the kind of range that a table is or was meant to be, with
// the key that says so.
func kindOf(n *node) (string, *node) {
	for _, child := range n.entries() {
		key := fold(child.Key)
		if child.Kind == space.KindTable {
			continue
		}
		if child.Kind == space.KindText && key == "expr" && isDerivation(n) {
			return key, child
		}
		isList := child.Kind == space.KindList
		if isList && (key == "choice" || slices.Contains(rangeKinds, key)) {
			return key, child
		}
		if !isList && !slices.Contains(rangeKinds, key) || !isInline(n) {
			continue
		}
		if meant, ok := foreignKinds[key]; ok {
			return meant, child
		}
		if meant, ok := text.Nearest(key, rangeKinds); ok && (meant == key || len(child.Children) == 2 && len(key) > 4) {
			return meant, child
		}
	}
	return "", nil
}

// isDerivation tells a derived parameter from a group that has an entry expr.
func isDerivation(n *node) bool {
	return isInline(n) || !slices.ContainsFunc(n.entries(), func(child *node) bool {
		return fold(child.Key) != "expr" && fold(child.Key) != "when"
	})
}

func isInline(n *node) bool {
	line := n.line()
	return line > 0 && strings.Contains(n.doc.lines[line-1], "{")
}

var placeholderDomain = space.Choice{Values: []space.Value{space.Int(1)}}

// readDomain returns placeholderDomain after a mistake, so that reading goes on.
func (l *loader) readDomain(name string, n *node) space.Domain {
	kind, written := kindOf(n)
	switch {
	case kind == "":
		return readChoice(n, l.isZipped(name))
	case kind != fold(written.Key):
		written.fail("unknown range %q; did you mean %q?", written.Key, kind)
		return placeholderDomain
	}
	var d domain
	t := l.doc.readTable(n, keysOfKind(kind, &d))
	l.detailed[name] = t
	switch kind {
	case "expr":
		return placeholderDomain // until readRules knows all the names
	case "choice":
		return readWeights(t.at("weights"), readChoice(written, false))
	}
	return readRange(t, n.name(), kind, d)
}

func readChoice(n *node, mayRepeat bool) space.Choice {
	var choice space.Choice
	seen := map[space.Value]bool{}
	for _, item := range n.items() {
		if v := item.value(); !seen[v] {
			choice.Values, seen[v] = append(choice.Values, v), true
		} else if !mayRepeat {
			n.warn("%s lists %s twice, and it is tried once; search.repeats runs a configuration again", n.name(), text.Value(v))
		}
	}
	if len(choice.Values) == 0 {
		n.fail("%s has no choices; list at least one, or write [[]] for an empty list", n.name())
		return placeholderDomain
	}
	return choice
}

func readWeights(n *node, choice space.Choice) space.Choice {
	if n == nil {
		return choice
	}
	weights, sum := numbers(n), 0.0
	if !n.must(len(weights) == choice.Len() && slices.Min(weights) > 0, "a positive number for each choice") {
		return choice
	}
	for _, w := range weights {
		sum += w
	}
	for _, w := range weights {
		choice.Weights = append(choice.Weights, w/sum)
	}
	return choice
}

// numbers returns a list of finite numbers, or nothing if it is anything else.
func numbers(n *node) []float64 {
	var numbers []float64
	for _, item := range n.value().Items() {
		x, ok := item.Number()
		if !ok || math.IsInf(x, 0) {
			return nil
		}
		numbers = append(numbers, x)
	}
	return numbers
}

func readRange(t table, parameter, kind string, d domain) space.Domain {
	n := t.at(kind)
	args, before := numbers(n), len(n.doc.mistakes)
	if !n.must(len(args) == 2, "two numbers, such as [1, 10]") {
		return placeholderDomain
	}
	r := space.Range{Shape: space.Shape(kind), A: args[0], B: args[1], Step: d.step, Round: d.round}
	if shape, ok := map[string]space.Shape{"int": space.Uniform, "logint": space.LogUniform}[kind]; ok {
		r.Shape, r.Integer, r.Step = shape, true, cmp.Or(r.Step, 1)
	} else if r.Round > 0 {
		r.Integer = t.at("round").Kind == space.KindInt
	}
	whole := func(x float64) bool { return x == math.Trunc(x) && math.Abs(x) <= 1<<53 }
	switch {
	case r.Bounded() && r.A > r.B:
		n.fail("%s goes from %v down to %v; put the lower bound first", n.name(), r.A, r.B)
	case r.Shape == space.LogUniform && r.A <= 0:
		n.fail("%s starts at %v, which has no logarithm; give the values themselves as bounds, above 0", n.name(), r.A)
	case !r.Bounded() && (r.B <= 0 || r.Shape == space.Beta && r.A <= 0):
		n.mustBe("a mean and a positive deviation, or for betadist two positive numbers")
	case r.Step > 0 && (r.Round > 0 || !r.Bounded()):
		n.fail("%s cannot have this step or round; step goes with bounds, round with a range of floats, and never both", parameter)
	case r.Integer && r.Step > 0 && !(whole(r.A) && whole(r.B) && whole(r.Step)):
		n.fail("%s needs whole bounds and a whole step; use uniform for fractions", n.name())
	case r.Bounded() && r.A == r.B:
		return space.Choice{Values: []space.Value{r.Index(0)}}
	}
	if len(n.doc.mistakes) > before {
		return placeholderDomain
	}
	warnOfRounding(t, parameter, r)
	return r
}

// warnOfRounding speaks of draws that round takes out of their range. They are
// kept, since W&B's q gives them too.
func warnOfRounding(t table, name string, r space.Range) {
	if r.Round == 0 || !r.Bounded() {
		return
	}
	for _, end := range []space.Value{r.At(1e-9), r.At(1 - 1e-9)} {
		if x, _ := end.Number(); x < r.A || x > r.B {
			t.at("round").warn("%s rounds some draws to %s, which is outside %v to %v; make both bounds multiples of %v", name, end, r.A, r.B, r.Round)
			return
		}
	}
}
