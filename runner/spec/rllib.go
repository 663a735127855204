package spec

import (
	"cmp"
	"maps"
	"slices"

	"sweeptui/resources"
	"sweeptui/resources/rllib"
	"sweeptui/sched/space"
	"sweeptui/text"
)

// rllibReader gathers RLlib's settings as knobs, in step with Resources.Knobs.
type rllibReader struct {
	*loader
	settings []rllib.Setting
}

func (l *loader) readRLlib(section *node) {
	algorithm, version := l.rllibAlgorithm, cmp.Or(l.rayVersion, rllib.Newest)
	rule := rllib.RuleFor(algorithm, version)
	for _, assumption := range rule.Assumptions {
		section.warn("%s", assumption)
	}
	l.Resources.Knobs = nil
	r := rllibReader{loader: l}
	eachLeaf(l.at("resources.rllib.config").ownKeys(), "", r.readKey)
	for _, name := range l.names {
		r.readParam(name)
	}
	if len(l.doc.mistakes) == 0 {
		r.warnOfIgnoredGPUs(section, rule)
	}
	written := len(r.settings)
	for _, setting := range slices.Sorted(maps.Keys(rule.Defaults)) {
		if !slices.Contains(r.settings, setting) {
			r.add(nil, setting, Knob{Key: setting.Key(rule.Version), Literal: rule.Defaults[setting]})
		}
	}
	l.Resources.DeclaresCPUs, l.Resources.RayVersion = true, version
	l.Resources.bundles = func(values []float64) []resources.Bundle {
		config := rllib.Config{}
		for i, setting := range r.settings {
			// A default is a knob only so that a fix can change it.
			if i < written || values[i] != rule.Defaults[setting] {
				config[setting] = values[i]
			}
		}
		return rule.Bundles(config)
	}
}

// warnOfIgnoredGPUs speaks up for a trial that asks for a GPU and would train without one.
func (r *rllibReader) warnOfIgnoredGPUs(section *node, rule rllib.Rule) {
	numGPUs, _ := rllib.Lookup("num_gpus")
	for _, corner := range []float64{0, 1} {
		point, config := r.Search.Space.At(func(int) float64 { return corner }), rllib.Config{}
		for i, setting := range r.settings {
			config[setting], _ = r.Resources.Knobs[i].value(point) // the check before the start reports a bad value
		}
		successor := rule.Successor("num_gpus", config)
		if setting, _ := rllib.Lookup(successor); config[numGPUs] > 0 && config[setting] == 0 {
			section.warn("Ray %v ignores num_gpus for %s, so it gives a trial no GPU; set %s", rule.Version, rule.Algorithm, successor)
			return
		}
	}
}

// readRayVersion takes only a text. As a number, 2.10 would be read as 2.1.
func (l *loader) readRayVersion(n *node) {
	if written, ok := n.text(); ok {
		var err error
		l.rayVersion, err = rllib.ParseVersion(written)
		n.failWith(err)
	}
}

func (r *rllibReader) readKey(n *node, key string) {
	setting, known := rllib.Lookup(key)
	switch v := n.value(); {
	case !known:
		warnOfNearKey(n, key)
	case slices.Contains(r.settings, setting):
		n.fail("%s sets again what another of RLlib's names for it has set; keep one", key)
	case v.Kind() != space.KindNull && v != space.Text("auto"):
		r.add(n, setting, Knob{Key: key})
	}
}

// readParam lets a parameter that has one of RLlib's names count by itself.
func (r *rllibReader) readParam(name string) {
	setting, known := rllib.Lookup(name)
	if !known {
		if !slices.Contains(r.Resources.Params, name) {
			warnOfNearKey(r.declared[name], name)
		}
		return
	}
	unset := func(v space.Value) bool { return v == space.Value{} || v == space.Text("auto") }
	if p := r.param(name); !slices.Contains(r.settings, setting) && (p.Varies() || !unset(p.At(0))) {
		named := *r.declared[name]
		named.Node = named.WithValue(space.Text(name))
		r.add(&named, setting, Knob{Key: name})
	}
}

func warnOfNearKey(n *node, key string) {
	// These cost nothing, and are no slip for the keys that they resemble.
	if slices.Contains([]string{"num_envs_per_worker", "num_envs_per_env_runner", "num_gpus_per_offline_eval_runner"}, key) {
		return
	}
	if near, ok := text.Nearest(key, rllib.Keys()); ok {
		n.warn("%q reserves nothing; did you mean %q?", key, near)
	}
}

func (r *rllibReader) add(n *node, setting rllib.Setting, k Knob) {
	switch {
	case setting.IsCPUs():
		k.Unit = CPUs
	case setting.IsGPUs():
		k.Unit, r.Resources.DeclaresGPUs = GPUs, true
	case setting.IsSwitch():
		k.Unit = Switch
	}
	r.settings = append(r.settings, setting)
	r.addKnob(n, k)
}
