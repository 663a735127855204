package draft

import (
	"errors"
	"fmt"
	"slices"

	"sweeptui/runner/adapter"
	"sweeptui/runner/logs"
	"sweeptui/runner/logs/vocab"
	"sweeptui/runner/spec"
	"sweeptui/runner/spec/compose"
	"sweeptui/sched/space"
)

// adapted is what the adapters have found in a brief run.
type adapted struct {
	// adapter is empty if none fits.
	adapter spec.Adapter
	// config holds the numbers that the script reads from wandb.config.
	config []setting
	// searchFile is the whole sweep file, if the script has a search of its own.
	searchFile   []byte
	adapterNotes []string
}

// readReported returns the likeliest metric, and the adapter that is needed to
// see it. A script may well print a better one than it logs.
func (o *observation) readReported(r *briefRun) (printed, spec.Adapter) {
	active, reports := r.probe().Active()
	if active == "" {
		return o.readUnaided(r), ""
	}
	reported := readPrinted(logs.Source{From: logs.EscapeGlob(reports), Exact: true}, o.options)
	if !active.PassesParams() {
		if p := o.readUnaided(r); p.beats(reported) {
			return p, ""
		}
	}
	return reported, active
}

// readUnaided returns the likeliest metric that needs no adapter. The output is the
// surest source, since a file may be written late.
func (o *observation) readUnaided(r *briefRun) printed {
	best := readPrinted(outputOf(r.logs), o.options)
	if best.mode != "" && best.isValidated() {
		return best
	}
	columns := readColumns(r.logs.Paths[0], columnsIn(readSource(o.program())), o.options)
	for _, p := range []printed{columns, readLogged(r.workDir, r.tree.Outputs(), o.options)} {
		if p.beats(best) && (best.mode == "" || p.isValidated() || p.isHeldOut() && !best.isHeldOut()) {
			best = p
		}
	}
	return best
}

// adapt completes the observation of a run that has ended.
func (o *observation) adapt(r *briefRun) error {
	probe := r.probe()
	plan, err := probe.Findings()
	if err != nil {
		return err
	}
	o.printed, o.adapter = o.readReported(r)
	if plan.HasSearch() {
		return o.draftSearch(plan)
	}
	// A script that neither logs to W&B nor reads its config has no use for the adapter.
	if o.adapter == spec.WandB && o.metric == "" && len(plan.Defaults) == 0 {
		o.printed, o.adapter = o.readUnaided(r), ""
	}
	for _, s := range plan.Defaults {
		o.config = append(o.config, setting{place: wandbConfig, name: s.Name, value: s.Value})
	}
	for _, searcher := range []spec.Adapter{spec.Optuna, spec.Ray} {
		if probe.Imported(searcher) && !o.whole && o.metric == "" {
			o.adapterNotes = append(o.adapterNotes, fmt.Sprintf("the script imports %s, but had begun no search when it was stopped; if it has one, allow more time with --probe", searcher))
		}
	}
	return nil
}

func (o *observation) draftSearch(plan adapter.Findings) error {
	if plan.Adapter == spec.Ray {
		o.guessMetric(&plan)
	}
	file, notes, err := plan.SweepFile(programName(o.argv), o.argv)
	if err != nil {
		return err
	}
	// Only Ray is told what a trial needs.
	if plan.Adapter != spec.Ray {
		var resources compose.File
		writeResources(&resources)
		file = append(file, resources.Bytes()...)
	}
	o.searchFile, o.adapterNotes = file, notes
	_, err = spec.Parse("the draft", file, ".")
	mistakes, _ := errors.AsType[spec.Mistakes](err)
	for _, m := range mistakes {
		o.adapterNotes = append(o.adapterNotes, fmt.Sprintf("line %d of the draft needs mending: %s", m.Line, m.Text))
	}
	return nil
}

// guessMetric fills in what a Ray Tune script leaves unsaid.
func (o *observation) guessMetric(plan *adapter.Findings) {
	name, named := plan.Metric.Get("name")
	if !named && o.metric == "" {
		plan.Metric, plan.Scheduler = nil, nil
		plan.Notes = append(plan.Notes, "the script names no metric and none was seen, so trials will not be ranked; name one under [metric]")
		return
	}
	if !named {
		name = space.Text(o.metric)
		plan.Metric = slices.Insert(plan.Metric, 0, space.Setting{Name: "name", Value: name})
	}
	if _, said := plan.Metric.Get("mode"); !said {
		mode := vocab.LikelyMode(name.String())
		plan.Metric = slices.Insert(plan.Metric, 1, space.Setting{Name: "mode", Value: space.Text(string(mode))})
		plan.Notes = append(plan.Notes, fmt.Sprintf("the script does not say how to rank its trials; check the guess, %s %s, under [metric]", mode, name))
	}
}
