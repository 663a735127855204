package lines

import (
	"slices"
	"strings"
)

// CutPrefix removes what a logger put before a line: its time, level and
// origin. The rest keeps its indentation. Since a logger's name may be all that
// tells two series apart, the plain words of the prefix are returned too.
func CutPrefix(line string) (logger, rest string) {
	// No prefix starts with a pair.
	if i := strings.IndexAny(line, " ={(["); i < 0 && !strings.Contains(line, ":") || i >= 0 && (line[i] == '=' || line[i] == '{') && !strings.Contains(line[:i], ":") {
		return "", line
	}
	const mostTokens, mostNames = 12, 2
	var names [mostTokens]string
	cut, named, kept := 0, 0, 0
	for at, n := 0, 0; n < mostTokens && named-kept <= mostNames; n++ {
		start, end := nextToken(line, at)
		token := line[start:end]
		if token == "" || start > 0 && at == 0 {
			break
		}
		at = end
		switch length, name := stamp(token, cut > 0); {
		case length > 0:
			names[named] = name
			named++
			cut, at, kept = start+length, start+length, named
		case token == "-" || token == "|" || token == ":":
			if n == 0 {
				return "", line
			}
		case isOrigin(token) && cut > 0 && named == kept, isModule(token) && strings.HasPrefix(line[end:], " - ") && named == kept:
			cut = end
		case isDigit(token[0]) || strings.ContainsAny(token, "={") || token[len(token)-1] == ':':
			n = mostTokens // the message has begun
		default:
			names[named] = token
			named++
		}
	}
	if cut == 0 {
		return "", line
	}
	return loggerName(names[:kept]), cutSeparator(line[cut:])
}

// nextToken finds the next word, or the next group in brackets.
func nextToken(line string, from int) (start, end int) {
	for start = from; start < len(line) && line[start] == ' '; {
		start++
	}
	rest := line[start:]
	if rest != "" && (rest[0] == '[' || rest[0] == '(') {
		if shut := strings.IndexAny(rest[:min(len(rest), 100)], "])"); shut > 0 {
			return start, start + shut + 1
		}
	}
	for end = start; end < len(line) && line[end] != ' ' && line[end] != '\t'; {
		end++
	}
	return start, end
}

var (
	levels   = []string{"INFO", "DEBUG", "WARNING", "WARN", "Info", "info"}
	calendar = strings.Fields("Mon Tue Wed Thu Fri Sat Sun Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec AM PM UTC")
)

// stamp returns how much of a token is a time, a date, a level or a process,
// and the logger's name if it holds one, as INFO:root: does.
func stamp(token string, inPrefix bool) (length int, name string) {
	inner := token
	if token[0] == '[' || token[0] == '(' {
		inner = strings.TrimSpace(token[1:max(len(token)-1, 1)])
		if strings.Contains(inner, "pid=") {
			return len(token), ""
		}
	}
	if inner == "" || inner[0] >= 'a' && inner != "info" {
		return 0, ""
	}
	level, origin, _ := strings.Cut(inner, ":")
	switch {
	case slices.Contains(levels, level):
		if name, _, found := strings.Cut(origin, ":"); found && inner == token {
			return len(level) + len(name) + 2, name
		}
		if origin == "" || inner != token {
			return len(token), ""
		}
		return len(level) + 1, ""
	case isTime(inner) && !strings.ContainsAny(inner, "=<;") && (inner != token || !isRow(token)), slices.Contains(calendar, inner):
		return len(token), ""
	case len(inner) == 5 && strings.IndexByte("IWE", inner[0]) >= 0 && isNumber(inner[1:]): // glog's level and date
		return len(token), ""
	case inPrefix && len(inner) >= 4 && isNumber(inner) && inner != token: // a process id
		return len(token), ""
	}
	return 0, ""
}

// isTime reports whether a text starts with a date, or holds a time of day.
func isTime(s string) bool {
	for i := 1; i+5 < len(s) && i < 30; i++ {
		mark := s[i]
		if (mark == ':' || i <= 4 && (mark == '-' || mark == '/')) && s[i+3] == mark && isDigit(s[i-1]) && isNumber(s[i+1:i+3]) && isNumber(s[i+4:i+6]) {
			return true
		}
	}
	return false
}

// isRow tells a row of CSV that starts with a time from a time with its milliseconds.
func isRow(token string) bool {
	_, after, found := strings.Cut(token, ",")
	return found && (strings.Contains(after, ",") || len(after) < 3 || !isNumber(after[:3]))
}

// isOrigin recognises a place in a program, such as train.py:12] or __main__,
// and the thread's id that glog puts before it.
func isOrigin(token string) bool {
	inner := strings.Trim(token, "[]()")
	colon := strings.LastIndexByte(inner, ':')
	return strings.HasPrefix(inner, "__") || colon > 0 && isNumber(inner[colon+1:]) && !isDigit(inner[0]) && (inner != token || strings.Contains(inner, ".")) ||
		len(token) >= 4 && isNumber(token)
}

// isModule recognises a logger that is named after its module, such as pkg.trainer.
func isModule(token string) bool {
	return strings.Contains(token, ".") && !isDigit(token[0]) && !strings.ContainsAny(token, ":=/([")
}

// loggerName leaves out the names that stand for the whole script.
func loggerName(names []string) (logger string) {
	for _, name := range names {
		name = strings.Trim(name, "[]()")
		if name != "" && !strings.ContainsAny(name, ".:") && !slices.Contains([]string{"root", "main", "__main__", "train"}, name) {
			logger = strings.TrimSpace(logger + " " + name)
		}
	}
	return logger
}

func cutSeparator(rest string) string {
	for _, separator := range []string{" - ", " | ", ": ", " "} {
		if after, found := strings.CutPrefix(rest, separator); found {
			return after
		}
	}
	return strings.TrimPrefix(rest, ":")
}

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

func isNumber(s string) bool {
	return s != "" && !strings.ContainsFunc(s, func(r rune) bool { return r < '0' || r > '9' })
}
