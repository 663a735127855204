package command

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// quoting is the place in a script where a placeholder stands.
type quoting uint8

const (
	inComment quoting = iota
	bare
	bareAndTouchy // where even letters and digits could become syntax
	inSingleQuotes
	inDollarQuotes
	inDoubleQuotes
	inArithmetic
	inLiteralDocument
	// Where no quoting is both safe and portable, the value goes through a variable.
	viaVariable
	viaQuotedVariable
)

// A marker stands in for a placeholder while the script is parsed. Its ends
// are private-use characters, which the shell takes for part of a word.
const markerFormat = "\uE000%d\uE001"

var marker = regexp.MustCompile("\uE000([0-9]+)\uE001")

// ParseScript reads a shell script, and has a real parser tell how each
// placeholder is quoted.
func ParseScript(source string, names []string) (*Command, error) {
	t, err := Parse(source, names)
	c := &Command{script: t}
	if err != nil {
		return c, err
	}
	marked := t.fill(func(i int, _ part) string { return fmt.Sprintf(markerFormat, i) })
	file, err := parseShell(marked)
	if err != nil {
		return c, fmt.Errorf("the shell could not read it (%s); mend it, or write it as a list of arguments", marker.ReplaceAllString(err.Error(), "{...}"))
	}
	var path []syntax.Node
	syntax.Walk(file, func(node syntax.Node) bool {
		if node == nil {
			path = path[:len(path)-1]
			return true
		}
		path = append(path, node)
		t.place(path)
		return true
	})
	c.firstWords = firstWords(file)
	c.direct = plainWords(file) != nil && len(c.firstWords) > 0 && startsWithoutShell(c.firstWords[0])
	return c, nil
}

// mostBrackets may be open at once. The parser needs a deep stack for each.
const mostBrackets = 1000

func parseShell(script string) (*syntax.File, error) {
	open := 0
	for _, c := range []byte(script) {
		switch c {
		case '(', '[', '{':
			open++
		case ')', ']', '}':
			open = max(open-1, 0)
		}
		if open > mostBrackets {
			return nil, fmt.Errorf("it nests more than %d levels deep", mostBrackets)
		}
	}
	return syntax.NewParser(syntax.Variant(syntax.LangBash)).Parse(strings.NewReader(script), "")
}

// place records the quoting of each marker in the last node of the path.
func (t *Template) place(path []syntax.Node) {
	var content string
	switch leaf := path[len(path)-1].(type) {
	case *syntax.Lit:
		content = leaf.Value
	case *syntax.SglQuoted:
		content = leaf.Value
	}
	for _, match := range marker.FindAllStringSubmatch(content, -1) {
		if i, _ := strconv.Atoi(match[1]); i < len(t.parts) {
			t.parts[i].quoting, t.parts[i].ends = quotingAt(path)
		}
	}
}

