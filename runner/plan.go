package runner

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"
	"time"

	"sweeptui/resources/host"
	"sweeptui/runner/event"
	"sweeptui/runner/folder"
	"sweeptui/runner/journal"
	"sweeptui/runner/preflight"
	"sweeptui/runner/spec"
	"sweeptui/runner/state"
	"sweeptui/runner/text"
	"sweeptui/sched/space"
)

// Options are what the command line adds to a sweep file. On resume, those
// left unset stay as they were.
type Options struct {
	Backend   string
	Overrides host.Overrides
	// Trials, if not 0, replaces the file's.
	Trials int
	// Failed runs the failed trials again.
	Failed bool
}

// Plan is a sweep held against the place where it is to run.
type Plan struct {
	Sweep *spec.Sweep
	Options
	Report   *preflight.Report
	Warnings []string
}

// Check makes a plan. It starts and creates nothing.
func Check(sweep *spec.Sweep, o Options) (*Plan, error) {
	o.Backend = strings.ToLower(cmp.Or(o.Backend, DefaultBackend))
	kind, known := backends[o.Backend]
	if !known {
		return nil, fmt.Errorf("there is no backend %q; %s", o.Backend, text.Suggest(o.Backend, Backends()))
	}
	site, err := kind.survey(sweep, o.Overrides)
	if err != nil {
		return nil, err
	}
	p := &Plan{Sweep: sweep, Options: o}
	if p.Report, err = preflight.Check(sweep, site); err != nil {
		return nil, err
	}
	for _, w := range sweep.Warnings {
		p.Warnings = append(p.Warnings, w.Error())
	}
	p.Warnings = append(p.Warnings, site.Warnings...)
	usesGPU := func(s preflight.Shape) bool { return s.Demand.Total().GPU > 0 }
	if len(site.Devices) > 0 && !sweep.Resources.DeclaresGPUs && !slices.ContainsFunc(p.Report.Shapes, usesGPU) {
		p.Warnings = append(p.Warnings, "this host has GPUs, but the file asks for none, so trials will not see them; add gpu = 1 under [resources]")
	}
	return p, nil
}

// Create makes the folder of a new sweep. base is the folder of its file.
func (p *Plan) Create(out, base string) (folder.Folder, error) {
	now := time.Now()
	f, err := folder.Create(out, p.Sweep.Name, now)
	if err != nil {
		return f, err
	}
	writer, err := journal.Append(f.Journal(), func(event.Record) error { return journal.ErrBusy })
	if err != nil {
		return f, err
	}
	if err = os.WriteFile(f.SweepFile(), p.Sweep.Source, 0o666); err == nil {
		writer.Add(event.Record{Time: now, Event: &event.Opened{Format: event.Format, ID: strings.ToLower(rand.Text()[:10]),
			Name: p.Sweep.Name, Base: base, Metric: p.Sweep.Metric.Name, Rules: p.Sweep.Rules, Params: describe(p.Sweep)}})
	}
	return f, cmp.Or(err, writer.Close())
}

func describe(sweep *spec.Sweep) []event.Param {
	params := []event.Param{}
	for _, p := range sweep.Search.Space {
		d := event.Param{Name: p.Name, Path: sweep.Paths[p.Name], Varies: p.Varies()}
		if r, ok := p.Domain.(space.Range); ok {
			d.Log = r.Shape == space.LogUniform || r.Shape == space.LogNormal
			if r.Bounded() {
				d.Bounds = []float64{r.A, r.B}
			}
		}
		params = append(params, d)
	}
	return params
}

// Recheck makes the plan to go on with a sweep, from the folder's own copy of
// its file, which may have been edited.
func Recheck(v *state.View, o Options) (*Plan, error) {
	path := folder.Short(v.Folder.SweepFile())
	source, err := spec.ReadFile(path)
	if err != nil {
		return nil, err
	}
	sweep, err := spec.Parse(path, source, v.Base)
	if err != nil {
		return nil, err
	}
	sameName := func(name string, p event.Param) bool { return name == p.Name }
	if sweep.Metric.Name != v.Metric || !reflect.DeepEqual(sweep.Rules, v.Rules) || !slices.EqualFunc(sweep.Search.Space.Names(), v.Params, sameName) {
		return nil, spec.Mistake{File: path, Text: "the metric, the scheduler or the parameters' names have changed, so new trials would not compare with the old; undo that, or start a new sweep"}
	}
	if have := len(v.Trials) - v.Extra; o.Trials != 0 && o.Trials < have {
		return nil, fmt.Errorf("--trials is the new total, and the sweep has %s already; for %d more, give %d", text.Count(have, "trial"), o.Trials, have+o.Trials)
	}
	before := v.Run.Began
	if o.Backend = cmp.Or(o.Backend, before.Backend); before.Remote && len(v.Active) > 0 && o.Backend != before.Backend {
		return nil, fmt.Errorf("the sweep may still have jobs under %s; resume and stop it there first", before.Backend)
	}
	o.Trials = cmp.Or(o.Trials, before.Extended)
	if o.Backend == before.Backend {
		o.Overrides = host.Overrides{CPU: cmp.Or(o.Overrides.CPU, before.Overrides.CPU), GPUs: cmp.Or(o.Overrides.GPUs, before.Overrides.GPUs),
			Memory: cmp.Or(o.Overrides.Memory, before.Overrides.Memory)}
	}
	return Check(sweep, o)
}
