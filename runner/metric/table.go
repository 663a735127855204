package metric

import (
	"slices"
	"strings"
)

// table reads tables drawn with bars: those with a name and a value on each
// row, under sections such as "rollout/", and those with names on top.
type table struct {
	section string
	columns []string
}

var tableBars = strings.NewReplacer("│", "|", "┃", "|")

// isBorder reports whether the line only draws a table's edge.
func isBorder(line string) bool {
	return len(line) >= 3 && !strings.ContainsFunc(line, func(r rune) bool {
		return !strings.ContainsRune("-+=|: ", r) && (r < '─' || r > '╿')
	})
}

func cellsOf(line string) ([]string, bool) {
	if !strings.HasPrefix(line, "|") && !strings.HasPrefix(line, "│") && !strings.HasPrefix(line, "┃") {
		return nil, false
	}
	inner, closed := strings.CutSuffix(tableBars.Replace(line)[1:], "|")
	cells := strings.Split(inner, "|")
	// One cell may hold columns that only spaces divide.
	if len(cells) == 1 {
		cells = slices.DeleteFunc(strings.Split(inner, "  "), func(cell string) bool { return strings.TrimSpace(cell) == "" })
	}
	return cells, closed && len(cells) >= 2
}

// row returns the fields of one row, and whether they are a record by themselves.
func (t *table) row(cells []string, fields []field) (_ []field, whole bool) {
	name := strings.TrimSpace(cells[0])
	_, numbered := parseCell(name)
	hasNumber := slices.ContainsFunc(cells, func(cell string) bool { _, ok := parseCell(cell); return ok })
	switch {
	case len(cells) == 2 && strings.HasSuffix(name, "/"):
		t.section = name
	case !hasNumber:
		t.columns = cells
	case len(cells) == len(t.columns) && (len(cells) > 2 || numbered):
		for i, cell := range cells {
			if value, ok := parseCell(cell); ok {
				fields = append(fields, field{name: strings.TrimSpace(t.columns[i]), value: value})
			}
		}
		return fields, true
	case len(cells) == 2 && !numbered:
		if !strings.HasPrefix(cells[0], "  ") {
			t.section = ""
		}
		value, _ := parseCell(cells[1])
		fields = append(fields, field{name: t.section + name, value: value})
	}
	return fields, false
}

// block reads lines that each hold one "key: value", nested by indentation.
type block struct{ open []heading }

type heading struct {
	indent int
	path   string // with a closing slash
}

// line returns the line's field, if it has a number. ok is false for a line
// that is no part of a block.
func (b *block) line(line string, fields []field) (_ []field, ok bool) {
	body := strings.TrimLeft(line, " ")
	indent := len(line) - len(body)
	key, rest, found := strings.Cut(body, ":")
	if len(b.open) > 0 && strings.HasPrefix(body, "- ") {
		return fields, true // an item of a list
	}
	if !found || key == "" || strings.ContainsAny(key, " \t=[{(\"'") || rest != "" && rest[0] != ' ' {
		return fields, false
	}
	rest = strings.TrimSpace(rest)
	value, isNumber := parseCell(strings.Replace(strings.Replace(rest, ".nan", "nan", 1), ".inf", "inf", 1))
	if !isNumber && rest != "{}" && strings.ContainsAny(rest, " \t={") {
		return fields, false
	}
	b.open = slices.DeleteFunc(b.open, func(h heading) bool { return h.indent >= indent })
	if len(b.open) > 0 {
		key = b.open[len(b.open)-1].path + key
	}
	if isNumber {
		fields = append(fields, field{name: key, value: value})
	} else if rest == "" && len(b.open) < maxDepth {
		b.open = append(b.open, heading{indent, key + "/"})
	}
	return fields, true
}
