package compare

import (
	"encoding/csv"
	"encoding/json"
	"io"
	"math"
	"strconv"

	"sweeptui/runner/results"
	"sweeptui/runner/store/event"
	"sweeptui/sched"
	"sweeptui/sched/space"
	"sweeptui/text"
)

type comparisonJSON struct {
	Metric string     `json:"metric"`
	Mode   sched.Mode `json:"mode"`
	Scaled bool       `json:"scaled"`
	Rows   []rowJSON  `json:"rows"`
}

type rowJSON struct {
	Name          string      `json:"name"`
	Dir           string      `json:"dir"`
	Configuration int         `json:"configuration"`
	Params        space.Point `json:"params"`
	Seeds         int         `json:"seeds"`
	meanJSON
	Tasks          []taskJSON          `json:"tasks,omitempty"`
	IQM            *valueJSON          `json:"iqm,omitempty"`
	Difference     *valueJSON          `json:"difference,omitempty"`
	IQMDifference  *valueJSON          `json:"iqm_difference,omitempty"`
	Improvement    *float64            `json:"probability_of_improvement,omitempty"`
	Shown          map[string]meanJSON `json:"shown,omitempty"`
	Configurations int                 `json:"configurations"`
	Seconds        float64             `json:"seconds"`
}

type taskJSON struct {
	Params space.Point `json:"params"`
	meanJSON
}

// meanJSON is written as in "results --json", and valueJSON is for what is no mean.
type (
	meanJSON struct {
		Value    event.Float   `json:"mean"`
		Interval []event.Float `json:"interval,omitempty"`
	}
	valueJSON struct {
		Value    event.Float   `json:"value"`
		Interval []event.Float `json:"interval,omitempty"`
	}
)

func (i interval) json() valueJSON {
	if math.IsNaN(i.low) {
		return valueJSON{Value: event.Float(i.value)}
	}
	return valueJSON{event.Float(i.value), []event.Float{event.Float(i.low), event.Float(i.high)}}
}

// WriteJSON writes the output of "sweeptui compare --json".
func (c *Comparison) WriteJSON(out io.Writer) error {
	all := comparisonJSON{Metric: c.first.Metric, Mode: c.first.Rules.Mode, Scaled: c.scales != nil}
	for i, r := range c.rows {
		configurations, ran := r.spent()
		j := rowJSON{Name: r.Name, Dir: string(r.View.Folder), Configuration: r.winner.Config, Params: r.params().Nested(r.View.Paths), Seeds: r.winner.Seeds,
			meanJSON: meanJSON(r.mean.json()), Shown: map[string]meanJSON{}, Configurations: configurations, Seconds: ran.Seconds()}
		for task, point := range c.first.Tasks {
			j.Tasks = append(j.Tasks, taskJSON{point.Nested(c.first.Paths), meanJSON(r.tasks[task].json())})
		}
		for _, name := range c.shown {
			j.Shown[name] = meanJSON(r.shown(name).json())
		}
		if c.hasTasks() {
			j.IQM = new(r.iqm.json())
		}
		if i > 0 {
			j.Difference, j.Improvement = new(r.lead.json()), &r.improvement
		}
		if i > 0 && c.hasTasks() {
			j.IQMDifference = new(r.iqmLead.json())
		}
		all.Rows = append(all.Rows, j)
	}
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(all)
}

// WriteCSV writes every number in full, with the ends of its interval in columns of their own.
func (c *Comparison) WriteCSV(out io.Writer) error {
	t := c.newTable()
	addInterval := func(heading string, of func(*row) interval) {
		t.add(heading, func(r *row) string { return exact(of(r).value) })
		t.add(heading+"_low", func(r *row) string { return exact(of(r).low) })
		t.add(heading+"_high", func(r *row) string { return exact(of(r).high) })
	}
	t.add("name", func(r *row) string { return results.Inert(r.Name) })
	t.add("configuration", func(r *row) string { return strconv.Itoa(r.winner.Config) })
	t.add("seeds", func(r *row) string { return strconv.Itoa(r.winner.Seeds) })
	addInterval("mean", func(r *row) interval { return r.mean })
	addInterval("difference", func(r *row) interval { return r.lead })
	if c.hasTasks() {
		addInterval("iqm", func(r *row) interval { return r.iqm })
		addInterval("iqm_difference", func(r *row) interval { return r.iqmLead })
	}
	t.add("probability_of_improvement", func(r *row) string { return exact(r.improvement) })
	t.add("configurations", func(r *row) string { n, _ := r.spent(); return strconv.Itoa(n) })
	t.add("seconds", func(r *row) string { _, ran := r.spent(); return exact(ran.Seconds()) })
	for i, task := range c.first.Tasks {
		addInterval("task."+text.Point(task), func(r *row) interval { return r.tasks[i] })
	}
	for _, name := range c.shown {
		addInterval("shown."+name, func(r *row) interval { return r.shown(name) })
	}
	return csv.NewWriter(out).WriteAll(t.cells)
}

// exact is empty for NaN.
func exact(x float64) string {
	if math.IsNaN(x) {
		return ""
	}
	return strconv.FormatFloat(x, 'g', -1, 64)
}
