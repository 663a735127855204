package draft

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sweeptui/runner/logs"
)

var (
	printCall = regexp.MustCompile(`(?m)^\s*print\((.*,.*)\)\s*$`)
	// innerComma is one within brackets, which parts no columns.
	innerComma = regexp.MustCompile(`([(\[][^()\[\],]*),([^()\[\]]*[)\]])`)
	identifier = regexp.MustCompile(`[A-Za-z_]\w*`)
)

const bareNumber = `[-+.\denaif]+`

// columnsIn returns, for each line like print(epoch, loss.item(), test_acc) in a Python
// source, the names of the numbers that it prints.
func columnsIn(source []byte) (calls [][]string) {
	for _, call := range printCall.FindAllSubmatch(source, -1) {
		var names []string
		for argument := range strings.SplitSeq(innerComma.ReplaceAllString(string(call[1]), "$1 $2"), ",") {
			// The longest word is the one that says most, as in np.mean(val_acc).
			words := append(identifier.FindAllString(argument, -1), "x")
			if !strings.Contains(argument, "=") {
				names = append(names, slices.MaxFunc(words, func(a, b string) int { return len(a) - len(b) }))
			}
		}
		if len(names) > 1 {
			calls = append(calls, names)
		}
	}
	return calls
}

// readColumns returns the likeliest metric among numbers that were printed without
// names, which it takes from the call that printed them.
func readColumns(stdout string, calls [][]string, options []setting) (best printed) {
	output, _ := os.ReadFile(stdout) // no log has no columns
	named := filepath.Join(filepath.Dir(stdout), "columns.log")
	for _, names := range calls {
		rivals := func(other []string) bool { return len(other) == len(names) && !slices.Equal(other, names) }
		if slices.ContainsFunc(calls, rivals) {
			continue
		}
		var pairs bytes.Buffer
		row := regexp.MustCompile("(?m)" + rowPattern(names, "", ""))
		for _, line := range row.FindAll(output, -1) {
			for i, value := range bytes.Fields(line) {
				fmt.Fprintf(&pairs, "%s=%s ", names[i], value)
			}
			pairs.WriteByte('\n')
		}
		if os.WriteFile(named, pairs.Bytes(), 0o666) != nil {
			break
		}
		p := readPrinted(logs.Source{Streams: []logs.Stream{{Path: named}}}, options)
		if p.mode != "" && slices.Contains(names, p.metric) && p.beats(best) {
			best = p
			// A pattern reads only its own number.
			best.pattern, best.names, best.onTest = rowPattern(names, p.metric, p.step), nil, nil
		}
	}
	return best
}

// rowPattern matches a line of bare numbers, with groups for the metric and the step.
func rowPattern(names []string, metric, step string) string {
	cells := slices.Repeat([]string{bareNumber}, len(names))
	if i := slices.Index(names, metric); i >= 0 {
		cells[i] = "(" + bareNumber + ")"
	}
	if i := slices.Index(names, step); i >= 0 {
		cells[i] = "(?P<" + step + ">" + bareNumber + ")"
	}
	return "^" + strings.Join(cells, " ") + "$"
}
