package draft

import (
	"regexp"
	"strings"
)

var (
	// helpEntry is a line that starts with an option's flags.
	helpEntry = regexp.MustCompile(`^[\s│|*]*((?:--?[A-Za-z][\w.-]*(?:[ =]\S+?)?(?:, ?| ?\| ?))*--?[A-Za-z][\w.-]*)(\[?=)?(.*)`)
	helpFlag  = regexp.MustCompile(`(?:^|[ ,|])(--?[A-Za-z][\w.-]*)`)
	// helpDefault matches (default: 0.1), [default 0.1], "defaults to 0.1.", (=0.1) and a closing [0.1].
	helpDefault = regexp.MustCompile(`(?i)\bdefaults?(?: value)?(?: is| to)?\s*[:=]?\s*["'\x60]?([^\s"'\x60,;)\]]*[^\s"'\x60,;)\].])|\(=([^\s)]+)\)|\[([-+.\de]+)\]\s*$`)
	helpInteger = regexp.MustCompile(`(?i)^\s*<?(u?int(eger|32|64)?)\b`)
	helpChoices = regexp.MustCompile(`^\s*[{\[<]([\w.-]+(?:[,|][\w.-]+)+)[}\]>]|\[possible values: ([^\]]+)\]`)
)

// readHelp returns the options that a program's help lists, as those of a command.
func readHelp(help string, argv []string) asked {
	a := asked{spellings: map[string]string{}}
	var descriptions []string
	for line := range strings.Lines(help) {
		entry := helpEntry.FindStringSubmatch(strings.TrimRight(line, "\r\n"))
		if entry == nil {
			if n := len(descriptions); n > 0 && strings.TrimLeft(line, " \t│") != line {
				descriptions[n-1] += " " + strings.Trim(line, " \t\r\n│")
			}
			continue
		}
		flags := helpFlag.FindAllStringSubmatch(entry[1], -1)
		o := setting{place: omittedOption, at: len(argv)}
		for _, flag := range flags {
			if len(flag[1]) > len(o.flag) {
				o.flag, o.name = flag[1], strings.TrimLeft(flag[1], "-")
			}
		}
		for _, flag := range flags {
			a.spellings[flagKey(flag[1])] = o.name
		}
		if entry[2] != "" {
			o.flag += "="
		}
		a.options, descriptions = append(a.options, o), append(descriptions, entry[3])
	}
	var described []setting
	for i, o := range a.options {
		if match := helpChoices.FindStringSubmatch(descriptions[i]); match != nil {
			for _, choice := range strings.FieldsFunc(match[1]+match[2], func(r rune) bool { return strings.ContainsRune(",| ", r) }) {
				o.choices = append(o.choices, valueOf(choice))
			}
		}
		o.integer = helpInteger.MatchString(descriptions[i])
		if match := helpDefault.FindStringSubmatch(descriptions[i]); match != nil {
			o.value = valueOf(match[1] + match[2] + match[3])
		} else if !o.integer {
			continue // it may take no value at all
		}
		described = withSetting(described, o)
	}
	a.options = described
	return a
}
