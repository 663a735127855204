package fields

import (
	"math"
	"strconv"
	"strings"

	"sweeptui/runner/logs/vocab"
)

// add takes the number at the cursor as the value of the words so far.
func (p *pairScanner) add(n number, f Field) {
	if p.parallel() {
		return
	}
	f.Name = p.words()
	p.start = -1
	if p.subject != "" && isVerb(f.Name) {
		f.Name = p.subject
	}
	if last := strings.LastIndexByte(f.Name, ' '); last >= 0 {
		p.trimProse(&f, last)
	}
	p.value(n, f)
}

// trimProse takes from a name of several words those that are no part of it, as
// in "done loss is 0.5".
func (p *pairScanner) trimProse(f *Field, lastSpace int) {
	if last := f.Name[lastSpace+1:]; isVerb(last) || strings.EqualFold(last, "of") {
		f.Name = strings.TrimRight(f.Name[:lastSpace], " ")
	}
	first, rest, found := strings.Cut(f.Name, " ")
	word := vocab.Lookup(first)
	if found && (word.Is(vocab.Closing) && word.Usual != "final" || word.Is(vocab.Preposition) && len(p.record.Fields) > 0) {
		p.note(first, false)
		f.Name = strings.TrimLeft(rest, " ")
	}
	f.Loose = f.Loose || strings.ContainsAny(f.Name[strings.LastIndexByte(f.Name, ' ')+1:], "_/")
}

func isVerb(word string) bool { return vocab.Lookup(word).Usual == "is" }

func (p *pairScanner) value(n number, f Field) {
	f.Value, f.Comma, f.at = n.value, n.comma, p.i
	p.i = f.scanTail(p.line, p.i+n.length)
	p.skipUnit()
	// A unit must not become the start of the next name.
	if rest, spaced := strings.CutPrefix(p.line[p.i:], " "); spaced {
		if unit, after, _ := strings.Cut(rest, " "); isUnit(unit) && after != "" && isLetter(after[0]) {
			p.i += 1 + len(unit)
		}
	}
	p.keep(f)
}

// keep adds a field to the record, and to the context what its name says of the
// fields after it.
func (p *pairScanner) keep(f Field) {
	counter, rest := vocab.CounterOf(f.Name)
	first, whole, word := len(p.record.Fields) == 0, f.Value == math.Trunc(f.Value), vocab.Lookup(f.Name)
	p.subject = ""
	switch {
	case counter != 0 && p.recalls(f):
		f.Label = "best"
		p.begin(f.Label)
	case counter != 0:
		p.keepCounter(f, counter, rest)
	case first && whole && word.Is(vocab.Split): // "Train: 3 [ 0/90]" and "Test 3/20"
		p.note(f.Name, true)
		p.record.Done, p.record.Total = f.Value, f.Total
		if f.Total > 0 {
			p.record.Counters |= vocab.Batch
		}
	case !p.measured && whole && f.Total == 0 && word.Is(vocab.Index):
		p.head = join(p.head, f.Name+" "+strconv.Itoa(int(f.Value)))
	default:
		if word.Is(vocab.Split) && p.topic != "" {
			p.head, p.part = strings.TrimSpace(strings.TrimSuffix(p.head, p.topic)), ""
			f.Name = p.topic + " " + f.Name
		} else {
			p.topic = topicOf(f.Name)
		}
		p.spread(f.Name)
		f.Label, f.Section = p.label(), p.section
		if p.part != "" && strings.Contains(f.Name, p.part+" ") {
			f.Label = p.head
		}
		// A line that opens with the best value, or names its epoch, goes on to recall more of that time.
		if strings.IndexByte(f.Name, ' ') >= 0 && (first || vocab.Find(f.Name, vocab.Counter) != "") {
			p.note(vocab.Find(f.Name, vocab.Aside), true)
		}
		p.measured = true
	}
	f.Titled = f.Titled || f.Total > 0
	p.record.Fields = append(p.record.Fields, f)
}

// recalls reports whether a counter says when the best value was, as it does in
// "best 0.9 at epoch 2" and "Best model: epoch 2".
func (p *pairScanner) recalls(counter Field) bool {
	if vocab.Lookup(vocab.Find(p.label(), vocab.Aside)).Usual == "best" {
		return true
	}
	if len(p.record.Fields) == 0 {
		return false
	}
	before := p.record.Fields[len(p.record.Fields)-1]
	if vocab.Find(before.Name, vocab.Aside) == "" || counter.at <= before.at {
		return false
	}
	between := p.line[before.at:counter.at]
	return vocab.Find(between, vocab.Preposition) != "" || strings.ContainsAny(between, "(@") || counter.Titled && !strings.ContainsAny(between, ",|")
}

// keepCounter takes note of a counter, and of the rest of its name.
func (p *pairScanner) keepCounter(f Field, counter vocab.Counters, rest string) {
	r := p.record
	if f.Total > 0 && (counter == vocab.Batch || counter != vocab.Epoch && r.Counters&vocab.Epoch != 0) {
		r.Done, r.Total = f.Value, f.Total
	}
	r.Counters |= counter
	if rest == "" {
		return
	}
	if !p.measured {
		p.note(rest, false)
	}
	if subject, _, found := vocab.CutPreposition(rest); found {
		p.subject = subject
	}
}

// labelEarlier gives a split that follows its values, as in "acc 0.9 (val)", to
// the fields since the last that has one.
func (p *pairScanner) labelEarlier(words string) {
	for i := len(p.record.Fields) - 1; i >= 0; i-- {
		f := &p.record.Fields[i]
		if vocab.SplitOf(f.Label) != "" || vocab.SplitOf(f.Name) != "" {
			return
		}
		f.Label = join(f.Label, words)
	}
}
