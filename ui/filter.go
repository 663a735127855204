package ui

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"sweeptui/runner/store/event"
	"sweeptui/runner/store/state"
	"sweeptui/text"
)

// filter is conditions that must all hold.
type filter []condition

type condition func(*scene, *state.Trial) bool

func (f filter) matches(c *scene, t *state.Trial) bool {
	return !slices.ContainsFunc(f, func(holds condition) bool { return !holds(c, t) })
}

// operatorIn finds a comparison's sign, with any spaces around it.
var operatorIn = regexp.MustCompile(`\s*([<>!=]=|[<>=])\s*`)

// parseFilter reads words such as "pruned", "adam" and "lr>0.01". It leaves out
// a word that it returns a mistake for, so a half-typed one hides no row.
func parseFilter(source string, columns []column) (f filter, mistake error) {
	for word := range strings.FieldsSeq(operatorIn.ReplaceAllString(strings.ToLower(source), "$1")) {
		if holds, err := parseCondition(word, columns); err != nil {
			mistake = cmp.Or(mistake, err)
		} else {
			f = append(f, holds)
		}
	}
	return f, mistake
}

func parseCondition(word string, columns []column) (condition, error) {
	if status := event.Status(word); slices.Contains(event.Statuses, status) {
		return func(c *scene, t *state.Trial) bool { return c.Status(t) == status }, nil
	}
	sign := operatorIn.FindStringIndex(word)
	if sign == nil {
		return mentions(word), nil
	}
	name, operator, operand := word[:sign[0]], word[sign[0]:sign[1]], word[sign[1]:]
	col, err := columnNamed(name, columns)
	switch {
	case err != nil && operator == "=":
		return mentions(word), nil
	case err != nil:
		return nil, err
	case operand == "":
		return nil, fmt.Errorf("%s needs a value", word)
	}
	return comparison(col, operator, operand)
}

func mentions(word string) condition {
	return func(c *scene, t *state.Trial) bool {
		all := fmt.Sprintf("#%d %s %s %s %s", t.ID, c.Status(t), t.Reason, text.Point(t.Point), c.Why(t))
		return strings.Contains(strings.ToLower(all), word)
	}
}

// columnNamed also takes the last part of a name such as model.lr, if only one
// ends so. A parameter comes before a built-in column of the same name.
func columnNamed(name string, columns []column) (column, error) {
	var known, endings []string
	var found column
	for _, col := range slices.Backward(columns) {
		switch full := strings.ToLower(col.name); {
		case col.field == nil:
			continue
		case name == full, name != "" && name == col.alias:
			return col, nil
		case strings.HasSuffix(full, "."+name), strings.HasSuffix(full, "/"+name):
			found, endings = col, append(endings, col.name)
		}
		known = append(known, col.name)
	}
	switch len(endings) {
	case 0:
		return found, fmt.Errorf("no column is called %q; %s", name, text.Suggest(name, known))
	case 1:
		return found, nil
	}
	return found, fmt.Errorf("%q may mean %s", name, text.List(endings, 4))
}

// comparison holds for no row that lacks a value. A cell equals what it shows,
// as well as the exact value behind it.
func comparison(col column, operator, operand string) (condition, error) {
	bound, err := strconv.ParseFloat(operand, 64)
	if length, notTime := time.ParseDuration(operand); err != nil && notTime == nil && col.name == "time" {
		bound, err = length.Seconds(), nil
	}
	if err != nil {
		bound = math.NaN()
	}
	if operator == "=" || operator == "==" || operator == "!=" {
		return func(_ *scene, t *state.Trial) bool {
			f := col.field(t)
			equal := f.number == bound || strings.EqualFold(f.text, operand) || strings.EqualFold(col.cell(t), operand)
			if operator == "!=" {
				return !equal && !f.missing()
			}
			return equal
		}, nil
	}
	if math.IsNaN(bound) {
		return nil, fmt.Errorf("%q is not a number, so it cannot follow %s", operand, operator)
	}
	return func(_ *scene, t *state.Trial) bool {
		x := col.field(t).number
		return x < bound && operator[0] == '<' || x > bound && operator[0] == '>' || x == bound && strings.HasSuffix(operator, "=")
	}, nil
}
