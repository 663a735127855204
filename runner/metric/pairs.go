package metric

import (
	"regexp"
	"strings"
)

// prefix is one piece of what logging or a Ray worker puts before a line.
var prefix = regexp.MustCompile(`^(` +
	`\([^()]*pid=\d+[^()]*\)` + // (PPO pid=123)
	`|[IWE]\d{4} [\d:.]+ +\d+ \S+\]` + // glog
	`|\[?(\d{2,4}[-/]\d\d[-/]\d{2,4}[ T])?\d\d:\d\d:\d\d([.,]\d+)?(Z|[+-]\d\d:?\d\d| [AP]M)?\]?( [-|]|:)?` +
	`|(INFO|DEBUG|WARNING):[\w.]+:` +
	`|([\w.]+ [-|] )?\[?(INFO|DEBUG|WARNING)\]?( +[-|]( [\w.:<>]+ -)?|:)?` +
	`) ?`)

// stripPrefix keeps the indentation that follows a prefix.
func stripPrefix(line string) string {
	for line != "" && (isDigit(line[0]) || strings.IndexByte("([IDWE", line[0]) >= 0 || strings.Contains(line, "INFO")) {
		n := len(prefix.FindString(line))
		if n == 0 {
			break
		}
		line = line[n:]
	}
	return line
}

// scanPairs finds the fields of one line: dicts, and numbers after a name and
// "=", ":" or a space. A name is all the words back to the last punctuation
// or number, so that "train loss" is never taken for "loss".
func scanPairs(line string, fields []field) []field {
	p := pairScanner{line: line, fields: fields, start: -1, first: len(fields)}
	for p.i < len(line) {
		switch c := line[p.i]; {
		case c == '{':
			p.dict()
		case c == ' ':
			if p.i++; strings.HasPrefix(line[p.i:], " ") && !p.valueFollows() {
				p.start = -1
			}
		case c == '=' || c == ':':
			p.separator(c)
		case p.number():
		case isNameByte(line, p.i) && c != '-':
			p.word()
		case (c == '\'' || c == '"') && p.start >= 0 && strings.HasPrefix(line[p.i+1:], ":"):
			p.i++
		default:
			p.i, p.start = p.i+1, -1
		}
	}
	return p.fields
}

type pairScanner struct {
	line   string
	i      int
	fields []field
	first  int // the first field of this line
	// start and end bound the name so far; start is -1 when there is none.
	start, end int
	// qualifier is a word such as "Validation" that heads the pairs after it.
	qualifier string
	dicts     int
}

// isNameByte accepts the likes of eval/acc@5, validation_0-auc and valid_1's.
func isNameByte(line string, i int) bool {
	switch c := line[i]; {
	case isWordByte(c):
		return true
	case c >= 0x80:
		// Letters of any script, but not arrows, boxes and bars (U+2000 to U+2FFF).
		for i > 0 && line[i]&0xC0 == 0x80 {
			i--
		}
		return line[i] != 0xE2
	default:
		return strings.IndexByte("/.-@'", c) >= 0 && i > 0 && i+1 < len(line) && isWordByte(line[i-1]) && isWordByte(line[i+1])
	}
}

func (p *pairScanner) word() {
	if p.start < 0 {
		p.start = p.i
	}
	for p.i < len(p.line) && isNameByte(p.line, p.i) {
		p.i++
	}
	// A short tag belongs to the name, as in AP[.5] and mAP50(B).
	if rest := p.line[p.i:min(p.i+12, len(p.line))]; strings.HasPrefix(rest, "(") {
		if shut := strings.IndexByte(rest, ')'); shut > 0 && strings.IndexAny(rest[shut+1:], ":=") == 0 {
			p.i += shut + 1
		}
	}
	p.end = p.i
}

func (p *pairScanner) valueFollows() bool {
	rest := p.line[p.i:min(p.i+40, len(p.line))]
	rest = strings.TrimLeft(rest, " ")
	_, n := scanPlainNumber(rest, false)
	return n > 0 || strings.IndexAny(rest, ":=") == 0
}

