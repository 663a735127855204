package draft

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sweeptui/runner/spec/command"
	"sweeptui/runner/spec/compose"
	"sweeptui/sched/space"
	"sweeptui/text"
)

// writer writes the sweep file for what has been seen and chosen.
type writer struct {
	compose.File
	*observation
	selection
	notes []string
}

func write(seen *observation, chosen selection) Draft {
	w := &writer{observation: seen, selection: chosen, notes: slices.Concat(seen.adapterNotes, seen.fileNotes)}
	// Choices that the command gives are all tried, as Hydra would.
	grid := !slices.ContainsFunc(w.tuned, func(s setting) bool { return s.sweep.values == nil || s.sweep.between })
	w.Comment(`Drafted by "sweeptui init". Commands run in the folder that holds this file.`)
	w.Set("name", compose.Text(programName(w.argv)), "")
	w.Set("command", compose.Text(w.command()), "")
	if w.adapter != "" {
		w.Set("adapter", compose.Text(string(w.adapter)), "what the script logs is read at once")
	}
	w.writeIsolate()
	if !grid {
		w.Set("trials", "20", "")
	}
	w.writeMetric()
	w.writeConfig()
	w.writeEnv()
	w.writeParams()
	if !grid {
		w.writeBaseline()
	}
	// With folds, a scheduler would judge a trial in its first.
	hasCurve := len(w.steps) > 1 || len(w.steps) == 1 && w.step != "" && !w.whole
	if hasCurve && len(w.tuned) > 0 && !w.folds {
		w.Section("scheduler")
		w.Set("type", `"auto"`, "stops trials that fall behind, and says how it chose to")
	}
	writeResources(&w.File)
	return Draft{w.Bytes(), w.notes}
}

func (w *writer) command() string {
	words := make([]string, len(w.argv))
	for i, arg := range w.argv {
		words[i] = command.Word(arg)
	}
	assignments := slices.Clone(w.assignments)
	for i, a := range assignments {
		if name, isOutput := strings.CutPrefix(a.text, trialDir); isOutput && name != "" {
			assignments[i].text = trialDir + command.Word(name)
		}
		if w.hydra && a.isOutput() {
			assignments[i].text = quotedForHydra(assignments[i].text)
		}
	}
	if w.file != nil && w.file.argument != nil {
		assignments = append(assignments, assignment{*w.file.argument, "{" + command.ConfigFile + "}"})
	}
	words = withOptions(words, assignments)
	if w.movesHydra() {
		words = append(words, "hydra.run.dir="+quotedForHydra(trialDir))
	}
	return strings.Join(words, " ")
}

// quotedForHydra keeps Hydra from stumbling over a space or a comma in a path.
func quotedForHydra(path string) string { return `\"` + path + `\"` }

// movesHydra reports whether Hydra's own folder is left for the draft to name. By
// default, trials that start in the same second would share one.
func (w *writer) movesHydra() bool {
	return w.hydra && !slices.ContainsFunc(w.options, func(s setting) bool { return s.name == "hydra.run.dir" })
}

func (w *writer) writeIsolate() {
	if w.resumed {
		var folders []space.Value
		for _, path := range w.written {
			folder := filepath.Dir(path)
			if _, missing := os.Stat(folder); missing == nil && folder != "." && !slices.Contains(folders, space.Text(folder)) {
				folders = append(folders, space.Text(folder))
			}
		}
		if len(folders) > 0 {
			w.Set("isolate", compose.Value(space.List(folders...)), "these start empty, or every trial would resume your earlier run")
			return
		}
		w.notes = append(w.notes, "the script went on from a checkpoint, and so would every trial; move that away first")
	}
	for _, path := range w.written {
		moved := slices.ContainsFunc(w.assignments, func(a assignment) bool { return a.isOutput() && under(a.value.String())(path) })
		if !moved && !(w.movesHydra() && under("outputs")(path)) {
			w.Set("isolate", compose.Value(space.Bool(true)), "the command writes into the project, so each trial runs in a folder of its own")
			return
		}
	}
}

func (w *writer) writeMetric() {
	if !w.ran {
		w.notes = append(w.notes, "the command was not run, so trials will not be ranked until you name a metric under [metric]")
		w.Comment("To rank trials, name a metric as the command prints it:")
		w.Comment("[metric]")
		w.Comment(`name = "val_loss"`)
		w.Comment(`mode = "min"`)
		return
	}
	w.Section("metric")
	if reason := w.unsettled(w.promised(w.asked), w.whole); reason != "" {
		w.writeCandidates(reason)
		return
	}
	w.Set("name", compose.Text(w.metric), "")
	w.Set("mode", compose.Text(string(w.mode)), w.modeReason)
	// The step beside a closing value is only that of whatever came last.
	if w.step != "" && (len(w.steps) > 1 || !w.whole) {
		w.Set("step", compose.Text(w.step), "")
	}
	if w.pattern != "" {
		w.Set("pattern", compose.Text(w.pattern), "the script prints it without its name")
	}
	if w.logFile != "" {
		w.Set("from", compose.Text(w.from()), "")
	}
	if w.sumsUp && len(w.steps) > 1 {
		w.Set("window", "1", "the last value is the mean of the others")
	}
	if w.keepsBest {
		w.Set("score", `"best"`, "the script keeps the epoch at which this is lowest")
	} else if w.turnsBack() {
		w.Set("score", `"best"`, "it got worse after its best value, so a trial is judged by that")
	}
	var show []space.Value
	for _, name := range w.onTest {
		show = append(show, space.Text(name))
	}
	if len(show) > 0 {
		w.Set("show", compose.Value(space.List(show...)), "given beside the score, and never ranked by")
	}
	// In a run that was cut off, what came once may come again with each fold.
	if w.folds && !(w.sumsUp && w.whole) {
		w.doubts = append(w.doubts, "the command seems to train several times, as for folds, and the last pass alone would decide the score; run one fold in each trial with search.across, or name a mean that it prints at the end")
	}
	for _, doubt := range w.doubts {
		w.Comment("Unsure: %s.", doubt)
		w.notes = append(w.notes, fmt.Sprintf("unsure of the metric %q: %s", w.metric, doubt))
	}
	if rest := slices.DeleteFunc(slices.Clone(w.names), func(name string) bool { return name == w.metric || slices.Contains(w.onTest, name) }); len(rest) > 0 {
		w.Comment("Also printed: %s", text.List(rest, 15))
	}
}

