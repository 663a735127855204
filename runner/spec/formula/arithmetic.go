package formula

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/expr-lang/expr/vm/runtime"
)

var operations = map[string]func(a, b any) any{
	"+": runtime.Add, "-": runtime.Subtract, "*": runtime.Multiply,
	"/": func(a, b any) any { return runtime.Divide(a, b) },
}

// arithmetic takes an operator and its two operands. As in Python, lists can be
// joined and repeated.
func arithmetic(arguments ...any) (any, error) {
	operator, a, b := arguments[0].(string), arguments[1], arguments[2]
	left, leftIsList := a.([]any)
	right, rightIsList := b.([]any)
	switch {
	case operator == "+" && leftIsList && rightIsList:
		return slices.Concat(left, right), checkSize(size(left) + size(right))
	case operator == "*" && leftIsList:
		return repeat(left, b)
	case operator == "*" && rightIsList:
		return repeat(right, a)
	}
	result := operations[operator](a, b)
	x, isFloat := result.(float64)
	if !isFloat {
		return result, nil
	}
	scale := math.Abs(x)
	if operator == "+" || operator == "-" {
		scale = max(math.Abs(runtime.ToFloat64(a)), math.Abs(runtime.ToFloat64(b)))
	}
	return onPaper(x, scale), nil
}

func repeat(list []any, count any) (any, error) {
	n, ok := count.(int)
	if !ok || n < 0 {
		return nil, fmt.Errorf("a list is repeated a whole number of times, not %v", count)
	}
	if err := checkSize(size(list) * min(n, mostBytes+1)); err != nil {
		return nil, err
	}
	return slices.Repeat(list, n), nil
}

// onPaper returns the short decimal that x misses only by the rounding of binary
// numbers as large as scale, or else x. So 0.7 + 0.2 is 0.9, and 1 - 0.9 - 0.1 is 0.
func onPaper(x, scale float64) float64 {
	const digits, roundoff = 12, 0x1p-51
	if scale == 0 || math.IsInf(scale, 0) || math.IsNaN(scale) || x == math.Trunc(x) {
		return x
	}
	decimals := max(digits-1-int(math.Floor(math.Log10(scale))), 0)
	short, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'f', decimals, 64), 64)
	switch {
	case math.Abs(short-x) > roundoff*scale:
		return x
	case short == 0:
		return 0 // and never -0
	}
	return short
}

// These keep values that are built from one another from growing without end.
const (
	mostBytes = 64 << 10
	mostItems = 2048
	itemSize  = mostBytes / mostItems
)

func checkSize(bytes int) error {
	if bytes > mostBytes {
		return fmt.Errorf("it gives a value of more than %d items or %d KiB", mostItems, mostBytes>>10)
	}
	return nil
}

// size counts the bytes of a value's texts, and itemSize for each item within it.
func size(value any) (bytes int) {
	switch value := value.(type) {
	case string:
		bytes = len(value)
	case []any:
		for _, item := range value {
			bytes += itemSize + size(item)
		}
	case map[string]any:
		for key, item := range value {
			bytes += itemSize + len(key) + size(item)
		}
	}
	return bytes
}
