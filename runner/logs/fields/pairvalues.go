package fields

import (
	"math"
	"path"
	"regexp"
	"slices"
	"strings"

	"sweeptui/runner/logs/vocab"
)

// number reads a number that has no separator before it. It is the value of the
// words before it, unless it has a unit, like 30ms.
func (p *pairScanner) number() bool {
	n := scanNumber(p.line[p.i:], true)
	if n.length == 0 && p.start >= 0 {
		n = scanWrapped(p.line[p.i:])
	}
	if n.length == 0 {
		return false
	}
	end := p.i + n.length
	switch rest := p.line[end:]; {
	case rest != "" && isWordByte(rest[0]) && scaleAt(p.line, end) == 1 || continuesAsText(rest):
		p.unit(n)
	case p.start < 0:
		p.unnamed(n)
	case strings.EqualFold(p.words(), "after") && !p.measured:
		p.i, p.end = end, end
		p.counterAfter(n)
	case p.withinName(rest):
		p.i, p.end = end, end
	default:
		p.add(n, Field{Titled: p.i == p.end+1 || p.line[p.i-1] == '#'})
	}
	return true
}

// withinName recognises the numbers in "top 5 accuracy", "mean of the last 100
// episodes" and "loss of 8 batches".
func (p *pairScanner) withinName(rest string) bool {
	if len(rest) < 2 || rest[0] != ' ' || !isLetter(rest[1]) || !isDigit(p.line[p.i]) {
		return false
	}
	words := p.words()
	last := words[strings.LastIndexByte(words, ' ')+1:]
	isWhole := skipDigits(p.line, p.i) == len(p.line)-len(rest)
	return isWhole && vocab.Lookup(last).Is(vocab.Preposition) && last != words ||
		slices.Contains([]string{"top", "the", "last", "over", "on"}, strings.ToLower(last))
}

// unit passes a number that runs on into letters. Those may name it, as in 3epoch.
func (p *pairScanner) unit(n number) {
	p.start = -1 // the words before were its name, and so are no label
	p.i += n.length
	from := p.i
	p.skipWord()
	if slices.Contains([]string{"st", "nd", "rd", "th"}, p.line[from:p.i]) {
		p.counterAfter(n)
	} else if vocab.Lookup(p.line[from:p.i]).Usual == "epoch" {
		p.keep(Field{Name: p.line[from:p.i], Value: n.value, Titled: true})
	}
}

var trailingCounter = regexp.MustCompile(`^ (?:training )?([A-Za-z]+?)(?:s|\(s\))?[ ,:].*\d`)

// counterAfter reads a counter that follows its number, as in "3rd epoch" and
// "after 300 steps". Without a value after it, it is likely a plan or a limit.
func (p *pairScanner) counterAfter(n number) {
	at := trailingCounter.FindStringSubmatch(p.line[p.i:])
	if at == nil || !vocab.Lookup(at[1]).Is(vocab.Counter) {
		return
	}
	p.start, p.i = -1, p.i+strings.Index(at[0], at[1])
	p.skipWord()
	p.i = len(p.line) - len(strings.TrimPrefix(p.line[p.i:], "(s)"))
	p.keep(Field{Name: at[1], Value: n.value, Titled: true})
}

// unnamed reads a number that follows no name. It may count rounds, as "[3]"
// and "3:" do at the start of a line, or show progress, as 3/20 does.
func (p *pairScanner) unnamed(n number) {
	before := strings.TrimLeft(p.line[:p.i], " ")
	f := Field{Value: n.value}
	p.i = f.scanTail(p.line, p.i+n.length)
	switch rest := p.line[p.i:]; {
	case f.Total > 0 && !p.measured && strings.HasPrefix(rest, "epoch"):
		p.keep(Field{Name: "epoch", Value: f.Value, Total: f.Total, Titled: true})
	case f.Total > 0 && !p.measured:
		p.record.Done, p.record.Total = f.Value, f.Total
		p.record.Counters |= vocab.Batch
	case f.Value != math.Trunc(f.Value):
		p.nameAfter(f, before)
	case before == "[" && strings.HasPrefix(rest, "]"), before == "" && strings.HasPrefix(rest, ":"):
		p.keep(Field{Name: "round", Value: f.Value, Titled: true})
	}
	p.skipUnit()
	// The unit in "[3.1 s]" is no label.
	if unit, _, closed := strings.Cut(p.line[p.i:min(p.i+10, len(p.line))], "]"); closed && isUnit(strings.TrimPrefix(unit, " ")) {
		p.i += len(unit)
	}
}