// writeCandidates leaves [metric] without a name, so that no sweep starts on a guess.
func (w *writer) writeCandidates(reason string) {
	remedy := "name one under [metric]"
	if !w.whole {
		remedy += ", or run init again with a longer --probe or a shorter training"
	}
	w.notes = append(w.notes, fmt.Sprintf("the draft will not run until you choose its metric: %s; %s", reason, remedy))
	w.Comment("Choose the metric: %s.", reason)
	if len(w.names) == 0 {
		w.Comment(`name = "val_loss"  # as the command prints it; metric.pattern reads a number that has no name`)
	}
	for _, name := range w.names[:min(len(w.names), 15)] {
		w.Comment("name = %s", compose.Text(name))
	}
	w.Comment(`mode = "min"  # or "max", if higher is better`)
}

func (w *writer) writeConfig() {
	if w.file == nil {
		return
	}
	w.Section("config")
	w.Set("base", compose.Text(w.file.path), "each trial gets a copy, with [params] set in it")
	var set space.Point
	for _, a := range w.assignments {
		if a.place == fileEntry && a.text != "{"+a.parameter()+"}" || a.place == fileEntry && a.isSeed() {
			set = append(set, space.Setting{Name: a.name, Value: space.Text(a.text)})
		}
	}
	if len(set) > 0 {
		w.Set("set", compose.Value(space.Table(set)), "")
	}
}

func (w *writer) writeEnv() {
	begun := false
	for _, a := range w.assignments {
		if a.place != variable {
			continue
		}
		if !begun {
			w.Section("env")
			begun = true
		}
		w.Set(compose.Key(a.name), compose.Text(a.text), "")
	}
}

func (w *writer) writeParams() {
	w.Section("params")
	w.Comment("A list is choices. Ranges: { uniform = [0, 1] }, { loguniform = [1e-5, 1e-2] }, { int = [1, 8] }.")
	for _, s := range w.tuned {
		w.Set(compose.Key(s.parameter()), s.domain(), "")
	}
	for _, s := range w.fixed {
		w.Set(compose.Key(s.parameter()), compose.Constant(s.value), "")
	}
	const mostListed = 20
	if len(w.others) > 0 {
		w.Comment("The script has these too:")
	}
	for _, s := range w.others[:min(len(w.others), mostListed)] {
		values, remarks := s.domain(), []string{"now " + s.value.String()}
		if values == "" {
			values, remarks = compose.Constant(s.value), nil
		}
		switch placeholder := "{" + s.parameter() + "}"; {
		case s.place == omittedOption:
			remarks = append(remarks, "add "+strings.Join(s.arguments(placeholder), " ")+" to the command")
		case s.place == variable:
			remarks = append(remarks, fmt.Sprintf("add %s = %q under [env]", s.name, placeholder))
		case w.file == nil:
			remarks = append(remarks, "needs [config]")
		}
		w.Comment("%s = %s", compose.Key(s.parameter()), strings.TrimSuffix(values+"  # "+strings.Join(remarks, "; "), "  # "))
	}
	if len(w.ignored) > 0 {
		w.notes = append(w.notes, fmt.Sprintf("the draft leaves out %s: the script parses that, but then overwrites it or does not read it", text.List(w.ignored, 6)))
	}
	if len(w.unreachable) > 0 {
		w.notes = append(w.notes, fmt.Sprintf("the draft leaves out %s: when added to the command, the value did not reach the script, or reached it as text; "+
			`a wrapper must pass on "$@", and an option needs a type`, text.List(namesOf(w.unreachable), 6)))
	}
}

func (w *writer) writeBaseline() {
	var baseline space.Point
	for _, s := range w.tuned {
		baseline = append(baseline, space.Setting{Name: s.parameter(), Value: s.value})
	}
	w.Section("search")
	w.Set("baseline", compose.Value(space.Table(baseline)), "your own values, tried first")
}

func writeResources(f *compose.File) {
	f.Section("resources")
	f.Set("cpu", `"auto"`, "measured on the first trial; more run at once while that is faster")
	f.Set("gpu", `"auto"`, "")
}
