package spec

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"sweeptui/resources"
	"sweeptui/resources/rllib"
	"sweeptui/runner/spec/formula"
	"sweeptui/sched/space"
	"sweeptui/text"
)

// Resources turns a point into what its trial needs.
type Resources struct {
	// Knobs are the figures that the bundles are made from.
	Knobs []Knob
	// Params are the parameters that any knob depends on.
	Params []string
	// DeclaresCPUs and DeclaresGPUs say whether the file gives an amount, even 0.
	DeclaresCPUs, DeclaresGPUs bool
	// AutoCPU and AutoGPU say that it gives "auto", which an unset gpu means too,
	// except with bundles or rllib. Demand then has 1 CPU, or no GPU.
	AutoCPU, AutoGPU bool
	// NoPin is set by pin = false.
	NoPin bool
	// RayVersion is 0 unless the bundles are RLlib's.
	RayVersion rllib.Version

	strategy resources.Strategy
	bundles  func(settings []float64) []resources.Bundle
	where    Mistake
}

// Unit is what a Knob measures.
type Unit uint8

// The units.
const (
	Count Unit = iota
	CPUs
	GPUs
	Bytes
	Switch
)

// Knob is one figure of the resources: a literal, or a formula over parameters.
type Knob struct {
	Key     string // such as worker.count
	Unit    Unit
	Literal float64
	Formula *formula.Formula // nil for a literal
	line    int
}

// Demand returns what the point's trial needs. Its error is a Mistake.
func (r *Resources) Demand(p space.Point) (resources.Demand, error) { return r.DemandWith(p, -1, 0) }

// DemandWith is Demand with another value for one of the knobs.
func (r *Resources) DemandWith(p space.Point, knob int, value float64) (resources.Demand, error) {
	mistake := func(line int, err error) (resources.Demand, error) {
		m := Mistake{r.where.File, line, err.Error()}
		if len(r.Params) > 0 {
			m.Text += " (at " + text.Point(p.Only(r.Params)) + ")"
		}
		return resources.Demand{}, m
	}
	settings := make([]float64, len(r.Knobs))
	for i, k := range r.Knobs {
		var err error
		settings[i] = value
		if i != knob {
			settings[i], err = k.value(p)
			if err != nil {
				return mistake(k.line, err)
			}
		}
	}
	d := resources.Demand{Bundles: r.bundles(settings), Strategy: r.strategy}
	d.Bundles = slices.DeleteFunc(d.Bundles, func(b resources.Bundle) bool { return b.Count == 0 })
	if total := d.Total(); total.CPU == 0 && total.GPU == 0 {
		return mistake(r.where.Line, errors.New("a trial reserves no CPU and no GPU, so all would start at once; ask for some, such as cpu = 0.1"))
	}
	return d, nil
}

// RefuseSpreading returns a Mistake if the file asks for a node for each bundle.
func (r *Resources) RefuseSpreading(why string) error {
	if r.strategy != resources.StrictSpread {
		return nil
	}
	return Mistake{r.where.File, r.where.Line, "STRICT_SPREAD is not offered: " + why + `; use strategy = "PACK"`}
}

func (k Knob) value(p space.Point) (float64, error) {
	x := k.Literal
	if k.Formula != nil {
		var err error
		x, err = k.Formula.Number(p)
		if err != nil {
			return 0, fmt.Errorf("%s: %w", k.Key, err)
		}
	}
	switch {
	case x < 0:
		return 0, fmt.Errorf("%s is %v; it must be 0 or more", k.Key, x)
	case k.Unit == Count && (x != math.Trunc(x) || x > 1e12):
		return 0, fmt.Errorf("%s is %v; a count must be a whole number, so use floor() or ceil()", k.Key, x)
	case k.Unit == GPUs && x > 1 && x != math.Trunc(x):
		return 0, fmt.Errorf("%s is %v; a share lives on one device, so ask for at most 1 or a whole number", k.Key, x)
	case k.Unit == Bytes && x > 0 && x < float64(resources.MiB):
		return 0, fmt.Errorf(`%s is %v bytes; give it a unit, as in "8GiB"`, k.Key, x)
	}
	return x, nil
}