// nameAfter reads a name that follows its value, as in ", 0.41 avg loss,".
func (p *pairScanner) nameAfter(f Field, before string) {
	const longest = 30
	name, _, _ := strings.Cut(p.line[p.i:min(p.i+longest, len(p.line))], ",")
	if strings.HasSuffix(before, ", ") && len(name) > 1 && len(name) < longest && name[0] == ' ' && !isUnit(name[1:]) &&
		!strings.ContainsFunc(name, func(r rune) bool { return r != ' ' && r != '_' && !isLetter(byte(r)) }) {
		f.Name, p.i = strings.TrimSpace(name), p.i+len(name)
		p.keep(f)
	}
}

func isUnit(word string) bool {
	switch word {
	case "s", "ms", "sec", "secs", "seconds", "dB", "MB", "GB", "MiB", "GiB", "%":
		return true
	}
	return strings.HasSuffix(word, "/s") || strings.HasSuffix(word, "/sec") || strings.HasPrefix(word, "s/")
}

func (p *pairScanner) skipUnit() {
	for p.i < len(p.line) && (isWordByte(p.line[p.i]) || p.line[p.i] == '/') {
		p.i++
	}
}

// continuesAsText reports whether a number is only the start of a date, a
// time, a version or a hash.
func continuesAsText(rest string) bool {
	if len(rest) > 1 && strings.IndexByte(".:-", rest[0]) >= 0 && isDigit(rest[1]) {
		return true
	}
	i := 0
	for i < len(rest) && isLetter(rest[i]) {
		i++
	}
	return i > 0 && i < len(rest) && isDigit(rest[i])
}

func (p *pairScanner) separator() {
	assigns, tight := p.line[p.i] == '=' && arrowLength(p.line[p.i:]) == 0, p.i == p.end
	if strings.HasPrefix(p.line[p.i:], ":: ") { // without the space it is a scope, as in aten::add
		p.i++
	}
	p.i = skipSpaces(p.line, p.i+max(arrowLength(p.line[p.i:]), 1))
	if p.start < 0 && p.subject == "" || p.start >= 0 && (p.count() || p.parallel()) {
		return
	}
	n := scanValue(p.line[p.i:], true)
	isValue := n.length > 0 && !continuesAsText(p.line[p.i+n.length:])
	switch {
	case p.start < 0:
		if isValue {
			p.value(n, Field{Name: p.subject})
		}
		p.subject = ""
	case isValue && tight && isFileName(p.words()): // train.py:21
		p.start, p.i = -1, p.i+n.length
	case isValue:
		p.assigned = p.assigned || assigns && tight
		p.add(n, Field{Loose: assigns})
	case n.length > 0:
		p.start = -1
	case assigns && !strings.HasPrefix(p.line[p.i:], "{"):
		p.text()
	default:
		p.heading()
	}
}

func isFileName(words string) bool {
	return slices.Contains([]string{".py", ".cc", ".cpp", ".cu", ".go", ".jl", ".rs"}, path.Ext(words))
}

// text reads the value of name=text.
func (p *pairScanner) text() {
	name := p.words()
	p.start = -1
	if p.i < len(p.line) && (p.line[p.i] == '\'' || p.line[p.i] == '"') {
		p.i++
	}
	from := p.i
	p.skipWord()
	// The words before the name are prose, as in "Val mode=fast loss=1".
	p.note(name[:max(strings.LastIndexByte(name, ' '), 0)], false)
	p.record.Null = append(p.record.Null, name)
	if value := p.line[from:p.i]; labels(name, value) {
		p.note(value, true)
	} else if vocab.Lookup(name).Is(vocab.Split) && strings.HasPrefix(p.line[p.i:], "(") { // val=Metrics(loss=1)
		p.note(name, true)
	}
}

// heading takes the words before a colon that no number follows. They label
// what comes next, unless that is their own value, such as None.
func (p *pairScanner) heading() {
	words, from := p.words(), p.i
	p.skipWord()
	switch strings.ToLower(p.line[from:p.i]) {
	case "none", "null", "n/a", "na", "true", "false":
		p.start, p.record.Null = -1, append(p.record.Null, words)
		return
	}
	p.i = from
	if strings.HasPrefix(p.line[from:], "?") || strings.HasPrefix(p.line[from:], "-") {
		p.start = -1
		return
	}
	p.endWords(true)
	if vocab.Lookup(words).Is(vocab.Split) {
		p.section = words
	} else if vocab.Find(words, vocab.Split|vocab.Counter) == "" {
		p.topic = words
	}
}
