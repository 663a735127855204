package importer

import (
	"math"
	"path/filepath"
	"regexp"
	"strings"

	"sweeptui/runner/spec"
	"sweeptui/runner/spec/command"
	"sweeptui/runner/spec/compose"
	"sweeptui/sched/search"
	"sweeptui/sched/space"
	"sweeptui/text"
)

var methods = map[string]search.Algorithm{"grid": search.Grid, "random": search.Random, "bayes": search.Default}

func (c *conversion) convertWandB(root *node, o Options) {
	if o != (Options{}) {
		c.warn(root, "--ray and --experiment do not apply to a W&B sweep")
	}
	method := strings.ToLower(root.take("method").text())
	algorithm, known := methods[method]
	if !known {
		c.fail(root.orKey("method"), "method cannot be %q; %s", method, text.Suggest(method, []string{"grid", "random", "bayes"}))
	}
	if description := root.take("description"); description != nil {
		c.Comment("%s", description.text())
	}
	name := root.take("name").text()
	if name == "" {
		name = strings.TrimSuffix(filepath.Base(c.path), filepath.Ext(c.path))
	}
	c.Set("name", compose.Text(name), "")
	c.Set("command", compose.Text(c.commandOf(root)), "")
	c.Set("adapter", compose.Text(string(spec.WandB)), "fills wandb.config, and reads wandb.log")
	c.Set("value_style", `"python"`, "True, None and 1e-05, as W&B spells them")
	if root.take("run_cap") != nil {
		runs, _ := c.number(root, "run_cap", space.Value{})
		c.Set("trials", runs.String(), "run_cap")
	} else if algorithm != search.Grid {
		c.Set("trials", "20", "W&B would go on until stopped; limits.budget sets a time instead")
	}
	metric := root.take("metric")
	c.writeGoal(metric)
	if metric == nil && (method == "bayes" || root.take("early_terminate") != nil) {
		c.fail(root, "bayes and early_terminate need a metric; add one with its name and goal")
	}
	c.Section("params")
	c.writeGroup(root.orKey("parameters"), root.take("parameters"), nil, algorithm == search.Grid)
	c.Section("search")
	c.Set("algorithm", compose.Text(string(algorithm)), "")
	c.writeHyperband(root.take("early_terminate"))
	c.writeDestination(root)
	c.warnOfRest(root)
}

// orKey returns where to point for a key: at it, or at the map that lacks it.
func (n *node) orKey(key string) *node {
	if found := n.find(key); found != nil {
		return found
	}
	return n
}

func (c *conversion) writeGoal(metric *node) {
	if metric == nil {
		return
	}
	name, goal := metric.take("name").text(), strings.ToLower(metric.take("goal").text())
	mode, known := map[string]string{"": "min", "minimize": "min", "maximize": "max"}[goal]
	if name == "" {
		c.fail(metric, "metric has no name; add the one that the script logs")
	}
	if !known {
		c.fail(metric.orKey("goal"), "goal cannot be %q; %s", goal, text.Suggest(goal, []string{"minimize", "maximize"}))
	}
	c.Section("metric")
	c.Set("name", compose.Text(name), "")
	c.Set("mode", compose.Text(mode), "")
	c.Set("score", `"last"`, "W&B ranks by the last value")
	c.Set("window", "1", "")
	if metric.take("target") != nil {
		target, _ := c.number(metric, "target", space.Value{})
		c.Set("target", target.String(), "the sweep ends once this is reached")
	}
	c.warnOfRest(metric)
}

