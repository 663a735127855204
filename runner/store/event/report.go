package event

import (
	"math"
	"strconv"

	"sweeptui/sched"
	"sweeptui/sched/score"
)

// Float is a number that JSON writes as null when it is not finite.
type Float float64

// MarshalJSON writes the number, or null.
func (f Float) MarshalJSON() ([]byte, error) { return f.appendTo(nil), nil }

func (f Float) appendTo(line []byte) []byte {
	x, format := float64(f), byte('f')
	if math.IsNaN(x) || math.IsInf(x, 0) {
		return append(line, "null"...)
	}
	if size := math.Abs(x); size != 0 && (size < 1e-6 || size >= 1e21) {
		format = 'e'
	}
	return strconv.AppendFloat(line, x, format, -1, 64)
}

// UnmarshalJSON reads null as NaN.
func (f *Float) UnmarshalJSON(data []byte) error {
	if string(data) == "null" {
		data = []byte("NaN")
	}
	x, err := strconv.ParseFloat(string(data), 64)
	*f = Float(x)
	return err
}

// Sampled is one value of a number that the sweep file names beside the metric.
type Sampled struct {
	Of
	Name  string  `json:"name"`
	Step  float64 `json:"step"`
	Value Float   `json:"value"`
}

// StoppedEarly says why a trial ends before its last step, by its own account or by [stop].
type StoppedEarly struct {
	Of
	Because score.Ending `json:"because"`
}

// ReportOf returns the event for a decision.
func ReportOf(trial int, d sched.Decision) *Reported {
	r := &Reported{Of: Of{trial}, Step: d.Step, Value: Float(d.Value), Verdict: d.Verdict, Ruling: d.Ruling}
	if d.Score != d.Value && !math.IsNaN(d.Score) {
		r.Score = new(Float(d.Score))
	}
	return r
}

// Decision returns what ReportOf was given.
func (r *Reported) Decision() sched.Decision {
	d := sched.Decision{Report: score.Report{Step: r.Step, Value: float64(r.Value)}, Score: float64(r.Value), Verdict: r.Verdict, Ruling: r.Ruling}
	if r.Score != nil {
		d.Score = float64(*r.Score)
	}
	return d
}
