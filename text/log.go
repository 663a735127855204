package text

import (
	"io"
	"os"
	"regexp"
	"strings"
)

var escapeSequence = regexp.MustCompile(`\x1b(\[[0-?]*[ -/]*[@-~]|\][^\a\x1b]*(\a|\x1b\\)|[ -/]*[0-~])`)

// StripEscapes removes a terminal's escape sequences, such as colours.
func StripEscapes(s string) string {
	if !strings.Contains(s, "\x1b") {
		return s
	}
	return escapeSequence.ReplaceAllString(s, "")
}

// Tail returns the lines in the last size bytes of a log, as a terminal would
// have left them: clean, and with each progress bar in its last state. It
// reads nothing before the offset from. A log that cannot be read is empty.
func Tail(path string, from, size int64) []string {
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	end, _ := file.Seek(0, io.SeekEnd)
	start := max(from, end-size)
	data, _ := io.ReadAll(io.NewSectionReader(file, start, max(end-start, 0)))

	var lines []string
	climbed := false
	for line := range strings.Lines(string(data)) {
		// A nested bar moves the cursor up after each redraw, for the next to replace it.
		if climbed {
			lines = lines[:len(lines)-1]
		}
		climbed = strings.HasSuffix(line, "\x1b[A\n")
		lines = append(lines, lastState(line))
	}
	if start > from && len(lines) > 1 {
		return lines[1:] // the first is cut
	}
	return lines
}

func lastState(line string) string {
	const longest = 2000
	for {
		cut := strings.LastIndexByte(line, '\r')
		state := line[cut+1:]
		state = strings.TrimRight(Clean(state[:min(len(state), longest)]), " ")
		if state != "" || cut < 0 {
			return state
		}
		line = line[:cut]
	}
}

// LastLines returns up to n of a log's last lines that are not blank.
func LastLines(path string, from int64, n int) []string {
	var lines []string
	for _, line := range Tail(path, from, 16<<10) {
		if line != "" {
			lines = append(lines, Shorten(line, 300))
		}
	}
	return lines[max(len(lines)-n, 0):]
}