func (c *conversion) writeHyperband(n *node) {
	if n == nil {
		return
	}
	if kind := n.take("type").text(); !strings.EqualFold(kind, "hyperband") {
		c.warn(n, "early_terminate of type %q is not carried over; only hyperband is", kind)
		return
	}
	factor, eta := c.number(n, "eta", space.Int(3))
	if eta <= 1 {
		c.fail(n.orKey("eta"), "eta must be above 1")
		return
	}
	c.Section("scheduler")
	c.Comment("W&B's hyperband, as ASHA: a run is judged by its value at each check, not by its best so far.")
	c.Set("type", `"asha"`, "")
	c.Set("reduction_factor", factor.String(), "eta")
	// max_iter only places the checks. As max_t it would end runs that W&B lets go on.
	if least := n.take("min_iter"); n.take("max_iter") == nil || n.take("s") == nil && least != nil {
		first, _ := c.number(n, "min_iter", space.Value{})
		c.Set("grace_period", first.String(), "min_iter")
	} else {
		_, most := c.number(n, "max_iter", space.Value{})
		_, checks := c.number(n, "s", space.Value{})
		const rounding = 1e-9
		checks = min(checks, math.Floor(math.Log(most)/math.Log(eta)+rounding))
		c.Set("grace_period", space.Int(int64(most/math.Pow(eta, checks)+rounding)).String(), "max_iter / eta^s")
		if least != nil {
			c.warn(least, "min_iter (%s) is not carried over, since max_iter and s decide the first check; set grace_period to change that", least.text())
		}
	}
	if strict := n.take("strict"); strict != nil && !strict.value().True() {
		c.warn(strict, "strict: false is not carried over: a run is judged by its value at the check")
	}
	c.warnOfRest(n)
}

// writeDestination keeps a script that calls wandb.init logging to its project.
func (c *conversion) writeDestination(root *node) {
	if root.take("project") != nil || root.take("entity") != nil {
		c.Section("env")
	}
	for _, key := range []string{"project", "entity"} {
		if n := root.take(key); n != nil {
			c.Set("WANDB_"+strings.ToUpper(key), compose.Text(command.Literal(n.text())), "")
		}
	}
}

var (
	macros = map[string]string{
		"env": "/usr/bin/env", "interpreter": "python",
		"args": "{args}", "args_no_hyphens": "{args:hydra}", "args_no_equals": "{args:space}", "args_no_boolean_flags": "{args:flags}",
		"args_append_hydra": "{args:hydra_append}", "args_override_hydra": "{args:hydra_force}",
		"args_json": "{params_json}", "args_json_file": "{params_file}",
	}
	wholeMacro = regexp.MustCompile(`^\$\{(\w+)\}$`)
	envvar     = regexp.MustCompile(`\$\{envvar:([A-Z0-9_]+)\}`)
)

func (c *conversion) commandOf(root *node) string {
	list, program := root.take("command"), root.take("program")
	if list == nil {
		list = &node{line: root.line, kind: space.KindList}
		for _, macro := range []string{"env", "interpreter", "program", "args"} {
			list.children = append(list.children, &node{line: root.line, scalar: space.Text("${" + macro + "}")})
		}
	}
	if list.kind != space.KindList {
		c.fail(list, "command must be a list of arguments, one to a line")
	}
	var words []string
	for _, item := range list.children {
		switch macro := wholeMacro.FindStringSubmatch(item.text()); {
		case macro == nil && isLauncher(words, item.text()):
			for word := range strings.FieldsSeq(item.text()) {
				words = append(words, withVariables(word))
			}
		case macro == nil:
			words = append(words, withVariables(item.value().String()))
		case macro[1] == "program" && program == nil:
			c.fail(item, "there is no program; add one, such as program: train.py")
		case macro[1] == "program":
			words = append(words, command.Word(program.text()))
		case macros[macro[1]] == "":
			c.warn(item, "the macro %s is unknown and, as in W&B, is left out", macro[0])
		default:
			words = append(words, macros[macro[1]])
		}
	}
	// Without env in front, a missing program is noticed before the start.
	if len(words) > 1 && words[0] == macros["env"] && words[1] == macros["interpreter"] {
		words = words[1:]
	}
	return strings.Join(words, " ")
}

// isLauncher reports whether an entry stands where the program's name must, and is
// a name with arguments, as "accelerate launch" is. A path may hold a space.
func isLauncher(before []string, entry string) bool {
	words := strings.Fields(entry)
	isFirst := len(before) == 0 || len(before) == 1 && before[0] == macros["env"]
	return isFirst && len(words) > 1 && !strings.ContainsAny(words[0], "/=")
}

// withVariables writes one word, leaving its variables for the shell to fill in.
func withVariables(item string) (word string) {
	for {
		match := envvar.FindStringSubmatchIndex(item)
		if match == nil && (item != "" || word == "") {
			return word + command.Word(item)
		} else if match == nil {
			return word
		}
		if match[0] > 0 {
			word += command.Word(item[:match[0]])
		}
		name := item[match[2]:match[3]]
		word, item = word+`"${`+name+"-"+name+`}"`, item[match[1]:]
	}
}