func (l *loader) readResources() {
	r, section, bundles, ray := &l.Resources, l.at("resources"), l.at("resources.bundles"), l.at("resources.rllib")
	r.where, r.NoPin = Mistake{File: l.File, Line: section.line()}, !l.pin
	cpu, gpu, memory := l.at("resources.cpu"), l.at("resources.gpu"), l.at("resources.memory")
	if whole := cmp.Or(cpu, gpu, memory) != nil; whole && bundles != nil || ray != nil && (whole || bundles != nil) {
		section.fail("[resources] takes only one of: cpu, gpu and memory for the whole trial; bundles; rllib. Remove the others")
	}
	var parts []bundleKnobs
	for _, n := range bundles.ownKeys() {
		parts = append(parts, l.readBundle(l.doc.readTable(n, bundleKeys), n.Key, n.Key))
	}
	if len(parts) == 0 && ray == nil {
		r.AutoCPU, r.AutoGPU = cpu.says("auto"), gpu == nil || gpu.says("auto")
		parts = append(parts, l.readBundle(table{"count": nil, "cpu": l.unlessAuto(cpu), "gpu": l.unlessAuto(gpu), "memory": memory}, "trial", "resources"))
	}
	r.DeclaresCPUs = r.DeclaresCPUs || bundles != nil
	r.bundles = func(settings []float64) []resources.Bundle {
		bundles := make([]resources.Bundle, len(parts))
		for i, part := range parts {
			bundles[i] = part.build(settings)
		}
		return bundles
	}
	if ray != nil && l.rllibAlgorithm != "" {
		l.readRLlib(ray)
	}
	// What a conditional or derived parameter depends on decides the resources too.
	for _, name := range l.Search.Space.Needed(r.Params).Names() {
		if !slices.Contains(r.Params, name) {
			r.Params = append(r.Params, name)
		}
	}
	l.use(r.Params...)
}

// unlessAuto returns nil for an amount that is to be measured.
func (l *loader) unlessAuto(n *node) *node {
	if !n.says("auto") {
		return n
	}
	if l.judgesSpeed() {
		n.fail(`%s = "auto" gives trials unequal shares, so their times would not compare; give it as a number`, n.name())
	}
	return nil
}

// bundleKnobs says where in the settings a bundle's four figures start.
type bundleKnobs struct {
	name, note string
	first      int
}

func (b bundleKnobs) build(settings []float64) resources.Bundle {
	s := settings[b.first:]
	size := resources.Size{CPU: resources.AmountOf(s[1]), GPU: resources.AmountOf(s[2]), Memory: resources.BytesOf(s[3])}
	return resources.Bundle{Name: b.name, Count: int(s[0]), Size: size, Note: b.note}
}

func (l *loader) readBundle(t table, name, prefix string) bundleKnobs {
	r := &l.Resources
	b := bundleKnobs{name: name, first: len(r.Knobs)}
	cpu, gpu := t.at("cpu"), t.at("gpu")
	r.DeclaresCPUs, r.DeclaresGPUs = r.DeclaresCPUs || cpu != nil, r.DeclaresGPUs || gpu != nil
	l.addKnob(t.at("count"), Knob{Key: prefix + ".count", Unit: Count, Literal: 1})
	l.addKnob(cpu, Knob{Key: prefix + ".cpu", Unit: CPUs, Literal: 1})
	l.addKnob(gpu, Knob{Key: prefix + ".gpu", Unit: GPUs})
	l.addKnob(t.at("memory"), Knob{Key: prefix + ".memory", Unit: Bytes})
	var formulas []string
	for _, k := range r.Knobs[b.first+1:] {
		if k.Formula != nil {
			formulas = append(formulas, k.Formula.Source)
		}
	}
	b.note = strings.Join(formulas, "; ")
	return b
}

// addKnob adds a knob, which keeps its literal if the file has no such key.
func (l *loader) addKnob(n *node, k Knob) {
	if n != nil {
		k.line = n.line()
		if err := k.read(n.value(), l.names); err != nil {
			n.fail("%v", err)
			k.Literal, k.Formula = 1, nil
		}
	}
	r := &l.Resources
	r.Knobs = append(r.Knobs, k)
	if k.Formula != nil {
		for _, name := range k.Formula.Params {
			if !slices.Contains(r.Params, name) {
				r.Params = append(r.Params, name)
			}
		}
	}
}

func (k *Knob) read(v space.Value, params []string) (err error) {
	var isNumber bool
	k.Literal, isNumber = v.Number()
	switch {
	case isNumber:
	case v.Kind() == space.KindText, k.Unit == Switch, v.Kind() == space.KindNull:
		k.Formula, err = formula.Compile(v.String(), params)
		if err != nil {
			if bytes, notSize := resources.ParseBytes(v.String()); k.Unit == Bytes && notSize == nil {
				k.Literal, k.Formula = float64(bytes), nil
				break
			}
			return fmt.Errorf("%s: %w", k.Key, err)
		}
		if len(k.Formula.Params) > 0 {
			return nil
		}
	default:
		return fmt.Errorf("%s must be a number or an expression over the parameters, not %s", k.Key, text.Value(v))
	}
	k.Literal, err = k.value(nil)
	k.Formula = nil
	return err
}
