package command

import (
	"regexp"
	"strings"

	"sweeptui/sched/space"
)

// These follow the grammar of Hydra's overrides.
var (
	hydraBare = regexp.MustCompile(`^[\w/:+.$%*@?|-]+( +[\w/:+.$%*@?|-]+)*$`)
	// hydraOwn is a list, a dict or a quoted text that is already in Hydra's terms.
	hydraOwn       = regexp.MustCompile(`^(\[.*\]|\{.*\}|"[^"]*"|'[^']*')$`)
	hydraKeySyntax = regexp.MustCompile(`[\\()\[\]{}:=, \t]`)
	// Within quotes, a backslash is special only before a quote.
	hydraQuoteRun = regexp.MustCompile(`(\\*)("|$)`)
)

// hydraValue writes a value for Hydra. A text is quoted if Hydra would reject it
// bare or take it for a sweep, and is otherwise left for Hydra to read.
func hydraValue(v space.Value) string {
	if s := v.String(); v.Kind() == space.KindText && (hydraBare.MatchString(s) || hydraOwn.MatchString(s)) {
		return s
	}
	return hydraElement(v)
}

func hydraElement(v space.Value) string {
	var parts []string
	switch v.Kind() {
	case space.KindText:
		return `"` + hydraQuoteRun.ReplaceAllStringFunc(v.String(), func(run string) string {
			return strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(run)
		}) + `"`
	case space.KindList:
		for _, item := range v.Items() {
			parts = append(parts, hydraElement(item))
		}
		return "[" + strings.Join(parts, ",") + "]"
	case space.KindTable:
		for _, e := range v.Entries() {
			parts = append(parts, hydraKeySyntax.ReplaceAllString(e.Name, `\$0`)+":"+hydraElement(e.Value))
		}
		return "{" + strings.Join(parts, ",") + "}"
	}
	return v.String()
}
