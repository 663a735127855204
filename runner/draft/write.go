package draft

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"sweeptui/runner/logs"
	"sweeptui/runner/spec"
	"sweeptui/runner/spec/command"
	"sweeptui/runner/spec/compose"
	"sweeptui/sched/space"
	"sweeptui/text"
)

// sketch is a sweep file in the making.
type sketch struct {
	compose.File
	Observation
	options []option
	// params are the options that became parameters.
	params []option
	// file is nil unless the parameters go into a configuration file.
	file  *configFile
	notes []string
}

// Write returns a commented sweep file, and what its user should know.
func Write(argv []string, seen Observation) (file []byte, notes []string) {
	if seen.searchFile != nil {
		return seen.searchFile, seen.adapterNotes
	}
	argv, options := oneRun(argv)
	s := &sketch{Observation: seen, options: options, notes: seen.adapterNotes}
	argv = s.lookInFiles(argv)
	s.Comment(`Drafted by "sweeptui init". Commands run in the folder that holds this file.`)
	s.Set("name", compose.Text(programName(argv)), "")
	s.Set("command", compose.Text(s.parameterise(argv)), "")
	if s.adapter != "" {
		s.Set("adapter", compose.Text(string(s.adapter)), "what the script logs is read at once")
	}
	s.writeIsolate(argv)
	s.params = append(s.params, s.configParams()...)
	varying := slices.DeleteFunc(slices.Clone(s.params), func(o option) bool { return !o.varies() })
	// Choices that the command gives are all tried, as Hydra would.
	grid := !slices.ContainsFunc(varying, func(o option) bool { return o.sweep.values == nil || o.sweep.between })
	if !grid {
		s.Set("trials", "20", "")
	} else if len(varying) == 0 {
		s.notes = append(s.notes, "no option of the command has a well-known range; give the parameters to sweep theirs under [params]")
	}
	s.writeMetric()
	if s.file != nil {
		s.writeConfig()
	}
	s.writeParams()
	if !grid {
		s.writeBaseline(varying)
	}
	// With folds, a scheduler would judge, and max_t would end, a trial in its first.
	hasCurve := len(s.steps) > 1 || len(s.steps) == 1 && s.step != "" && !s.whole
	if hasCurve && len(varying) > 0 && !s.folds {
		s.writeScheduler()
	}
	s.writeResources()
	return s.Bytes(), s.notes
}

func programName(argv []string) string {
	program := filepath.Base(argv[max(slices.IndexFunc(argv, script.MatchString), 0)])
	return strings.TrimSuffix(program, filepath.Ext(program))
}

// parameterise returns the command with placeholders for its options' values.
func (s *sketch) parameterise(argv []string) string {
	words := make([]string, len(argv))
	for i, arg := range argv {
		words[i] = command.Word(arg)
	}
	for _, o := range s.options {
		taken := slices.ContainsFunc(s.params, func(p option) bool { return p.parameter() == o.parameter() })
		switch {
		case o.word() == "seed" && o.sweep.values == nil:
			words[o.at] = o.before + "{seed}"
		case o.staysFixed() && output.MatchString(o.word()):
			if !s.wroteAt(o.given) {
				s.Comment("All trials write to %s; put {trial_dir} in its place to keep them apart.", o.given)
			}
		case !o.staysFixed() && !taken && s.file == nil:
			words[o.at], s.params = o.before+"{"+o.parameter()+"}", append(s.params, o)
		}
	}
	if s.file != nil {
		words[s.file.at] = s.file.before + "{config_file}"
	}
	return strings.Join(words, " ")
}

func (s *sketch) writeMetric() {
	if s.metric == "" {
		s.notes = append(s.notes, "no metric was seen, so trials will not be ranked; name one under [metric], or let the command run longer with --probe")
		s.Comment("No metric was seen. To rank trials, name one as the command prints it:")
		s.Comment(`[metric]`)
		s.Comment(`name = "val_loss"`)
		s.Comment(`mode = "min"`)
		if len(s.others) > 0 {
			s.Comment("Printed, but not like a metric: %s", text.List(s.others, 15))
		}
		return
	}
	s.Section("metric")
	s.Set("name", compose.Text(s.metric), "")
	s.Set("mode", compose.Text(string(logs.LikelyMode(s.metric))), "guessed from the name")
	if s.step != "" {
		s.Set("step", compose.Text(s.step), "")
	}
	if s.turnsBack() {
		s.Set("score", `"best"`, "it got worse after its best value, so a trial is judged by that")
	}
	// In a run that was cut off, what came once may come again with each fold.
	if s.folds && !(s.sumsUp && s.whole) {
		s.doubts = append(s.doubts, "the command seems to train several times, as for folds, and the last pass alone would decide the score; run one fold in each trial with search.across, or name a mean that it prints at the end")
	}
	for _, doubt := range s.doubts {
		s.Comment("Unsure: %s.", doubt)
		s.notes = append(s.notes, fmt.Sprintf("unsure of the metric %q: %s", s.metric, doubt))
	}
	if len(s.others) > 0 {
		s.Comment("Also printed: %s", text.List(s.others, 15))
	}
}

func (s *sketch) writeParams() {
	s.Section("params")
	s.Comment("A list is choices. Ranges: { uniform = [0, 1] }, { loguniform = [1e-5, 1e-2] }, { int = [1, 8] }.")
	for _, o := range s.params {
		if domain := o.domain(); domain != "" {
			s.Set(compose.Key(o.parameter()), domain, "")
		} else {
			s.Set(compose.Key(o.parameter()), compose.Constant(o.value()), "")
		}
	}
}

func (s *sketch) writeBaseline(varying []option) {
	var baseline space.Point
	for _, o := range varying {
		baseline = append(baseline, space.Setting{Name: o.parameter(), Value: o.value()})
	}
	s.Section("search")
	s.Set("baseline", compose.Value(space.Table(baseline)), "your own values, tried first")
}

func (s *sketch) writeScheduler() {
	s.Section("scheduler")
	s.Set("type", `"auto"`, "stops trials that fall behind, and says how it chose to")
	if end, given := s.lastStep(); given && end > 0 {
		s.Set("max_t", strconv.FormatFloat(end, 'f', -1, 64), "the last step, as the command has it; change the two together")
	}
}

// lastStep returns the step at which training ends, if an option gives it.
func (s *sketch) lastStep() (float64, bool) {
	seen := s.steps[len(s.steps)-1]
	options := s.options
	if s.file != nil {
		options = slices.Concat(options, s.file.options)
	}
	for _, o := range options {
		unit := spec.LengthUnit(o.name)
		end, isNumber := o.value().Number()
		if unit == "" || !isNumber || o.sweep.values != nil {
			continue
		}
		if s.steps[0] == 0 && (unit == "epoch" || s.whole && seen == end-1) {
			end-- // they are counted from 0
		}
		// A step may overshoot by a batch, but one far beyond counts something else.
		named := strings.Contains(strings.ToLower(s.step), unit) && seen < 1.5*end
		if named || s.step == "" && s.whole && seen == end {
			return end, true
		}
	}
	return 0, false
}

func (s *sketch) writeResources() {
	s.Section("resources")
	s.Set("cpu", fmt.Sprint(max(s.cpus, 1)), "for each trial; its libraries get as many threads")
	if s.usesGPU {
		s.Set("gpu", "1", "GPU memory rose while it ran; 0.5 would put two trials on a device")
	} else {
		s.Comment("gpu = 1  # without this, a trial sees no GPU")
	}
	if s.memory > 0 {
		s.Comment("memory = %q  # seen so early, it may well grow; a trial that stays above it is stopped", s.memory.String())
	}
}
