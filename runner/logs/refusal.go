package logs

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"sweeptui/runner/logs/fields"
	"sweeptui/runner/logs/vocab"
	"sweeptui/text"
)

// refuse ends the series, since these values of its name are of different things.
func (s *series) refuse(rivals ...printed) {
	s.refused, s.err = rivals, &AmbiguousError{}
}

// failure returns why the series has ended, if it has. A refusal is worded only
// now, so that it lists the series that were read after it too.
func (s *series) failure() error {
	if s.refused != nil {
		s.refused, s.err = nil, s.listRivals(s.refused)
	}
	return s.err
}

// listRivals names each series that the name could mean, with what would pick it.
func (m *matcher) listRivals(all []printed) error {
	seen := slices.DeleteFunc(slices.Clone(m.catalog.all), func(k *kind) bool { return !k.seen })
	for _, k := range seen {
		listed := slices.ContainsFunc(all, func(v printed) bool { return v.kind.identity == k.identity || v.kind.supersedes(k) })
		if m.roleOf(k).metric == m.quality && !listed && m.query.Line == "" {
			all = append(all, printed{kind: k, value: k.firstValue})
		}
	}
	const mostListed = 12
	all = all[:min(len(all), mostListed)]
	kinds := make([]*kind, len(all))
	for i, v := range all {
		kinds[i] = v.kind
	}
	// The names must also keep clear of kinds that were passed over so far.
	kinds = append(kinds, seen...)
	remedy := "set metric.name to one of them"
	if all[0].kind.file != all[1].kind.file {
		remedy += ", or metric.from to one file"
	}
	var choices []string
	for _, v := range all {
		choice := fmt.Sprintf("%q", distinctName(v.kind, kinds))
		i := slices.IndexFunc(all, func(twin printed) bool { return twin.kind.identity == v.kind.identity && twin != v })
		if i >= 0 && all[i].line == v.line {
			choice, remedy = "one on the same line", "set metric.pattern to pick one"
		} else if i >= 0 {
			choice, remedy = fmt.Sprintf("%s with line = %q", choice, distinctWord(v.line, all[i].line)), "set metric.name and metric.line as one of them says"
		}
		choices = append(choices, fmt.Sprintf("%s (first %s)", choice, text.Number(v.value)))
	}
	return &AmbiguousError{fmt.Sprintf("%q could mean %s; %s", m.query.Name, strings.Join(choices, " or "), remedy)}
}

// distinctWord returns a word of a line that the other line lacks.
func distinctWord(line, other string) string {
	for word := range vocab.Words(line) {
		if _, isNumber := fields.Number(word); !isNumber && !strings.Contains(other, word) {
			return word
		}
	}
	return line
}

// distinctName returns the shortest name that picks a kind from the others.
func distinctName(k *kind, others []*kind) string {
	if k.file.isExact() {
		return k.name
	}
	split := cmp.Or(vocab.Find(k.label, vocab.Split), k.split)
	var names []string
	// The count in "test loss of 258 batches" may differ in the next trial.
	if head, tail, _ := vocab.CutPreposition(k.name); strings.ContainsAny(tail, "0123456789") && vocab.SplitOf(head) != "" {
		names = append(names, head)
	}
	if !k.heldOut() || vocab.SplitOf(k.name) != "" || vocab.SplitOf(k.label) == "" {
		names = append(names, k.name)
	}
	for _, words := range slices.Concat([]string{split}, strings.Fields(k.context), []string{k.label}) {
		// A folder that is only a number is the trial's, and so differs for the next.
		if _, isNumber := fields.Number(words); words != "" && !isNumber {
			names = append(names, words+" "+k.name)
		}
	}
	for _, text := range names {
		n := parseName(text)
		quality := n.match(k)
		// A worse match is passed over only once the better one has been seen.
		confused := func(other *kind) bool {
			m := n.match(other)
			return other.identity != k.identity && m != noMatch && (m >= quality || other.first < k.first) && !k.supersedes(other)
		}
		if quality != noMatch && !slices.ContainsFunc(others, confused) {
			return text
		}
	}
	return k.wholeName()
}
