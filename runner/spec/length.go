package spec

import (
	"regexp"
	"strconv"
	"strings"

	"sweeptui/sched/space"
	"sweeptui/text"
)

var lengthName = regexp.MustCompile(`^(?:(?:max|total|num|n|train|training|nb)_?)*(?:(epoch)s?|(?:time)?(iter|step|round|episode)(?:ation)?s|(iter))$`)

// LengthUnit returns the unit, such as "epoch", in which an option or a parameter
// of this name sets the length of training. For any other name it returns "".
func LengthUnit(name string) string {
	name = strings.TrimLeft(name[strings.LastIndex(name, ".")+1:], "-+")
	match := lengthName.FindStringSubmatch(strings.ToLower(strings.ReplaceAll(name, "-", "_")))
	if match == nil {
		return ""
	}
	return strings.Join(match[1:], "")
}

// warnOfEarlyEnd speaks of a max_t that is well below the length that the script is given.
func (l *loader) warnOfEarlyEnd() {
	if l.Command == nil || l.Rules.ASHA == nil || l.Rules.ASHA.MaxT == 0 {
		return
	}
	maxT := l.Rules.ASHA.MaxT
	for _, s := range l.fixedSettings() {
		length, _ := s.Value.Number()
		unit := LengthUnit(s.Name)
		// Steps that are counted from 0 end one sooner.
		if unit != "" && strings.Contains(strings.ToLower(l.Metric.Step), unit) && length > maxT+1 {
			l.top.section("scheduler").get("max_t").warn("max_t ends every trial at %s %s, though the script is given %s %s; change the two together, unless that is meant",
				l.Metric.Step, text.Number(maxT), s.Name, text.Number(length))
			return
		}
	}
}

// fixedSettings returns the constant parameters, and each number in the command
// under the word before it.
func (l *loader) fixedSettings() (settings space.Point) {
	for _, p := range l.Search.Space {
		if !p.Varies() && !p.IsDerived() {
			settings = append(settings, space.Setting{Name: p.Name, Value: p.Default()})
		}
	}
	words := l.Command.Words()
	for i := 1; i < len(words); i++ {
		if x, err := strconv.ParseFloat(words[i], 64); err == nil {
			settings = append(settings, space.Setting{Name: words[i-1], Value: space.Float(x)})
		}
	}
	return settings
}
