package fields

import (
	"strings"

	"sweeptui/runner/logs/vocab"
)

// heading is a line that gives its context to the lines below it.
type heading struct {
	text  string
	label string
	// path goes before the names below it, as the keys of nested YAML do.
	path   string
	indent int
}

// outline follows the headings of a stream. One that ends in a colon holds for
// the lines indented below it. One that names a split or recalls the best value
// holds for the run of lines that follows, indented or not.
type outline struct {
	nested []heading
	run    heading
	// counters are those of the lines in the run; a line with others ends it.
	counters vocab.Counters
	// anyCounters lets the first line of the run set them.
	anyCounters bool
	used        bool
	// remarks counts the lines without fields since the run's heading.
	remarks int
	// last is the line before, if it ended in a colon. It heads a table.
	last heading
	// paths says for each word that has stood alone before a colon whether it is a key.
	paths map[string]bool
}

func (o *outline) empty() bool { return len(o.nested) == 0 && o.run.text == "" && o.last.text == "" }

// unindent leaves the headings that a line is not indented under.
func (o *outline) unindent(indent int) {
	for len(o.nested) > 0 && o.nested[len(o.nested)-1].indent >= indent {
		o.nested = o.nested[:len(o.nested)-1]
	}
}

// pause takes a blank line or a rule.
func (o *outline) pause() {
	if o.used {
		o.run = heading{}
	}
}

// isPath reports whether a word before a colon is a key rather than a heading. It
// is one if it first came amid other keys.
func (o *outline) isPath(word string, amidKeys bool) bool {
	isPath, known := o.paths[word]
	if !known && len(o.paths) < mostGathered {
		if o.paths == nil {
			o.paths = map[string]bool{}
		}
		o.paths[strings.Clone(word)] = amidKeys
	}
	return isPath || !known && amidKeys
}

// nest takes a key whose value is the lines indented below it.
func (o *outline) nest(key string, indent int) {
	h := heading{}
	if len(o.nested) > 0 {
		h = o.nested[len(o.nested)-1]
	}
	h.path, h.indent = h.path+key+"/", indent
	if len(o.nested) < maxDepth {
		o.nested = append(o.nested, h)
	}
}

// remark takes a line with no fields but counters, given its words.
func (o *outline) remark(l line, words string, counters vocab.Counters) {
	const mostWords, mostRemarks = 6, 3
	body := strings.TrimSpace(l.body)
	colon := strings.HasSuffix(body, ":") && len(body) < 200
	h := heading{text: l.text, label: words, indent: l.indent()}
	split := namedSplit(words)
	// Training goes without saying, and is often announced just once.
	if split == vocab.Train {
		h.label = ""
	}
	if colon && len(o.nested) < maxDepth {
		o.nested, o.last = append(o.nested, h), h
	} else if o.remarks++; o.remarks > 1 {
		o.last = heading{}
	}
	switch {
	case colon && vocab.Find(words, vocab.Aside) != "",
		split != "" && (colon || strings.Count(words, " ") < mostWords && vocab.Find(words, vocab.Closing) == ""):
		o.run, o.used, o.counters = h, false, 0
		o.anyCounters = colon || onlySplit(words) && !strings.HasSuffix(strings.ToLower(words), "ing")
	case o.used || counters != 0 || o.remarks > mostRemarks || vocab.Find(o.run.label, vocab.Aside) != "":
		o.run = heading{}
	}
	if colon || o.run.text == l.text {
		o.remarks = 0
	}
}

// batch takes the line of a batch. If that is held out, the summary that follows is too.
func (o *outline) batch(l line, label string) {
	if split := vocab.Find(label, vocab.Split); split != "" && vocab.Lookup(split).Usual != vocab.Train {
		o.run, o.counters, o.anyCounters, o.used, o.remarks = heading{text: l.text, label: split}, 0, false, false, 0
	}
}

// namedSplit returns the split that words name by itself, and not within a name
// such as test_size.
func namedSplit(words string) (split string) {
	for word := range strings.SplitSeq(words, " ") {
		if w := vocab.Lookup(word); w.Is(vocab.Split) {
			split = w.Usual
		}
	}
	return split
}

// overTable returns the heading of a table that starts here.
func (o *outline) overTable() heading {
	if o.last.text != "" {
		return o.last
	}
	return o.run
}

// over returns the heading of a line with measures.
func (o *outline) over(r *Record) heading {
	o.last = heading{}
	if len(o.nested) > 0 {
		o.used = true
		return o.nested[len(o.nested)-1]
	}
	if o.run.text == "" {
		return heading{}
	}
	if o.anyCounters && !o.used {
		o.counters = r.Counters
	}
	h := o.run
	if r.Counters != o.counters {
		h = heading{}
	}
	// A line that names its own split needs no heading, and neither will the next.
	last := r.Fields[len(r.Fields)-1]
	if h.text == "" || vocab.SplitOf(last.Name) != "" || vocab.SplitOf(last.Label) != "" {
		o.run = heading{}
		if vocab.Find(h.label, vocab.Aside) == "" {
			h = heading{}
		}
	}
	o.used = true
	return h
}
