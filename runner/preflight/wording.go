package preflight

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"sweeptui/resources"
	"sweeptui/sched/space"
	"sweeptui/text"
)

// mostSpelledOut is how many shapes are shown one by one before they are
// grouped, so that the answer stays a screenful.
const mostSpelledOut = 4

// String says what fits and what does not, with the arithmetic.
func (r *Report) String() string {
	var out strings.Builder
	for _, group := range r.unfitGroups() {
		s := group[0]
		if r.refusal(s) != "" {
			fmt.Fprintln(&out, r.explainGroup(group))
			continue
		}
		if len(group) > 1 {
			fmt.Fprintf(&out, "%d of %d shapes would stay pending forever, needing up to %s. The nearest miss:\n",
				len(group), len(r.Shapes), quantityNeeded(group[len(group)-1].Short[0]))
		}
		fmt.Fprintf(&out, "%s would stay pending forever: it %s.\n", subject(s), r.lack(s))
		writeBundles(&out, s.Demand)
		fmt.Fprintf(&out, "  %s\n", r.remedy(s))
	}
	if len(r.Fit) <= mostSpelledOut {
		for _, s := range r.Fit {
			fmt.Fprintf(&out, "%s fits: %s.\n", subject(s), r.use(s))
		}
	} else {
		byCPU := func(a, b Shape) int { return cmp.Compare(a.Demand.Total().CPU, b.Demand.Total().CPU) }
		least, most := slices.MinFunc(r.Fit, byCPU), slices.MaxFunc(r.Fit, byCPU)
		fmt.Fprintf(&out, "%d of %d shapes fit.\n  The smallest, %s: %s.\n  The largest, %s: %s.\n",
			len(r.Fit), len(r.Shapes), subject(least), r.use(least), subject(most), r.use(most))
	}
	if r.Sampled {
		out.WriteString("There are too many shapes to list: these are the extremes and a sample. Each trial is checked as it is drawn.\n")
	}
	return out.String()
}

// Warnings returns one line for each kind of shape that does not fit.
func (r *Report) Warnings() []string {
	var lines []string
	for _, group := range r.unfitGroups() {
		lines = append(lines, r.explainGroup(group))
	}
	return lines
}

func (r *Report) explainGroup(group []Shape) string {
	line, more := r.Explain(group[0]), "larger shape"
	if r.refusal(group[0]) != "" {
		more = "other shape"
	}
	if len(group) > 1 {
		line += fmt.Sprintf(" Likewise %s.", text.Count(len(group)-1, more))
	}
	return line
}

// Explain says in one line why a shape does not fit, and what would.
func (r *Report) Explain(s Shape) string {
	if refusal := r.refusal(s); refusal != "" {
		return fmt.Sprintf("%s would be refused: %s.", subject(s), strings.TrimSuffix(refusal, "."))
	}
	return fmt.Sprintf("%s would stay pending forever: it %s. %s", subject(s), r.lack(s), r.remedy(s))
}

// unfitGroups returns a few groups, each with its nearest miss first.
func (r *Report) unfitGroups() [][]Shape {
	var groups [][]Shape
	for _, s := range r.Unfit {
		i := slices.IndexFunc(groups, func(g []Shape) bool { return g[0].Short[0].Resource == s.Short[0].Resource })
		if i < 0 || len(r.Unfit) <= mostSpelledOut {
			i, groups = len(groups), append(groups, nil)
		}
		groups[i] = append(groups[i], s)
	}
	for _, group := range groups {
		slices.SortStableFunc(group, func(a, b Shape) int {
			return cmp.Or(cmp.Compare(a.Short[0].Need, b.Short[0].Need), len(a.Short)-len(b.Short))
		})
	}
	return groups
}

func subject(s Shape) string { return cmp.Or(text.Point(s.Params), "Every trial") }

func quantityNeeded(s resources.Shortfall) string { return s.Resource.Quantity(s.Need) }

func (r *Report) lack(s Shape) string {
	var parts []string
	for _, short := range s.Short {
		need, where := quantityNeeded(short), r.Site.Where
		if short.Scattered {
			need += " (a share cannot span two devices)"
		}
		if short.Resource == resources.Nodes {
			need, where = need+" (STRICT_SPREAD takes one for each bundle)", "a trial"
		}
		parts = append(parts, fmt.Sprintf("needs %s and %s has %s", need, where, short.Resource.Figure(short.Have)))
	}
	return strings.Join(parts, "; it ")
}

func (r *Report) remedy(s Shape) string {
	var options []string
	fixes, triedAll := r.seekFixes(s)
	for _, fix := range fixes {
		value := text.Value(fix.Value)
		if fix.Value.Kind() == space.KindText {
			value = `"` + value + `"`
		}
		options = append(options, "with "+fix.Key+" = "+value)
	}
	if len(options) == 0 && !triedAll {
		return "There are too many keys to try each: lower some figures, or use a larger machine."
	}
	if len(options) == 0 {
		return "No single change makes it fit: lower several figures, or use a larger machine."
	}
	const mostOptions = 8
	return "It fits " + strings.Join(options[:min(len(options), mostOptions)], ", or ") + "."
}

func (r *Report) use(s Shape) string {
	need, have := r.Site.Ask(s.Demand).Total(), r.Site.Largest()
	parts := []string{fmt.Sprintf("%v of %s", need.CPU, resources.CPU.Quantity(have.CPU.Float()))}
	if need.GPU > 0 {
		parts = append(parts, fmt.Sprintf("%v of %s", need.GPU, resources.GPU.Quantity(have.GPU.Float())))
	}
	if need.Memory > 0 {
		parts = append(parts, fmt.Sprintf("%v of %v", need.Memory, have.Memory))
	}
	if s.AtOnce == 1 {
		return strings.Join(parts, ", ") + ", one trial at a time"
	}
	return fmt.Sprintf("%s, %d trials at a time", strings.Join(parts, ", "), s.AtOnce)
}

func writeBundles(out *strings.Builder, d resources.Demand) {
	var aligned strings.Builder
	table := tabwriter.NewWriter(&aligned, 0, 0, 2, ' ', tabwriter.DiscardEmptyColumns)
	for _, b := range d.Bundles {
		total, gpu, memory := b.Total(), "", ""
		if total.GPU > 0 {
			gpu = total.GPU.String() + " GPU"
		}
		if total.Memory > 0 {
			memory = total.Memory.String()
		}
		fmt.Fprintf(table, "%s \v%v CPU\v%s\v%s\v  %s\n", text.Clean(b.Label()), total.CPU, gpu, memory, text.Clean(b.Note))
	}
	table.Flush()
	for line := range strings.Lines(aligned.String()) {
		fmt.Fprintf(out, "    %s\n", strings.TrimSpace(line))
	}
}
