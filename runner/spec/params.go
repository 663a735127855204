package spec

import (
	"math"
	"slices"
	"strings"

	"sweeptui/sched/space"
	"sweeptui/text"
)

// rangeKinds are the keys that make a table a range instead of a group.
var rangeKinds = []string{"uniform", "loguniform", "int", "logint", "normal", "lognormal", "betadist"}

// foreignKinds are other tools' words for them. Read as a group, such a table
// would silently become a choice between its two bounds.
var foreignKinds = map[string]string{
	"log": "loguniform", "log_uniform_values": "loguniform", "range": "uniform", "float": "uniform", "quniform": "uniform",
	"randint": "int", "integer": "int", "int_uniform": "int", "lograndint": "logint",
	"values": "choice", "choices": "choice", "grid_search": "choice", "categorical": "choice",
}

func (l *loader) readParams() {
	for _, n := range l.top.section("params").entries() {
		l.readParam(n, []string{n.key()})
	}
	l.readRules()
}

func (l *loader) readParam(n *node, path []string) {
	if len(l.names) == MaxParams {
		n.doc.note(&n.doc.mistakes, l.top.get("params"), "there are more than "+text.Count(MaxParams, "parameter")+", which is the limit; keep fixed settings in the script's own file")
		return
	}
	if isGroup(n) {
		l.groups = append(l.groups, n)
		for _, child := range n.children() {
			l.readParam(child, append(slices.Clip(path), child.key()))
		}
		return
	}
	name := strings.Join(path, ".")
	if l.declared[name] != nil || name == "" {
		n.fail("the parameter %q is declared twice or has no name; rename it", name)
		return
	}
	if len(path) > 1 {
		l.Paths[name] = path
	}
	l.names, l.declared[name] = append(l.names, name), n
	l.Search.Space = append(l.Search.Space, space.Param{Name: name, Domain: l.readDomain(name, n)})
}

func isGroup(n *node) bool {
	kind, _ := kindOf(n)
	return n.isTable() && kind == "" && len(n.children()) > 0 && n.value().Kind() == space.KindTable
}

// kindOf returns the kind of range that a table is or was meant to be, with
// the key that says so.
func kindOf(n *node) (string, *node) {
	for _, child := range n.children() {
		key := fold(child.key())
		if child.isTable() {
			continue
		}
		if _, isText := child.raw.(string); isText && key == "expr" && isDerivation(n) {
			return key, child
		}
		items, isList := child.raw.([]any)
		if isList && (key == "choice" || slices.Contains(rangeKinds, key)) {
			return key, child
		}
		if !isList && !slices.Contains(rangeKinds, key) || !isInline(n) {
			continue
		}
		if meant, ok := foreignKinds[key]; ok {
			return meant, child
		}
		if meant, ok := text.Nearest(key, rangeKinds); ok && (meant == key || len(items) == 2 && len(key) > 4) {
			return meant, child
		}
	}
	return "", nil
}

// isDerivation tells a derived parameter from a group that has an entry expr.
func isDerivation(n *node) bool {
	return isInline(n) || !slices.ContainsFunc(n.children(), func(child *node) bool {
		return fold(child.key()) != "expr" && fold(child.key()) != "when"
	})
}

func isInline(n *node) bool {
	line := n.line()
	return line > 0 && strings.Contains(n.doc.lines[line-1], "{")
}

var placeholderDomain = space.Choice{Values: []space.Value{space.Int(1)}}

// readDomain returns placeholderDomain after a mistake, so that reading goes on.
func (l *loader) readDomain(name string, n *node) space.Domain {
	kind, key := kindOf(n)
	switch {
	case kind == "" && n.value().Kind() == space.KindList:
		return readChoice(n)
	case kind == "":
		return space.Choice{Values: []space.Value{n.value()}}
	case kind != fold(key.key()):
		key.fail("unknown range %q; did you mean %q?", key.key(), kind)
		return placeholderDomain
	}
	t := n.table()
	l.detailed[name] = t
	switch kind {
	case "expr":
		return placeholderDomain // until readRules knows all the names
	case "choice":
		return readWeights(t, readChoice(t.get(kind)))
	}
	return readRange(t, kind)
}

func readChoice(n *node) space.Choice {
	var choice space.Choice
	seen := map[space.Value]bool{}
	for _, v := range n.value().Items() {
		if seen[v] {
			n.warn("%s lists %s twice, and it is tried once; search.repeats runs a configuration again", n.name(), text.Value(v))
			continue
		}
		choice.Values, seen[v] = append(choice.Values, v), true
	}
	if len(choice.Values) == 0 {
		n.fail("%s has no choices; list at least one, or write [[]] for an empty list", n.name())
		return placeholderDomain
	}
	return choice
}

func readWeights(t *table, choice space.Choice) space.Choice {
	n := t.get("weights")
	if n == nil {
		return choice
	}
	weights, sum := numbers(n), 0.0
	if len(weights) != choice.Len() || slices.Min(weights) <= 0 {
		n.mustBe("a positive number for each choice")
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

func readRange(t *table, kind string) space.Domain {
	n, before := t.get(kind), len(t.doc.mistakes)
	r := space.Range{Shape: space.Shape(kind), Step: t.above("step", 0, 0), Round: t.above("round", 0, 0)}
	args := numbers(n)
	if len(args) != 2 {
		n.mustBe("two numbers, such as [1, 10]")
		return placeholderDomain
	}
	r.A, r.B = args[0], args[1]
	if shape, ok := map[string]space.Shape{"int": space.Uniform, "logint": space.LogUniform}[kind]; ok {
		r.Shape, r.Integer = shape, true
		if r.Step == 0 {
			r.Step = 1
		}
	} else if r.Round > 0 {
		r.Integer = t.get("round").value().Kind() == space.KindInt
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
		n.fail("%s cannot have this step or round; step goes with bounds, round with a range of floats, and never both", t.path)
	case r.Integer && r.Step > 0 && !(whole(r.A) && whole(r.B) && whole(r.Step)):
		n.fail("%s needs whole bounds and a whole step; use uniform for fractions", n.name())
	case r.Bounded() && r.A == r.B:
		return space.Choice{Values: []space.Value{r.Index(0)}}
	}
	if len(t.doc.mistakes) > before {
		return placeholderDomain
	}
	warnOfRounding(t, r)
	return r
}

// warnOfRounding speaks of draws that round takes out of their range. They are
// kept, since W&B's q gives them too.
func warnOfRounding(t *table, r space.Range) {
	if r.Round == 0 || !r.Bounded() {
		return
	}
	for _, end := range []space.Value{r.At(1e-9), r.At(1 - 1e-9)} {
		if x, _ := end.Number(); x < r.A || x > r.B {
			t.get("round").warn("%s rounds some draws to %s, which is outside %v to %v; make both bounds multiples of %v", t.path, end, r.A, r.B, r.Round)
			return
		}
	}
}

func (l *loader) use(names ...string) {
	for _, name := range names {
		l.used[name] = true
	}
}

// isUsed reports whether the file names the parameter or its group anywhere.
func (l *loader) isUsed(name string) bool {
	path := l.Paths[name]
	return l.used[name] || path != nil && l.used[path[0]]
}

func (l *loader) warnOfUnusedParams() {
	used := slices.DeleteFunc(slices.Clone(l.names), func(name string) bool { return !l.isUsed(name) })
	// What a used parameter's rules read is used too.
	used = l.Search.Space.Needed(used).Names()
	for _, name := range l.names {
		if !slices.Contains(used, name) {
			l.declared[name].warn("nothing uses the parameter %q; add {%s} or {args} to the command", name, name)
		}
	}
}
