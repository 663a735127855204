package logs

import (
	"regexp"
	"slices"
	"strings"

	"sweeptui/runner/logs/fields"
	"sweeptui/text"
)

// checkNull speaks of a metric without a number. Some writers of JSON put null for
// NaN, and others for "not evaluated".
func (s *series) checkNull(r *fields.Record) {
	if s.count > 0 && slices.Contains(r.Null, s.last.kind.name) {
		s.notices.about(s.query.Name, "is null, None or a text on some lines, which are left out; if that means a run has diverged, have it print nan")
	}
}

var (
	// These match what follows a name that is given any value, or one with a digit.
	valueFollows = regexp.MustCompile(`^["'\])]?\s*([=:]+|[-=]>)\s*[^\s=:>]`)
	digitsFollow = regexp.MustCompile(`^["'\])]?\s*([=:\s]|[-=]>)\s*([-+.]?|[\w.]*[(\[<][^)\]>]*)\d`)
	anyNumber    = regexp.MustCompile(`\d[\d.]*`)
)

// checkUnread speaks of a line that seems to give the metric a value, although
// none was read from it.
func (s *series) checkUnread(line string, r *fields.Record) {
	name := s.query.Name
	if s.count > 0 {
		name = s.last.kind.name
	}
	at := strings.Index(line, name)
	if name == "" || at < 0 || at > 0 && isNamePart(line[at-1]) || !strings.Contains(line, s.query.Line) {
		return
	}
	holdsName := func(f fields.Field) bool {
		return strings.Contains(f.Name, name) || strings.HasSuffix(name, f.Name)
	}
	if slices.ContainsFunc(r.Fields, holdsName) || s.count > 0 && slices.Contains(r.Null, name) {
		return
	}
	// Before the first value, a text after the name is most likely a setting.
	const shown = 60
	rest := line[at+len(name):]
	rest = rest[:min(len(rest), shown)]
	if digitsFollow.MatchString(rest) || s.count > 0 && valueFollows.MatchString(rest) {
		// Without its numbers, the example is the same for all trials.
		example := name + anyNumber.ReplaceAllString(text.Clean(rest), "#")
		s.notices.add("no single number for %q can be read from lines like %q, which are left out; have the script print one, or set metric.pattern", s.query.Name, example)
	}
}

func isNamePart(c byte) bool {
	return c|0x20 >= 'a' && c|0x20 <= 'z' || c >= '0' && c <= '9' || strings.IndexByte("_-/.", c) >= 0
}
