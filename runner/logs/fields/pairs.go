package fields

import (
	"strings"

	"sweeptui/runner/logs/vocab"
)

// pairScanner finds the fields of one line: dicts, and numbers after a name and
// "=", ":" or a space. A name is all the words back to the last punctuation or
// number, so that "train loss" is never taken for "loss". Words that name no
// number go to the context.
type pairScanner struct {
	context
	line   string
	i      int
	record *Record
	// start and end bound the words so far; start is -1 when there are none.
	start, end int
	// subject is the "loss" of "loss at step 3: 0.5", until its value comes.
	subject string
	// assigned means that the line has a tight "=", as programs write it.
	assigned bool
	// dicts counts the braces that started no dict.
	dicts int
	// next takes the record of each dict but the last in a list of them, and
	// listed says that it has.
	next   func()
	listed bool
}

// longestName bounds the words that are taken together, in bytes.
const longestName = 300

func (p *pairScanner) scan() {
	p.start = -1
	for p.i < len(p.line) {
		switch c := p.line[p.i]; {
		case c == ' ' || c == '\t':
			p.space()
		case c == '=' || c == ':':
			p.separator()
		case c == '{':
			p.dict()
		case c == '[' || c == '(' || c == '#' || c == '@':
			p.bracket()
		case p.number():
		case isNameByte(p.line, p.i) && c != '-':
			p.word()
		case p.start >= 0 && p.link():
		default:
			p.endWords(c == ']' && p.start > 0 && p.line[p.start-1] == '[')
			p.i++
		}
	}
	p.endWords(false)
}

func (p *pairScanner) words() string { return p.line[p.start:p.end] }

// endWords takes the words so far for context, since no number followed.
func (p *pairScanner) endWords(marked bool) {
	if p.start < 0 {
		return
	}
	words := p.words()
	parenthesis := p.start > 0 && p.line[p.start-1] == '('
	if p.measured && (parenthesis || strings.Trim(p.line[p.end:], "]). ") == "") && onlySplit(words) {
		p.labelEarlier(words)
	} else {
		p.note(words, marked)
	}
	p.start = -1
}

// space passes a gap. A wide one ends a name, unless the value comes next.
func (p *pairScanner) space() {
	from := p.i
	p.i = skipSpaces(p.line, p.i)
	if p.start < 0 || p.i == from+1 && p.line[from] == ' ' || p.i == len(p.line) {
		return
	}
	if strings.IndexByte(":=[(", p.line[p.i]) < 0 && scanNumber(p.line[p.i:], false).length == 0 {
		p.endWords(false)
	}
}

// isNameByte accepts the likes of eval/acc@5, validation_0-auc and valid_1's.
func isNameByte(line string, i int) bool {
	switch c := line[i]; {
	case isWordByte(c):
		return true
	case c >= 0x80:
		// Letters of any script, but not ±, arrows, boxes, emoji or wide punctuation.
		for n := 0; n < 3 && i > 0 && line[i]&0xC0 == 0x80; n++ {
			i--
		}
		return line[i] != 0xC2 && line[i] != 0xE2 && line[i] < 0xEF
	default:
		return strings.IndexByte("/.-@'", c) >= 0 && i > 0 && i+1 < len(line) && isWordByte(line[i-1]) &&
			(isWordByte(line[i+1]) || c == '@' && line[i+1] == '.')
	}
}

func (p *pairScanner) skipWord() {
	for p.i < len(p.line) && (isWordByte(p.line[p.i]) || isNameByte(p.line, p.i) || p.line[p.i] == '.' && p.line[max(p.i-1, 0)] == '@') {
		p.i++
	}
}

func (p *pairScanner) word() {
	from := p.i
	p.skipWord()
	if p.start < 0 || p.i-p.start > longestName {
		p.start = from
	}
	p.end = p.i
	if !isDigit(p.line[p.i-1]) {
		return
	}
	// Epoch3, epoch_3 and Epoch3/10 are counters, unless they name a value.
	name := strings.TrimRight(p.line[from:p.i], "0123456789/")
	if bare := strings.TrimRight(name, "_-"); vocab.Lookup(bare).Is(vocab.Counter) && !strings.HasPrefix(p.line[p.i:], "=") {
		if n := scanNumber(p.line[from+len(name):], false); n.length > 0 {
			p.end, p.i = from+len(bare), from+len(name)
			p.add(n, Field{Titled: true})
		}
	}
}

// link passes what may join a name to its separator or value: the quote of
// 'loss': 1, the dash or arrow of "loss - 1", or the point of "Ep. 1".
func (p *pairScanner) link() bool {
	rest := p.line[p.i:]
	if rest[0] == '\'' || rest[0] == '"' {
		if after := strings.TrimLeft(rest[1:], " "); strings.HasPrefix(after, ":") || strings.HasPrefix(after, "=") {
			p.i++
			return true
		}
		// ('loss', 1), as a list of pairs has it.
		if strings.HasPrefix(rest[1:], ", ") && strings.HasSuffix(p.line[:p.start], "("+rest[:1]) {
			p.i += len("', ")
			return true
		}
		return false
	}
	length := arrowLength(rest)
	if strings.HasPrefix(rest, "- ") || strings.HasPrefix(rest, ". ") {
		length = 1
	}
	after := strings.TrimPrefix(rest[length:], " ")
	n := scanNumber(after, true)
	if length == 0 || n.length == 0 || n.length < len(after) && strings.IndexByte(" ,;%", after[n.length]) < 0 {
		return false
	}
	p.i = len(p.line) - len(after)
	return true
}

// arrowLength returns the length of the likes of -> and ==> at the start of a text, or 0.
func arrowLength(s string) int {
	for i := range len(s) {
		if s[i] == '>' && i > 0 {
			return i + 1
		} else if s[i] != '-' && s[i] != '=' {
			break
		}
	}
	return 0
}
