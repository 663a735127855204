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

// Plan is what a probe has learned of a script. Its points are tables of the
// sweep file. It is written by plan.py.
type Plan struct {
	// Adapter is empty if the script uses none of the libraries.
	Adapter spec.Adapter
	// Notes name what cannot be carried over.
	Notes  []string
	Trials int
	Params []Param

	Metric, Search, Scheduler, Stop, Resources, Bundles, Limits space.Point

	// Defaults are the numbers that the script reads from wandb.config.
	Defaults space.Point
	// WandBSweep is what the script gave to wandb.sweep. It runs a program of its
	// own, unless the script gave wandb.agent a function.
	WandBSweep   *space.Point `json:"wandb_sweep"`
	RunsFunction bool         `json:"runs_function"`
}

// Param is one parameter of a Plan.
type Param struct {
	Path []string
	// Domain is a table such as { uniform = [0, 1] } or { choice = [1, 2] }.
	Domain space.Point
	When   string
}

// HasSearch reports whether the script defines a search of its own. If it only
// logs, the sweep file must be drafted from its options.
func (p Plan) HasSearch() bool {
	return p.Adapter == spec.Optuna || p.Adapter == spec.Ray || p.WandBSweep != nil
}

// SweepFile returns the file for a script that has a search, and what its user
// should know. The notes stand in the file's comments too.
func (p Plan) SweepFile(name string, argv []string) (file []byte, notes []string, err error) {
	var body []byte
	if p.WandBSweep == nil {
		body = p.compose(name, argv)
	} else {
		body, notes, err = p.importSweep(name, argv)
	}
	if err != nil {
		return nil, nil, err
	}
	notes = slices.Concat(p.Notes, notes)
	var head compose.File
	head.Comment(`Drafted by "sweeptui init". Commands run in the folder that holds this file.`)
	head.Comment("Each trial runs the script up to its first search, evaluates one configuration there, and exits.")
	// Ray's trainables work in a folder of their own.
	if p.Adapter != spec.Ray {
		head.Comment("isolate = true  # if the script saves to a relative path, so that trials do not overwrite each other")
	}
	for _, note := range notes {
		head.Comment("Note: %s.", note)
	}
	return slices.Concat(head.Bytes(), body), notes, nil
}

func (p Plan) compose(name string, argv []string) []byte {
	var f compose.File
	words := make([]string, len(argv))
	for i, arg := range argv {
		words[i] = command.Word(arg)
	}
	f.Set("name", compose.Text(name), "")
	f.Set("command", compose.Text(strings.Join(words, " ")), "")
	f.Set("adapter", compose.Text(string(p.Adapter)), "")
	if p.Trials > 0 {
		f.Set("trials", strconv.Itoa(p.Trials), "")
	}
	writeTable(&f, "metric", p.Metric)
	f.Section("params")
	for _, param := range p.Params {
		f.Set(compose.Key(param.Path...), param.literal(), "")
	}
	writeTable(&f, "search", p.Search)
	writeTable(&f, "scheduler", p.Scheduler)
	writeTable(&f, "stop", p.Stop)
	writeTable(&f, "limits", p.Limits)
	writeTable(&f, "resources", p.Resources)
	writeTable(&f, "resources.bundles", p.Bundles)
	return f.Bytes()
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
func (p Plan) importSweep(name string, argv []string) (file []byte, notes []string, err error) {
	config := *p.WandBSweep
	if _, named := config.Get("name"); !named {
		config = set(config, "name", space.Text(name))
	}
	if p.RunsFunction {
		words := make([]space.Value, len(argv))
		for i, arg := range argv {
			words[i] = space.Text(arg)
		}
		config = set(without(config, "program"), "command", space.List(words...))
	}
	if p.Trials > 0 {
		config = set(config, "run_cap", space.Int(int64(p.Trials)))
	}
	file, warnings, err := importer.Convert("wandb.sweep", []byte(space.Table(config).JSON()), importer.Options{})
	if mistakes, ok := errors.AsType[spec.Mistakes](err); ok {
		return nil, nil, errors.New("in the configuration given to wandb.sweep: " + strings.Join(texts(mistakes), "; "))
	}
	// The heading cites lines of a file that the user never saw.
	_, file, _ = bytes.Cut(file, []byte("\n\n"))
	return file, texts(warnings), err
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
