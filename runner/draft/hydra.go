package draft

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"sweeptui/runner/spec/compose"
	"sweeptui/sched/space"
)

var (
	hydraCall = regexp.MustCompile(`^(choice|range|interval)\((.*)\)$`)
	// hydraItem is one choice: a list, a quoted text or a bare word.
	hydraItem = regexp.MustCompile(`^\s*(\[[^\[\]]*\]|'[^']*'|"[^"]*"|[^,\[\]{}()'"\s]+)\s*(,|$)`)
)

// sweep is the values that an override such as a=1,2 or a=range(1,4) asks Hydra to try.
type sweep struct {
	values []string
	// between means any number between the two values.
	between bool
}

// hydraSweep reads an override's value. It has no values if it is a single one.
func hydraSweep(given string) sweep {
	function, arguments := "choice", given
	if call := hydraCall.FindStringSubmatch(given); call != nil {
		function, arguments = call[1], call[2]
	} else if !strings.Contains(given, ",") {
		return sweep{}
	}
	var items []string
	for arguments != "" {
		item := hydraItem.FindStringSubmatch(arguments)
		if item == nil {
			return sweep{}
		}
		items, arguments = append(items, item[1]), arguments[len(item[0]):]
	}
	numeric := !slices.ContainsFunc(items, func(item string) bool { return !plainNumber.MatchString(item) })
	switch {
	case function == "range" && numeric:
		return sweep{values: hydraRange(items)}
	case function == "interval" && numeric && len(items) == 2:
		return sweep{items, true}
	case function == "choice" && len(items) > 1:
		return sweep{values: items}
	}
	return sweep{}
}

// hydraRange counts as Python's range does, but also in fractions.
func hydraRange(arguments []string) (values []string) {
	const most = 1000
	bounds := []float64{0, 0, 1}
	if len(arguments) == 1 {
		arguments = []string{"0", arguments[0]}
	}
	for i, argument := range arguments[:min(len(arguments), len(bounds))] {
		bounds[i], _ = strconv.ParseFloat(argument, 64)
	}
	start, stride := bounds[0], bounds[2]
	count := math.Ceil((bounds[1]-start)/stride - 1e-9)
	if !(count <= most) {
		return nil
	}
	for i := range int(max(count, 0)) {
		values = append(values, strconv.FormatFloat(start+float64(i)*stride, 'g', 12, 64))
	}
	return values
}

func (s sweep) domain() string {
	values := make([]space.Value, len(s.values))
	for i, given := range s.values {
		values[i] = valueOf(given)
	}
	if s.between {
		return compose.Range("uniform", values[0], values[1])
	}
	return compose.Value(space.List(values...))
}
