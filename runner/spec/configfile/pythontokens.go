package configfile

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// span is a range of bytes in a source.
type span struct{ from, to int }

type token struct {
	span
	text string
	// depth counts the brackets around the token.
	depth int
}

// tokens are a statement, or a part of one.
type tokens []token

// statement is one logical line of Python, or a part of one between semicolons.
type statement struct {
	indent, line int
	tokens       tokens
}

var pythonToken = regexp.MustCompile(`(?s)#[^\n]*|\\\n|` +
	`[rRbBuUfFtT]{0,2}(?:"""(?:\\.|[^\\])*?"""|'''(?:\\.|[^\\])*?'''|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*')|` +
	`(?:\d[\d_]*\.?|\.\d)[\d_]*(?:[eE][-+]?\d)?\w*|[\pL_][\pL\d_]*|[-+*/%&|^@<>=!:]=|[^ \t\f\r]`)

// statementsOf splits a source into statements. It does not check their syntax.
func statementsOf(source []byte) ([]statement, error) {
	var all []statement
	var current statement
	var open []int
	line, counted := 1, 0
	for _, match := range pythonToken.FindAllIndex(source, -1) {
		t := token{span{match[0], match[1]}, string(source[match[0]:match[1]]), len(open)}
		switch t.text[0] {
		case '#', '\\':
			continue
		case '\n', ';':
			if len(open) == 0 && len(current.tokens) > 0 {
				all, current.tokens = append(all, current), nil
			}
			if t.text == "\n" && len(open) == 0 {
				current.indent = len(source[t.to:]) - len(bytes.TrimLeft(source[t.to:], " \t"))
			}
			continue
		case '(', '[', '{':
			open = append(open, t.from)
		case ')', ']', '}':
			open = open[:max(len(open)-1, 0)]
			t.depth = len(open)
		}
		if len(open) > mostDepth {
			return nil, errTooLarge
		}
		if len(current.tokens) == 0 {
			line, counted = line+bytes.Count(source[counted:t.from], []byte("\n")), t.from
			current.line = line
		}
		current.tokens = append(current.tokens, t)
	}
	if len(open) > 0 {
		return nil, fmt.Errorf("line %d: a bracket is never closed", 1+bytes.Count(source[:open[0]], []byte("\n")))
	}
	if len(current.tokens) > 0 {
		all = append(all, current)
	}
	return all, nil
}

// String returns the tokens without the spaces between them.
func (ts tokens) String() string {
	var text strings.Builder
	for _, t := range ts {
		text.WriteString(t.text)
	}
	return text.String()
}

func (ts tokens) span() span { return span{ts[0].from, ts[len(ts)-1].to} }

// cut splits at the first separator that lies within no further brackets.
func (ts tokens) cut(separator string) (before, after tokens, found bool) {
	i := slices.IndexFunc(ts, func(t token) bool { return t.text == separator && t.depth == ts[0].depth })
	if i < 0 {
		return ts, nil, false
	}
	return ts[:i], ts[i+1:], true
}

// items splits at commas.
func (ts tokens) items() (items []tokens) {
	for len(ts) > 0 {
		var item tokens
		if item, ts, _ = ts.cut(","); len(item) > 0 {
			items = append(items, item)
		}
	}
	return items
}

// enclosed splits tokens that end in a pair of brackets into what stands before
// the pair, its opening bracket, and what it holds.
func (ts tokens) enclosed() (before tokens, bracket string, inside tokens) {
	last := len(ts) - 1
	if last < 1 || !slices.Contains([]string{")", "]", "}"}, ts[last].text) {
		return ts, "", nil
	}
	i := last - 1
	for i > 0 && ts[i].depth > ts[last].depth {
		i--
	}
	return ts[:i], ts[i].text, ts[i+1 : last]
}
