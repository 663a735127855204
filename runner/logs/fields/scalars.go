package fields

import (
	"slices"

	"sweeptui/runner/logs/vocab"
)

// byStep is a Sink that joins the records of one step, where a logger writes
// each scalar as a record by itself. The epoch may then follow the metric.
type byStep struct {
	Sink
	step Record
}

func isScalar(r *Record) bool {
	return len(r.Fields) == 2 && r.Fields[0].Name == "step" && (r.Form == Object || r.Form == Scalars)
}

func (b *byStep) Record(r *Record) {
	if !isScalar(r) {
		b.flush()
		b.Sink.Record(r)
		return
	}
	gathered, scalar := b.step.Fields, r.Fields[1]
	if len(gathered) > 0 && (gathered[0].Value != r.Fields[0].Value || len(gathered) > mostGathered ||
		slices.ContainsFunc(gathered[1:], func(f Field) bool { return f.Name == scalar.Name })) {
		b.flush()
	}
	if len(b.step.Fields) == 0 {
		b.step.Fields = append(b.step.Fields, r.Fields[0])
	}
	b.step.Fields = append(b.step.Fields, scalar)
}

func (b *byStep) flush() {
	if len(b.step.Fields) > 0 {
		b.step.Form, b.step.Counters = Scalars, vocab.Step
		b.Sink.Record(&b.step)
		b.step.Fields = b.step.Fields[:0]
	}
}
