package importer

import (
	"slices"
	"strings"

	"sweeptui/resources/rllib"
	"sweeptui/sched/space"
)

// param is one entry of [params] that comes from an RLlib experiment.
type param struct {
	at   *node
	path []string
	// source is the entry's value as TOML, and values is what trials may get.
	source, comment string
	values          []space.Value
}

func (p param) key() string { return strings.Join(p.path, ".") }

// modernize moves settings to the keys that a recent Ray reads, and names those
// that it would ignore without a word.
func (e *experiment) modernize() {
	rule, config := rllib.RuleFor(e.take("run").text(), e.version), rllib.Config{}
	if rule.Version <= lastWithCommand {
		return // Ray has no such algorithm any more, which the sweep file's check says
	}
	for _, p := range e.params {
		if setting, known := rllib.Lookup(p.key()); known && setting.IsSwitch() {
			config[setting] = 0
			if p.values[0].True() {
				config[setting] = 1
			}
		}
	}
	for i, p := range e.params {
		if successor := rule.Successor(p.key(), config); successor != p.key() {
			e.move(i, successor)
		}
	}
	for _, p := range e.params {
		// Switching off what is not there does no harm.
		if !rule.Reads(p.key(), config) && slices.ContainsFunc(p.values, isSet) {
			e.warn(p.at, "%s has no effect on %s in Ray %v, or is refused there; remove it, or give your version with --ray", p.key(), rule.Algorithm, rllib.Newest)
		}
	}
}

func isSet(v space.Value) bool {
	return v != space.Value{} && v != space.Bool(false) && v != space.Int(0)
}

// move gives a parameter its successor's key, unless that is taken.
func (e *experiment) move(i int, successor string) {
	p := e.params[i]
	if e.isTaken(successor) {
		return
	}
	if p.key() == "num_gpus" && slices.ContainsFunc(p.values, func(v space.Value) bool { n, _ := v.Number(); return n > 1 }) {
		e.moveSeveralGPUs(i, successor)
		return
	}
	e.params[i].path, e.params[i].comment = strings.Split(successor, "."), "was "+p.key()
	if slices.ContainsFunc(p.values, isSet) {
		e.warn(p.at, "Ray %v does not read %s, so it is carried over as %s", e.version, p.key(), successor)
	}
}

// moveSeveralGPUs gives each GPU a learner, since one learner uses only one.
func (e *experiment) moveSeveralGPUs(i int, successor string) {
	const learners = "num_learners"
	p := e.params[i]
	isWhole := func(v space.Value) bool { return v.Kind() == space.KindInt && v != space.Int(0) }
	if e.isTaken(learners) || slices.ContainsFunc(p.values, func(v space.Value) bool { return !isWhole(v) }) {
		return
	}
	e.params[i].path, e.params[i].comment = []string{learners}, "was "+p.key()
	e.params = append(e.params, param{at: p.at, path: []string{successor}, source: "1", values: []space.Value{space.Int(1)}})
	e.warn(p.at, "Ray %v does not read %s, so it is carried over as %s, with one GPU each; train_batch_size then counts for each learner", e.version, p.key(), learners)
}

// isTaken reports whether the key, or a table around or inside it, is set already.
func (e *experiment) isTaken(key string) bool {
	return slices.ContainsFunc(e.params, func(p param) bool {
		return strings.HasPrefix(p.key()+".", key+".") || strings.HasPrefix(key, p.key()+".")
	})
}