func quotingAt(path []syntax.Node) (q quoting, ends string) {
	q = bare
	if single, ok := path[len(path)-1].(*syntax.SglQuoted); ok {
		q = inSingleQuotes
		if single.Dollar {
			q = inDollarQuotes
		}
	}
	for i := len(path) - 2; i >= 0; i-- {
		child := path[i+1]
		switch node := path[i].(type) {
		case *syntax.DblQuoted:
			if q == bare {
				q = inDoubleQuotes
			}
		case *syntax.ArithmExp, *syntax.ArithmCmd, *syntax.LetClause, *syntax.CStyleLoop:
			return inArithmetic, ""
		case *syntax.BinaryTest:
			if slices.Contains([]string{"-eq", "-ne", "-lt", "-le", "-gt", "-ge"}, node.Op.String()) {
				return inArithmetic, ""
			}
			if q == bare {
				q = bareAndTouchy
			}
		case *syntax.Assign:
			if isNode(child, node.Index) {
				return inArithmetic, ""
			}
		case *syntax.ParamExp:
			if isNode(child, node.Index) || node.Slice != nil {
				return inArithmetic, ""
			}
			return throughVariable(q), ""
		case *syntax.Redirect:
			if child == syntax.Node(node.Hdoc) {
				if word := node.Word.Lit(); word != "" && !strings.Contains(word, `\`) {
					return viaVariable, ""
				}
				return inLiteralDocument, unquoted(node.Word)
			}
		case *syntax.CallExpr:
			if q == bare && len(node.Args) > 0 && child == syntax.Node(node.Args[0]) {
				q = bareAndTouchy
			}
		case *syntax.Stmt:
			// Backquotes read their content twice; $(...) starts afresh.
			if slices.ContainsFunc(path[:i], isBackquoted) {
				return throughVariable(q), ""
			}
			return q, ""
		}
	}
	return q, ""
}

func isNode(node syntax.Node, index syntax.ArithmExpr) bool { return node == syntax.Node(index) }

func isBackquoted(node syntax.Node) bool {
	subst, ok := node.(*syntax.CmdSubst)
	return ok && subst.Backquotes
}

func throughVariable(q quoting) quoting {
	switch q {
	case inDoubleQuotes:
		return viaVariable
	case inSingleQuotes, inDollarQuotes:
		return inArithmetic // no safe way is left, so only a number passes
	}
	return viaQuotedVariable
}

func unquoted(word *syntax.Word) string {
	var out strings.Builder
	_ = syntax.NewPrinter().Print(&out, word) // to memory
	return strings.NewReplacer(`'`, "", `"`, "", `\`, "").Replace(out.String())
}

var (
	number = regexp.MustCompile(`^-?[0-9]+(\.[0-9]+)?$`)
	// sticky is text that an unquoted word right after it would become part of.
	sticky = regexp.MustCompile(`(\$\w*|~[\w-]*|\\|[<>]&)$`)
)

// shell fills in the values, each quoted for where it stands.
func (t *Template) shell(v Values) (string, error) {
	var variables string
	var errs []error
	script := t.fill(func(i int, p part) string {
		words := v.words(p)
		joined := strings.Join(words, " ")
		after := t.tail
		if i+1 < len(t.parts) {
			after = t.parts[i+1].before
		}
		touchy := p.quoting == bareAndTouchy || sticky.MatchString(p.before) || strings.IndexAny(after, "<>") == 0
		// A backslash left open would escape the quote that follows.
		pad := strings.Repeat(`\`, (len(p.before)-len(strings.TrimRight(p.before, `\`)))%2)
		inQuotes := func(shut, open string) string {
			if isInert(joined) && !touchy {
				return joined
			}
			return shut + quoteAlways(joined) + open
		}
		switch p.quoting {
		case bare, bareAndTouchy:
			for w, word := range words {
				words[w] = Quote(word)
				if touchy {
					words[w] = quoteAlways(word)
				}
			}
			return pad + strings.Join(words, " ")
		case inSingleQuotes:
			return inQuotes(`'`, `'`)
		case inDollarQuotes:
			return pad + inQuotes(`'`, `$'`)
		case inDoubleQuotes:
			return pad + inQuotes(`"`, `"`)
		case viaVariable, viaQuotedVariable:
			variables += fmt.Sprintf("sweeptui_%d=%s; ", i, Quote(joined))
			if p.quoting == viaVariable {
				return fmt.Sprintf("%s${sweeptui_%d}", pad, i)
			}
			return fmt.Sprintf(`%s"${sweeptui_%d}"`, pad, i)
		case inArithmetic:
			if !number.MatchString(joined) {
				errs = append(errs, fmt.Errorf("{%s} stands where the shell would evaluate it, so it must be a number, not %q; assign it to a shell variable first", p.name, joined))
			}
			return joined
		case inLiteralDocument:
			if strings.Contains(joined, "\n") && strings.Contains(joined, p.ends) || strings.TrimSpace(joined) == p.ends {
				errs = append(errs, fmt.Errorf("{%s} could end the here-document %s early; choose another word to end it", p.name, p.ends))
			}
			return joined
		}
		return "{" + p.name + "}"
	})
	return variables + script, errors.Join(errs...)
}
