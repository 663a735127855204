package lines

import (
	"regexp"
	"strings"
)

// pythonWarning has as its group the path of the file, and perhaps a value that
// the path is glued to.
var (
	pythonWarning = regexp.MustCompile(`([^\s=:]*)\.py:\d+: \w*Warning: `)
	leadingNumber = regexp.MustCompile(`^([-+]?\d*\.?\d+([eE][-+]?\d+)?%?|nan)`)
)

// CutWarning returns what stands on a line before one of Python's warnings. A
// warning's advice is full of names and numbers, none of them measured.
func CutWarning(line string) (before string, found bool) {
	if !strings.Contains(line, "Warning: ") {
		return line, false
	}
	match := pythonWarning.FindStringSubmatchIndex(line)
	if match == nil {
		return "", strings.Contains(line, ".py:")
	}
	before, path := line[:match[2]], line[match[2]:match[3]]
	if before == "" {
		return "", true
	}
	return strings.TrimRight(before+leadingNumber.FindString(path), " "), true
}
