package runner

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"sweeptui/resources/host"
	"sweeptui/runner/backend"
	"sweeptui/runner/control"
	"sweeptui/runner/engine"
	"sweeptui/runner/preflight"
	"sweeptui/runner/results/priors"
	"sweeptui/runner/spec"
	"sweeptui/runner/store/event"
	"sweeptui/runner/store/folder"
	"sweeptui/runner/store/journal"
	"sweeptui/runner/workspace"
	"sweeptui/text"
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
	// TakeOver resumes a sweep whose runner was last seen on another host.
	TakeOver bool
	// Request, if not nil, is what a sweep is resumed for.
	Request *control.Request
}

// Plan is a sweep held against the place where it is to run.
type Plan struct {
	Sweep *spec.Sweep
	Options
	Report   *preflight.Report
	Warnings []string
	// Notes say what the user should know, but need not change.
	Notes []string
	// Search is set for a rerun.
	Search *event.Search
	// Origin, if not nil, is the earlier sweep whose code a new one runs.
	Origin *workspace.Origin

	edit *engine.Edit
}

// Check makes a plan. It starts and creates nothing.
func Check(sweep *spec.Sweep, o Options) (*Plan, error) { return check(sweep, o, false) }

func check(sweep *spec.Sweep, o Options, resumed bool) (*Plan, error) {
	o.Backend = strings.ToLower(cmp.Or(o.Backend, defaultBackend))
	kind, known := backends[o.Backend]
	if !known {
		return nil, fmt.Errorf("there is no backend %q; %s", o.Backend, text.Suggest(o.Backend, Backends()))
	}
	site, err := kind.survey(sweep, o.Overrides)
	if err != nil {
		return nil, err
	}
	return checkOn(site, sweep, o, resumed)
}

func checkOn(site backend.Site, sweep *spec.Sweep, o Options, resumed bool) (*Plan, error) {
	report, err := preflight.Check(sweep, site)
	if err != nil {
		return nil, err
	}
	p := &Plan{Sweep: sweep, Options: o, Report: report}
	for _, w := range sweep.Warnings {
		p.Warnings = append(p.Warnings, w.Error())
	}
	p.Warnings = append(append(p.Warnings, site.Warnings...), report.Advice()...)
	// A sweep that has begun does not depend on another's folder being there still.
	sweep.Search.Priors, p.Notes, err = priors.Load(sweep.LearnFrom, priors.Target{Space: sweep.Search.Space, Metric: sweep.Metric.Name, Mode: sweep.Rules.Mode})
	if err != nil && !resumed {
		return nil, spec.Mistake{File: sweep.File, Text: err.Error()}
	} else if err != nil {
		p.Warnings = append(p.Warnings, err.Error())
	}
	return p, nil
}

// Create makes the folder of a new sweep. base is the folder of its file.
func (p *Plan) Create(out, base string) (folder.Folder, error) {
	if p.Origin != nil {
		if err := p.Origin.Check(); err != nil {
			return "", err
		}
	}
	now := time.Now()
	f, err := folder.Create(out, p.Sweep.Name, now)
	if err == nil {
		// The journal and the logs repeat what the sweep file says.
		err = workspace.Conceal(string(f), p.Sweep.File)
	}
	if err == nil && p.Origin != nil {
		err = p.Origin.Lend(f)
	}
	if err != nil {
		return f, err
	}
	writer, err := journal.Append(f.Journal(), func(event.Record) error { return journal.ErrBusy })
	if err != nil {
		return f, err
	}
	opened := engine.Opening(p.Sweep)
	opened.Search = p.Search
	opened.ID, opened.Base, opened.File = strings.ToLower(rand.Text()[:10]), base, p.originalFile()
	err = os.WriteFile(f.SweepFile(), p.Sweep.Source, 0o666)
	if err == nil {
		writer.Add(event.Record{Time: now, Event: opened})
	}
	return f, cmp.Or(err, writer.Close())
}

// originalFile returns the path of the sweep file, or "" if its text was made
// from something else, such as another tool's file.
func (p *Plan) originalFile() string {
	path, _ := filepath.Abs(p.Sweep.File) // reading fails if this did
	// A pipe has been read already, and would block.
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	if source, err := spec.ReadFile(path); err != nil || !bytes.Equal(source, p.Sweep.Source) {
		return ""
	}
	return path
}
