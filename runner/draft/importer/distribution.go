package importer

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"sweeptui/runner/spec/compose"
	"sweeptui/sched/space"
	"sweeptui/text"
)

// distributions are all of W&B's, apart from the forms with q_ in front.
var distributions = []string{"constant", "categorical", "categorical_w_probabilities", "int_uniform", "uniform", "log_uniform",
	"log_uniform_values", "inv_log_uniform", "inv_log_uniform_values", "normal", "log_normal", "beta"}

func (c *conversion) writeGroup(at, group *node, path []string, grid bool) {
	if group == nil || group.kind != space.KindTable {
		c.fail(at, "parameters must be a map from each name to its values or its distribution")
		return
	}
	for _, p := range group.children {
		path := append(slices.Clip(path), p.key)
		inner := p.take("parameters")
		switch {
		case p.kind != space.KindTable:
			c.fail(p, "the parameter %s needs value, values or a distribution below it", p.key)
		case inner != nil:
			c.writeGroup(p, inner, path, grid)
		case isGroup(p):
			c.writeGroup(p, p, path, grid)
			continue
		default:
			c.Set(compose.Key(path...), c.domain(p, grid), "")
		}
		c.warnOfRest(p)
	}
}

// isGroup reports whether an entry holds parameters without the key "parameters" between.
func isGroup(p *node) bool {
	return len(p.children) > 0 && !slices.ContainsFunc(p.children, func(n *node) bool { return n.kind != space.KindTable || n.key == "value" })
}

func distributionOf(p *node) string {
	switch named := p.take("distribution"); {
	case named != nil:
		return strings.ToLower(named.text())
	case p.find("value") != nil:
		return "constant"
	case p.find("values") != nil:
		return "categorical"
	case p.find("min").value().Kind() == space.KindInt && p.find("max").value().Kind() == space.KindInt:
		return "int_uniform"
	}
	return "uniform"
}

func (c *conversion) domain(p *node, grid bool) string {
	name := distributionOf(p)
	plain, quantised := strings.CutPrefix(name, "q_")
	switch {
	case !slices.Contains(distributions, plain):
		c.fail(p.orKey("distribution"), "unknown distribution %q; %s", name, text.Suggest(name, distributions))
		return ""
	case plain == "constant":
		return compose.Constant(p.take("value").value())
	case strings.HasPrefix(plain, "categorical"):
		return c.choices(p)
	case grid && name != "int_uniform" && name != "q_uniform":
		c.fail(p, "a grid cannot list the values of %s, which is %s; give it values, or use method: random", p.key, name)
		return ""
	}
	kind, a, b := c.shape(p, plain)
	if !quantised {
		return compose.Range(kind, a, b)
	}
	q, size := c.number(p, "q", space.Float(1))
	if size <= 0 {
		c.fail(p.orKey("q"), "q must be above 0")
	} else if grid {
		return gridSteps(a, b, q)
	}
	return compose.Range(kind, a, b, space.Setting{Name: "round", Value: q})
}

func (c *conversion) choices(p *node) string {
	values, weights := p.take("values"), p.take("probabilities")
	switch {
	case values == nil || values.kind != space.KindList || len(values.children) == 0:
		c.fail(p, "the values of %s must be a list, such as [1, 2]", p.key)
	case weights != nil && len(weights.children) != len(values.children):
		c.fail(weights, "%s needs as many probabilities as values", p.key)
	case weights != nil:
		var kept, chances []space.Value
		for i, w := range weights.children {
			if chance, ok := w.value().Number(); !ok || chance != 0 {
				kept, chances = append(kept, values.children[i].value()), append(chances, w.value())
			}
		}
		return compose.Value(space.Table(space.Point{{Name: "choice", Value: space.List(kept...)}, {Name: "weights", Value: space.List(chances...)}}))
	}
	return compose.Value(values.value())
}

// shape returns the range in the sweep file's terms.
func (c *conversion) shape(p *node, distribution string) (kind string, a, b space.Value) {
	switch distribution {
	case "normal", "log_normal":
		a, _ = c.number(p, "mu", space.Int(0))
		b, _ = c.number(p, "sigma", space.Int(1))
		return strings.ReplaceAll(distribution, "_", ""), a, b
	case "beta":
		a, _ = c.number(p, "a", space.Int(1))
		b, _ = c.number(p, "b", space.Int(1))
		return "betadist", a, b
	}
	before := len(c.mistakes)
	a, low := c.number(p, "min", space.Value{})
	b, high := c.number(p, "max", space.Value{})
	switch {
	case len(c.mistakes) > before:
	case low >= high:
		c.fail(p, "the min of %s must be below its max", p.key)
	case distribution == "log_uniform", distribution == "inv_log_uniform":
		if distribution == "inv_log_uniform" {
			low, high = -high, -low
		}
		a, b = rounded(math.Exp(low)), rounded(math.Exp(high))
		if low > 0 && high <= 1 && distribution == "log_uniform" {
			c.warn(p, "the bounds of log_uniform are logarithms, so %s runs from %v to %v; log_uniform_values takes the values themselves", p.key, a, b)
		}
	case strings.HasSuffix(distribution, "_values") && low <= 0:
		c.fail(p, "the min of %s must be above 0, to have a logarithm", p.key)
	}
	return cmp.Or(map[string]string{"int_uniform": "int", "uniform": "uniform"}[distribution], "loguniform"), a, b
}

// gridSteps goes from min by q and, as W&B's grid does, leaves out max.
func gridSteps(from, to, q space.Value) string {
	low, _ := from.Number()
	high, _ := to.Number()
	size, _ := q.Number()
	last, step := low+size*(math.Ceil((high-low)/size-1e-9)-1), space.Setting{Name: "step", Value: q}
	if from.Kind() == space.KindInt && q.Kind() == space.KindInt {
		return compose.Range("int", from, space.Int(int64(last)), step)
	}
	return compose.Range("uniform", from, rounded(last), step)
}

// rounded drops the digits that only arithmetic has put there.
func rounded(x float64) space.Value {
	x, _ = strconv.ParseFloat(strconv.FormatFloat(x, 'g', 12, 64), 64)
	return space.Float(x)
}
