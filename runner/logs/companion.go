package logs

import (
	"fmt"
	"slices"
)

// Sample is one value of a number in Query.Named.
type Sample struct {
	Name        string
	Step, Value float64
}

// companion follows a number beside the metric, with a reading of its own, so
// that it is told from its namesakes just as the metric is.
type companion struct {
	name string
	logs *logs
	// held are its latest values, of which only those are sent that go with a
	// report of the metric. The journal then grows no faster for it.
	held []Report
}

// newCompanions also reads the output of a trial whose metric is in a file.
func newCompanions(q Query, source Source) (all []*companion) {
	sources := []Source{source}
	if source.From != "" || source.Preferred != "" {
		sources = []Source{{Streams: source.Streams}, source}
	}
	for _, name := range q.Named {
		for _, source := range sources {
			all = append(all, &companion{name: name, logs: openLogs(source, newReading(Query{Name: name, Step: q.Step}))})
		}
	}
	return all
}

func (c *companion) read(last bool) {
	c.logs.readAll(last, func(bool) { c.collect() })
}

func (c *companion) collect() {
	s := c.logs.series[0]
	c.held, s.reports = append(c.held, s.reports...), nil
	c.held = c.held[max(len(c.held)-mostHeld, 0):]
}

// close returns a notice if the name could not be followed.
func (c *companion) close(clean bool) (notices []string) {
	c.read(true)
	_ = c.logs.close(clean) // the series has the error too
	c.collect()
	if err := c.logs.series[0].failure(); err != nil && len(c.held) > 0 {
		return []string{fmt.Sprintf("%q stops where it could no longer be read: %v", c.name, err)}
	}
	return nil
}

// takeUpTo appends the latest value that is not beyond a step, if that is new.
func (c *companion) takeUpTo(step float64, samples []Sample) []Sample {
	end := slices.IndexFunc(c.held, func(r Report) bool { return r.Step > step })
	if end < 0 {
		end = len(c.held)
	}
	if end > 0 {
		samples = append(samples, Sample{c.name, c.held[end-1].Step, c.held[end-1].Value})
		c.held = c.held[end:]
	}
	return samples
}
