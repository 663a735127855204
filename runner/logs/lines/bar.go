package lines

import (
	"regexp"
	"strconv"
	"strings"
)

// Bar is a line that draws a progress bar.
type Bar struct {
	// Text is what the line says besides the drawing.
	Text string
	// Done of Total is the bar's count. Total is 0 if it is not known.
	Done, Total float64
	// Glued is another line that was printed onto the bar's end.
	Glued string
}

// CutBar takes a progress bar apart, if the line is one.
func CutBar(line string) (Bar, bool) {
	if strings.IndexByte(line, '/') < 0 {
		return Bar{}, false
	}
	if bar, ok := cutTimedBar(line); ok {
		return bar, true
	}
	return cutCountedBar(line)
}

// cutTimedBar reads "text: 50%|##  | 5/10 [00:01<00:01, 4.9it/s, more text]".
func cutTimedBar(line string) (bar Bar, ok bool) {
	open := strings.Index(line, " [")
	for open >= 0 && !startsWithClock(line[open+2:]) {
		next := strings.Index(line[open+2:], " [")
		if next < 0 {
			return bar, false
		}
		open += 2 + next
	}
	if open < 0 {
		return bar, false
	}
	start := strings.LastIndexAny(line[:open], " |") + 1
	count := line[start:open]
	if count == "" || !isDigit(count[0]) {
		return bar, false
	}
	bar.Done, bar.Total = readCount(count)
	before := line[:start]
	if picture := strings.LastIndex(before, "%|"); picture >= 0 {
		before = strings.TrimRight(before[:picture], "0123456789")
	} else if drawing, drawn := strings.CutSuffix(strings.TrimRight(before, " "), "|"); drawn {
		before = drawing[:max(strings.LastIndexByte(drawing, '|'), 0)]
	}
	bar.Text = strings.TrimRight(before, ": ")

	inside := line[open+2:]
	for i, depth := 0, 1; i < len(inside); i++ {
		if inside[i] == '[' {
			depth++
		} else if inside[i] == ']' {
			depth--
		}
		if depth == 0 {
			inside, bar.Glued = inside[:i], inside[i+1:]
		}
	}
	// The time and the rate come first.
	if parts := strings.SplitN(inside, ", ", 3); len(parts) == 3 {
		bar.Text += ", " + parts[2]
	}
	// What follows a comma or a dash is more of the bar's own text.
	if more := strings.TrimSpace(bar.Glued); more == "" || strings.IndexByte(",-|", more[0]) >= 0 {
		bar.Text, bar.Glued = bar.Text+bar.Glued, ""
	}
	return bar, true
}

// startsWithClock recognises "00:01<" and "1:00:01, ".
func startsWithClock(s string) bool {
	rest := strings.TrimLeft(s, "0123456789:")
	clock := s[:len(s)-len(rest)]
	return len(clock) >= 5 && clock[len(clock)-3] == ':' && (strings.HasPrefix(rest, "<") || strings.HasPrefix(rest, ", "))
}

var (
	picture = regexp.MustCompile(`(?:(\d+/\w+) +)?(?:\[[=>.# -]{8,}\]|[━╸╺]{5,})(?: +(\d+/\d+))?`)
	date    = regexp.MustCompile(`\d{4}[-/]\d\d[-/]\d\d \d\d:`)
)

// cutCountedBar reads "5/10 [====>....] text", with the count on either side.
func cutCountedBar(line string) (bar Bar, ok bool) {
	drawn := strings.Contains(line, "━")
	for _, start := range []string{"[=", "[>", "[.", "[#"} {
		drawn = drawn || strings.Contains(line, start)
	}
	if !drawn {
		return bar, false
	}
	at := picture.FindStringSubmatchIndex(line)
	if at == nil || at[2] < 0 && at[4] < 0 {
		return bar, false
	}
	bar.Done, bar.Total = readCount(line[max(at[2], at[4]):max(at[3], at[5])])
	after := line[at[1]:]
	if logged := date.FindStringIndex(after); logged != nil {
		after, bar.Glued = after[:logged[0]], after[logged[0]:]
	}
	before := line[:at[0]]
	if at[2] >= 0 && at[4] >= 0 {
		before = line[:at[3]] // of two counts, the first is the epoch's
	}
	bar.Text = before + "," + after
	return bar, true
}

// readCount reads "5/10", "5/?" or "5it".
func readCount(count string) (done, total float64) {
	before, after, _ := strings.Cut(strings.TrimSuffix(count, "it"), "/")
	done, _ = strconv.ParseFloat(before, 64)
	total, _ = strconv.ParseFloat(after, 64)
	return done, total
}
