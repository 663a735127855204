package spec

import (
	"strconv"

	"sweeptui/runner/logs/vocab"
	"sweeptui/sched/space"
	"sweeptui/text"
)

// checkLength holds max_t against the length of training that the script is given.
func (l *loader) checkLength() {
	if l.Command == nil || l.Rules.ASHA == nil || l.Rules.ASHA.MaxT == 0 {
		return
	}
	n, maxT, options := l.at("scheduler.max_t"), l.Rules.ASHA.MaxT, l.Command.Options()
	for _, p := range l.Search.Space.Varying() {
		if !l.mayCountSteps(p.Name) && !l.mayCountSteps(options[p.Name]) {
			continue
		}
		if longest := l.largest(p.Name); longest > maxT {
			n.fail("max_t = %s would cut trials short, since %s is tuned and goes up to %s; raise max_t to that, or make %[2]s a constant", text.Number(maxT), p.Name, text.Number(longest))
			return
		}
	}
	for _, s := range l.fixedSettings() {
		length, _ := s.Value.Number()
		// Steps that are counted from 0 end one sooner.
		if vocab.CountsIn(l.Metric.Step, vocab.LengthUnit(s.Name)) && length > maxT+1 {
			n.warn("max_t ends every trial at %s %s, though the script is given %s %s; change the two together, unless that is meant",
				l.Metric.Step, text.Number(maxT), s.Name, text.Number(length))
			return
		}
	}
}

// mayCountSteps reports whether a setting is a length in the unit of max_t. Where
// reports are counted, there is most often one in each epoch.
func (l *loader) mayCountSteps(name string) bool {
	unit := vocab.LengthUnit(name)
	return vocab.CountsIn(l.Metric.Step, unit) || l.Metric.Step == "" && unit == "epoch"
}

// largest returns the most that a parameter is seen to be.
func (l *loader) largest(name string) (most float64) {
	for _, point := range l.probes([]string{name}) {
		value, _ := point.Get(name)
		if x, _ := value.Number(); x > most && l.meetsConstraints(point) {
			most = x
		}
	}
	return most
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
