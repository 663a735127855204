package importer

import (
	_ "embed"
	"slices"
	"strings"

	"sweeptui/resources/rllib"
	"sweeptui/runner/spec/command"
	"sweeptui/runner/spec/compose"
	"sweeptui/sched/space"
	"sweeptui/text"
)

const (
	// lastWithCommand is the last Ray known to have "rllib train".
	lastWithCommand rllib.Version = 2_038
	// firstWithReturns renamed the reward.
	firstWithReturns rllib.Version = 2_023
	episodeReturn                  = "env_runners/episode_return_mean"
)

//go:embed driver.py
var driver string

// renamedResults are the keys that a stop would wait for in vain under the driver.
var renamedResults = map[string]string{
	"episode_reward_mean": episodeReturn, "sampler_results/episode_reward_mean": episodeReturn, "env_runners/episode_reward_mean": episodeReturn,
	"timesteps_total": "num_env_steps_sampled_lifetime",
}

type experiment struct {
	*conversion
	*node
	version rllib.Version
	stop    space.Point
	// params holds the entries of [params] until their names are settled.
	params []param
}

func (c *conversion) convertRLlib(root *node, o Options) {
	e := experiment{conversion: c, node: c.pickExperiment(root, o.Experiment), version: rllib.Newest}
	if o.Ray != "" {
		version, err := rllib.ParseVersion(o.Ray)
		if err != nil {
			c.fail(&node{}, "--ray: %v", err)
		}
		e.version = version
	}
	if e.node == nil {
		return
	}
	if run := e.take("run"); run == nil || run.kind != space.KindText {
		c.fail(e.node, "run must name one algorithm, such as PPO")
	}
	e.readStop()
	c.Set("name", compose.Text(e.key), "")
	if e.version > lastWithCommand {
		e.writeDriver()
	} else {
		e.writeTrainCommand()
	}
	e.writeMetric()
	e.writeParams()
	if _, samples := c.number(e.node, "num_samples", space.Int(1)); samples != 1 {
		c.Section("search")
		c.Set("repeats", e.take("num_samples").text(), "num_samples")
	}
	if len(e.stop) > 0 {
		c.Section("stop")
	}
	for _, goal := range e.stop {
		c.Set(compose.Key(goal.Name), compose.Value(goal.Value), "")
	}
	c.Section("resources.rllib")
	c.Comment("Parameters with RLlib's own names, such as num_workers, decide the bundles.")
	c.Set("algorithm", compose.Text(e.take("run").text()), "")
	c.Set("version", compose.Text(e.version.String()), "")
	c.warnOfRest(e.node)
}

func (c *conversion) pickExperiment(root *node, wanted string) *node {
	var names []string
	var found *node
	for _, n := range root.children {
		if n.find("run") == nil {
			c.warn(n, `%q has no "run", so it is no experiment and is not carried over`, n.key)
			continue
		}
		names = append(names, n.key)
		if n.key == wanted || wanted == "" {
			found = n
		}
	}
	switch {
	case found == nil:
		c.fail(root, "there is no experiment %q; %s", wanted, text.Suggest(wanted, names))
	case wanted == "" && len(names) > 1:
		c.fail(root, "the file holds %d experiments (%s); choose one with --experiment NAME", len(names), text.List(names, 20))
		return nil
	}
	return found
}

func (e *experiment) readStop() {
	stop := e.take("stop")
	if stop == nil || len(stop.children) == 0 {
		e.warn(e.node, "the experiment has no stop, so a trial runs until it is killed; add [stop] or limits.timeout")
		return
	}
	for _, goal := range stop.children {
		name := goal.key
		if renamed := renamedResults[name]; renamed != "" && e.version > lastWithCommand {
			e.warn(goal, "Ray %v calls %s %s, so the stop uses that", e.version, name, renamed)
			name = renamed
		}
		if _, isNumber := goal.value().Number(); !isNumber || name == "" {
			e.warn(goal, "the stop %q is no number, and is not carried over", name)
		} else if _, twice := e.stop.Get(name); !twice {
			e.stop = append(e.stop, space.Setting{Name: name, Value: goal.value()})
		}
	}
}

// arguments returns what both "rllib train" and the driver take.
func (e *experiment) arguments() string {
	words := []string{"--run", command.Word(e.take("run").text()), "--env {env} --config {params_json} --local-dir {trial_dir}"}
	if len(e.stop) > 0 {
		words = append(words, "--stop", command.Word(space.Table(e.stop).JSON()))
	}
	if every := e.take("checkpoint_freq"); every != nil {
		words = append(words, "--checkpoint-freq", command.Word(every.text()))
	}
	if e.take("checkpoint_at_end").value().True() {
		words = append(words, "--checkpoint-at-end")
	}
	if path := e.take("restore"); path != nil {
		words = append(words, "--restore", command.Word(path.text()))
	}
	return strings.Join(words, " ")
}

