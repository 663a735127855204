package adapter

import (
	"bytes"
	"errors"
	"slices"
	"strconv"
	"strings"

	"sweeptui/runner/draft/importer"
	"sweeptui/runner/spec"
	"sweeptui/runner/spec/command"
	"sweeptui/runner/spec/compose"
	"sweeptui/sched/space"
)

// Findings are what a probe has learned of a script, as findings.py has written
// them. Their points are tables of the sweep file.
type Findings struct {
	// Adapter is empty if the script uses none of the libraries.
	Adapter spec.Adapter
	// Notes name what the sweep does otherwise than the script's library, and
	// Refusals those differences that would change the answer.
	Notes, Refusals []string
	Trials          int
	Params          []Param

	Metric, Search, Scheduler, Stop, Resources, Bundles, Limits, Env space.Point
	// Objectives are those beyond the metric.
	Objectives []space.Point

	// Defaults are the numbers that the script reads from wandb.config.
	Defaults space.Point
	// WandBSweep is what the script gave to wandb.sweep. It runs a program of its
	// own, unless the script gave wandb.agent a function.
	WandBSweep   *space.Point `json:"wandb_sweep"`
	RunsFunction bool         `json:"runs_function"`
}

// Param is one parameter of a script's search.
type Param struct {
	Path []string
	// Domain is a table such as { uniform = [0, 1] } or { choice = [1, 2] }.
	Domain space.Point
	When   string
}

// HasSearch reports whether the script defines a search of its own. If it only
// logs, the sweep file must be drafted from its options.
func (f Findings) HasSearch() bool {
	return f.Adapter == spec.Optuna || f.Adapter == spec.Ray || f.WandBSweep != nil
}

// SweepFile returns the file for a script that has a search, and what its user
// should know. The notes stand in the file's comments too.
func (f Findings) SweepFile(name string, argv []string) (file []byte, notes []string, err error) {
	var body []byte
	if f.WandBSweep == nil {
		body = f.compose(name, argv)
	} else {
		body, notes, err = f.importSweep(name, argv)
	}
	if err != nil {
		return nil, nil, err
	}
	notes = slices.Concat(f.Notes, notes)
	var head compose.File
	head.Comment(`Drafted by "sweeptui init". Commands run in the folder that holds this file.`)
	head.Comment("The code after the script's search runs once, when the sweep has ended.")
	for _, note := range notes {
		head.Comment("Note: %s.", note)
	}
	return slices.Concat(head.Bytes(), body), notes, nil
}

func (f Findings) compose(name string, argv []string) []byte {
	var file compose.File
	words := make([]string, len(argv))
	for i, arg := range argv {
		words[i] = command.Word(arg)
	}
	file.Set("name", compose.Text(name), "")
	file.Set("command", compose.Text(strings.Join(words, " ")), "")
	file.Set("adapter", compose.Text(string(f.Adapter)), "")
	if f.Trials > 0 {
		file.Set("trials", strconv.Itoa(f.Trials), "")
	}
	writeTable(&file, "metric", f.Metric)
	for _, objective := range f.Objectives {
		writeTable(&file, "[objective]", objective)
	}
	file.Section("params")
	for _, param := range f.Params {
		file.Set(compose.Key(param.Path...), param.literal(), "")
	}
	writeTable(&file, "search", f.Search)
	writeTable(&file, "scheduler", f.Scheduler)
	writeTable(&file, "stop", f.Stop)
	writeTable(&file, "limits", f.Limits)
	writeTable(&file, "env", f.Env)
	writeTable(&file, "resources", f.Resources)
	writeTable(&file, "resources.bundles", f.Bundles)
	return file.Bytes()
}

func writeTable(f *compose.File, name string, table space.Point) {
	if len(table) > 0 {
		f.Section(name)
	}
	for _, s := range table {
		f.Set(compose.Key(s.Name), compose.Value(s.Value), "")
	}
}

func (p Param) literal() string {
	if p.When != "" {
		return compose.Value(space.Table(append(slices.Clip(p.Domain), space.Setting{Name: "when", Value: space.Text(p.When)})))
	}
	choices, listed := p.Domain.Get("choice")
	switch {
	case !listed:
		return compose.Value(space.Table(p.Domain))
	case len(choices.Items()) == 1:
		return compose.Constant(choices.Items()[0])
	}
	return compose.Value(choices)
}

// importSweep treats the script's configuration as a W&B sweep file.
func (f Findings) importSweep(name string, argv []string) (file []byte, notes []string, err error) {
	config := *f.WandBSweep
	if _, named := config.Get("name"); !named {
		config = set(config, "name", space.Text(name))
	}
	if f.RunsFunction {
		words := make([]space.Value, len(argv))
		for i, arg := range argv {
			words[i] = space.Text(arg)
		}
		config = set(without(config, "program"), "command", space.List(words...))
	}
	if f.Trials > 0 {
		config = set(config, "run_cap", space.Int(int64(f.Trials)))
	}
	file, warnings, err := importer.Convert("wandb.sweep", []byte(space.Table(config).JSON()), importer.Options{})
	if mistakes, ok := errors.AsType[spec.Mistakes](err); ok {
		return nil, nil, errors.New("in the configuration given to wandb.sweep: " + strings.Join(texts(mistakes), "; "))
	}
	// The heading cites lines of a file that the user never saw.
	_, file, _ = bytes.Cut(file, []byte("\n\n"))
	return withMetricKeys(file, f.Metric), texts(warnings), err
}

// withMetricKeys sets keys in the [metric] of a file, and keeps its comments.
func withMetricKeys(file []byte, keys space.Point) []byte {
	const heading = "[metric]\n"
	before, rest, found := bytes.Cut(file, []byte("\n"+heading))
	if !found {
		return file
	}
	table, after, _ := bytes.Cut(rest, []byte("\n\n"))
	lines := strings.Split(strings.TrimSuffix(string(table), "\n"), "\n")
	for _, key := range keys {
		lines = slices.DeleteFunc(lines, func(line string) bool { return strings.HasPrefix(line, key.Name+" =") })
		lines = append(lines, key.Name+" = "+compose.Value(key.Value))
	}
	return slices.Concat(before, []byte("\n"+heading+strings.Join(lines, "\n")+"\n\n"), after)
}

func texts(mistakes spec.Mistakes) (texts []string) {
	for _, m := range mistakes {
		texts = append(texts, m.Text)
	}
	return texts
}

func without(table space.Point, name string) space.Point {
	return slices.DeleteFunc(slices.Clone(table), func(s space.Setting) bool { return s.Name == name })
}

func set(table space.Point, name string, value space.Value) space.Point {
	return append(without(table, name), space.Setting{Name: name, Value: value})
}
