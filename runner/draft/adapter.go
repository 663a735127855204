package draft

import (
	"errors"
	"fmt"
	"slices"

	"sweeptui/runner/adapter"
	"sweeptui/runner/logs"
	"sweeptui/runner/logs/diagnose"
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
func readReported(probe adapter.Probe, output diagnose.Logs, options []setting) (printed, spec.Adapter) {
	active, reports := probe.Active()
	if active == "" {
		return readPrinted(outputOf(output), options), ""
	}
	reported := readPrinted(logs.Source{From: logs.EscapeGlob(reports), Exact: true}, options)
	if !active.PassesParams() {
		if p := readPrinted(outputOf(output), options); p.metric != "" && (reported.metric == "" || merit(p.metric) > merit(reported.metric)) {
			return p, ""
		}
	}
	return reported, active
}

// adapt completes the observation of a run that has ended.
func (o *observation) adapt(probe adapter.Probe, output diagnose.Logs) error {
	plan, err := probe.Findings()
	if err != nil {
		return err
	}
	o.printed, o.adapter = readReported(probe, output, o.options)
	if plan.HasSearch() {
		return o.draftSearch(plan)
	}
	// A script that neither logs to W&B nor reads its config has no use for the adapter.
	if o.adapter == spec.WandB && o.metric == "" && len(plan.Defaults) == 0 {
		o.printed, o.adapter = readPrinted(outputOf(output), o.options), ""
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
