package report

import (
	"bytes"
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgpdf"

	"sweeptui/runner/store/state"
	"sweeptui/sched"
	"sweeptui/text"
)

// Kind is one of the report's figures.
type Kind struct {
	Name, Shows string
	// needs is what a sweep must have for it.
	needs string
	draw  func(*maker) figure
	// compares says that it can draw several sweeps, and ranks that it plots
	// configurations' scores, which a normalized sweep has on a scale of its own.
	compares, ranks bool
}

// Kinds lists the figures that Plot draws.
var Kinds = []Kind{
	{"curves", "the best configurations' learning curves, with bands over seeds", "a trial that has reported", (*maker).bands, true, false},
	{"progress", "the best so far against the time that trials have run", "a configuration that has run to its end", (*maker).progress, true, true},
	{"front", "the score against each [[objective]] and each number in metric.require", "one of those, and a configuration that has run to its end", (*maker).front, true, true},
	{"params", "the final score against each parameter", "a searched parameter, and a configuration that has run to its end", (*maker).finalScatters, false, true},
	{"params-early", "the same at the first rung, which the pruned trials reached too", "a searched parameter, and a trial that was pruned", (*maker).earlyScatters, false, true},
	{"trials", "every trial's curve, with the rungs", "a trial that has reported", (*maker).curves, false, false},
	{"lineage", "the winner's parameters over the steps", "the scheduler pbt", (*maker).lineagePlots, false, false},
	{"timeline", "when each trial ran", "a trial that has started", (*maker).timeline, false, false},
}

// Request says which figure to draw, and how.
type Request struct {
	Kind string
	// File gives the format by its ending.
	File string
	// Params, unless it is empty, limits the parameters that get a panel.
	Params []string
	Log    bool
	// Width and Height are in inches, or 0 for what suits the figure.
	Width, Height float64
}

// Plot returns the contents of a figure's file, and a caption for it.
func Plot(r Request, views ...*state.View) (file []byte, caption string, err error) {
	kind, err := kindNamed(r.Kind, views)
	if err != nil {
		return nil, "", err
	}
	m, err := newMaker(views...)
	if err != nil {
		return nil, "", err
	}
	for _, name := range r.Params {
		if !slices.Contains(m.Varying(), name) {
			return nil, "", fmt.Errorf("no parameter that varies is called %q; %s", name, text.Suggest(name, m.Varying()))
		}
	}
	m.log, m.only = r.Log, r.Params
	f := kind.draw(m)
	switch {
	case len(f.panels) == 0 && r.Log:
		return nil, "", fmt.Errorf("there is nothing to draw: %q shows %s, and needs %s; on a log scale, it also needs values above 0", kind.Name, kind.Shows, kind.needs)
	case len(f.panels) == 0:
		return nil, "", fmt.Errorf("there is nothing to draw: %q shows %s, and needs %s", kind.Name, kind.Shows, kind.needs)
	}
	// One panel fills a column of a paper, and more fill its width.
	const column = 3.3
	width := vg.Length(cmp.Or(r.Width, column*float64(min(len(f.panels), 2)))) * vg.Inch
	file, err = f.encode(r.File, width, cmp.Or(vg.Length(r.Height)*vg.Inch, f.heightAt(width)))
	return file, f.caption, err
}

func kindNamed(name string, views []*state.View) (Kind, error) {
	var names []string
	for _, kind := range Kinds {
		switch {
		case !strings.EqualFold(kind.Name, name):
			names = append(names, kind.Name)
		case len(views) > 1 && !kind.compares:
			return kind, fmt.Errorf("%q draws one sweep; name one folder", kind.Name)
		case len(views) > 1 && kind.ranks && slices.ContainsFunc(views, func(v *state.View) bool { return v.Scoring.Aggregate == sched.Normalized }):
			return kind, fmt.Errorf("a normalized sweep has a scale of its own, so %q cannot draw it beside another; name one folder", kind.Name)
		default:
			return kind, nil
		}
	}
	return Kind{}, fmt.Errorf("no figure is called %q; %s", name, text.Suggest(name, names))
}

func (f *figure) encode(path string, width, height vg.Length) ([]byte, error) {
	const dotsPerInch = 300
	var canvas vg.CanvasWriterTo
	switch strings.ToLower(filepath.Ext(path)) {
	case ".svg":
		element, _ := f.svg(width, height)
		return []byte(element), nil
	case ".pdf":
		canvas = pdfCanvas{vgpdf.New(width, height)}
	case ".png":
		canvas = vgimg.PngCanvas{Canvas: vgimg.NewWith(vgimg.UseWH(width, height), vgimg.UseDPI(dotsPerInch))}
	default:
		return nil, fmt.Errorf("the name %q does not say which format to write; end it in .svg, .pdf or .png", path)
	}
	f.draw(draw.New(canvas))
	var out bytes.Buffer
	_, err := canvas.WriteTo(&out)
	return out.Bytes(), err
}