func (e *experiment) writeTrainCommand() {
	e.Set("command", compose.Text("rllib train "+e.arguments()), "")
}

func (e *experiment) writeDriver() {
	e.Set("command", compose.Text("python {sweep_dir}/rllib_driver.py "+e.arguments()), "")
	e.Comment(`Ray %v has no "rllib train", so setup writes this driver into the sweep's folder.`, e.version)
	e.Set("setup", compose.Text("cat > {sweep_dir}/rllib_driver.py <<'PYTHON'\n"+command.Literal(driver)+"PYTHON\n"), "")
	if framework := e.find("config").find("framework"); strings.HasPrefix(framework.text(), "tf") {
		e.warn(framework, "the default API stack of Ray %v runs only on torch; change framework, or give your version with --ray", e.version)
	}
}

func (e *experiment) writeMetric() {
	name := "episode_reward_mean"
	if e.version >= firstWithReturns {
		name = episodeReturn
	}
	e.Section("metric")
	e.Set("name", compose.Text(name), "")
	e.Set("mode", `"max"`, "")
	e.Set("step", `"training_iteration"`, "")
	if e.version <= lastWithCommand {
		e.Set("from", `"{trial_dir}/**/result.json"`, "the output skips iterations")
	}
}

func (e *experiment) writeParams() {
	e.Section("params")
	config, env := e.take("config"), e.take("env")
	if env == nil {
		env = config.find("env")
	}
	if env == nil {
		e.fail(e.node, "the experiment has no env; add one, such as env: CartPole-v1")
		return
	}
	e.readParam(env, []string{"env"})
	if config != nil && config.kind != space.KindTable {
		e.fail(config, "config must be a map of RLlib's settings")
	} else if config != nil {
		for _, n := range config.children {
			if n.key != "env" {
				e.readParam(n, []string{n.key})
			}
		}
	}
	if e.version > lastWithCommand {
		e.modernize()
	}
	for _, p := range e.params {
		e.Set(compose.Key(p.path...), p.source, p.comment)
	}
}

func (e *experiment) readParam(n *node, path []string) {
	only := func(key string) *node {
		if len(n.children) == 1 {
			return n.find(key)
		}
		return nil
	}
	switch grid := only("grid_search"); {
	case grid != nil && (grid.kind != space.KindList || len(grid.children) == 0):
		e.fail(grid, "grid_search must hold a list of values, such as [1, 2]")
	case grid != nil:
		e.warnOfSearchWithin(grid)
		e.params = append(e.params, param{at: n, path: path, source: compose.Value(grid.value()), values: grid.value().Items()})
	case only("eval") != nil:
		e.warn(n, "%s is Python source (eval: %s), and is not carried over; give it a range under [params]", strings.Join(path, "."), only("eval").text())
	case n.kind == space.KindTable && len(n.children) > 0:
		for _, child := range n.children {
			e.readParam(child, append(slices.Clip(path), child.key))
		}
	case n.kind == space.KindList:
		variants := e.variants(n)
		e.params = append(e.params, param{at: n, path: path, source: compose.Value(space.List(variants...)), values: variants})
	default:
		e.params = append(e.params, param{at: n, path: path, source: compose.Constant(n.value()), values: []space.Value{n.value()}})
	}
}

// variants writes out the grids inside a list, such as [{grid_search: [32, 64]}, 16].
func (e *experiment) variants(n *node) []space.Value {
	if grid := n.find("grid_search"); grid != nil && len(n.children) == 1 && len(grid.children) > 0 {
		return grid.value().Items()
	}
	if len(n.children) == 0 {
		return []space.Value{n.value()}
	}
	const mostVariants = 1000
	partial := []space.Point{nil}
	for _, child := range n.children {
		var longer []space.Point
		options := e.variants(child)
		if len(partial)*len(options) > mostVariants {
			e.fail(n, "the grids inside this list make more than %d values; list fewer", mostVariants)
			break
		}
		for _, before := range partial {
			for _, v := range options {
				longer = append(longer, append(slices.Clip(before), space.Setting{Name: child.key, Value: v}))
			}
		}
		partial = longer
	}
	var variants []space.Value
	for _, entries := range partial {
		variant := space.Table(entries)
		if n.kind == space.KindList {
			var items []space.Value
			for _, entry := range entries {
				items = append(items, entry.Value)
			}
			variant = space.List(items...)
		}
		variants = append(variants, variant)
	}
	return variants
}

func (e *experiment) warnOfSearchWithin(n *node) {
	for _, child := range n.children {
		if child.key == "grid_search" {
			e.warn(child, "a grid_search inside another is not carried over; list its values in the outer one")
		}
		e.warnOfSearchWithin(child)
	}
}