// number reads a number that stands by itself, which is the value of the words
// before it unless it has a unit, like 30ms.
func (p *pairScanner) number() bool {
	value, n := scanNumber(p.line[p.i:], true)
	if n == 0 {
		return false
	}
	rest := p.line[p.i+n:]
	switch {
	case rest != "" && (isWordByte(rest[0]) || len(rest) > 1 && strings.IndexByte(".:-", rest[0]) >= 0 && isWordByte(rest[1]) && (rest[0] != ':' || isDigit(rest[1]))):
		p.i += n // a sign is no part of a word
		p.word()
		p.start = -1
		return true
	case p.start >= 0:
		p.add(value, false)
	case p.i == 1 && p.line[0] == '[' && strings.HasPrefix(rest, "]"):
		p.fields = append(p.fields, field{name: "round", value: value})
	}
	p.skipValue(n)
	return true
}

// skipValue also passes a unit, or the total in 3/10.
func (p *pairScanner) skipValue(n int) {
	for p.i += n; p.i < len(p.line) && (isWordByte(p.line[p.i]) || p.line[p.i] == '/'); {
		p.i++
	}
	p.start = -1
}

func (p *pairScanner) separator(c byte) {
	for p.i++; p.i < len(p.line) && (p.line[p.i] == ' ' || p.line[p.i] == '\t'); {
		p.i++
	}
	if p.start < 0 {
		return
	}
	name := p.line[p.start:p.end]
	// Epoch: [3/10]
	if strings.HasPrefix(p.line[p.i:], "[") && isCounterName(name) {
		p.i++
	}
	if value, n := scanNumber(p.line[p.i:], true); n > 0 && !continuesAsText(p.line[p.i+n:]) {
		last := name[strings.LastIndexByte(name, ' ')+1:]
		p.add(value, c == '=' || strings.ContainsAny(last, "_/"))
		p.skipValue(n)
		return
	}
	if c == ':' && isSplit(name) {
		p.qualifier = name
	}
	p.start = -1
}

// continuesAsText reports whether a number is only the start of a date, a
// time, a version or a hash.
func continuesAsText(rest string) bool {
	if len(rest) > 1 && strings.IndexByte(".:-", rest[0]) >= 0 && isDigit(rest[1]) {
		return true
	}
	unit := strings.TrimLeftFunc(rest, func(r rune) bool { return r < 0x80 && isLetter(byte(r)) })
	return len(unit) < len(rest) && unit != "" && isDigit(unit[0])
}

func isCounterName(name string) bool { return hasWord(name, "epoch") || hasWord(name, "step") }

// isSplit reports whether a heading names a part of the data.
func isSplit(heading string) bool {
	switch strings.ToLower(heading) {
	case "train", "training", "val", "valid", "validation", "test", "eval":
		return true
	}
	return false
}

func (p *pairScanner) add(value float64, loose bool) {
	name := p.line[p.start:p.end]
	if p.qualifier != "" {
		name = p.qualifier + "/" + name
	}
	// A line that opens with "best" repeats an earlier evaluation.
	if len(p.fields) == p.first && !strings.EqualFold(name, "best") && hasWord(p.line[:p.end], "best") {
		if p.qualifier = "best " + p.qualifier; !hasWord(name, "best") {
			name = "best " + name
		}
	}
	p.fields = append(p.fields, field{name, value, loose})
}

func (p *pairScanner) dict() {
	// Each try may read to the end of the line, so a line of braces gets few.
	const mostTries = 8
	n := 0
	if p.dicts++; p.dicts <= mostTries {
		prefix := ""
		if p.qualifier != "" {
			prefix = p.qualifier + "/"
		} else if hasWord(p.line[:p.i], "best") {
			prefix = "best "
		}
		p.fields, n = scanDict(p.line[p.i:], prefix, p.fields)
	}
	// Half a JSON object must not be read as pairs: its last number may be cut.
	if n == 0 && strings.HasPrefix(p.line[p.i:], `{"`) {
		n = len(p.line) - p.i
	}
	p.i, p.start = p.i+max(n, 1), -1
}
