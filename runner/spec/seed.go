package spec

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"sweeptui/runner/logs/vocab"
	"sweeptui/runner/spec/command"
	"sweeptui/runner/spec/configfile"
	"sweeptui/sched/search"
	"sweeptui/sched/space"
)

// readSeeding finds the way by which the script gets its seed. Where that is a
// fixed number, a configuration's first run keeps it and each further run gets the
// next, since runs on one seed would say nothing of the spread between seeds.
func (l *loader) readSeeding() {
	l.Seeding.ByTrial = l.Uses("seed")
	if l.Uses(command.Repeat) {
		l.Seeding.First = new(int64(l.FirstRepeat))
	}
	if l.Seeding.Varies() || l.Command == nil {
		return
	}
	for _, p := range l.Search.Space.Searched() {
		if vocab.IsTrainingSeed(p.Name) && p.Default().Kind() == space.KindInt {
			s := l.Search
			l.Seeding.Param = p.Name
			l.Seeding.Listed = s.Algorithm == search.Grid && s.Repeats == 1 && s.Confirm <= 0 && !l.Schedule.Traits().Forks &&
				s.Scoring.Compare != p.Name && !l.DependsOnTask(p.Name)
			return
		}
	}
	l.varySeedsInCommand()
	l.varySeedsInParams()
	l.varySeedsInEnv()
	l.varySeedsInConfig()
}

// VariesByRun reports whether a parameter differs among the runs of one configuration,
// since it goes with the task or with a listed seed.
func (s *Sweep) VariesByRun(name string) bool {
	isSeed := func(p space.Param) bool { return p.Name == s.Seeding.Param }
	return s.DependsOnTask(name) || s.Seeding.Listed && slices.ContainsFunc(s.Search.Space.Needed([]string{name}), isSeed)
}

// Seeded returns the values with each constant that is a seed moved on to this run's.
func (s *Sweep) Seeded(v command.Values) command.Values {
	for _, name := range s.seedParams {
		value, _ := v.Point.Get(name)
		if first, ok := value.Number(); ok {
			v.Point = v.Point.With(name, space.Int(v.SeedFrom(int64(first))))
		}
	}
	return v
}

var wholeNumber = regexp.MustCompile(`^(0|[1-9]\d{0,9})$`)

// fixedSeed reports whether a setting is a seed with a fixed value. The results
// show the first that is found.
func (l *loader) fixedSeed(name, written string) (first int64, ok bool) {
	if !vocab.IsTrainingSeed(name) || !wholeNumber.MatchString(written) {
		return 0, false
	}
	first, _ = strconv.ParseInt(written, 10, 64) // it has at most ten digits
	if l.Seeding.First == nil {
		l.Seeding.First = new(first + int64(l.FirstRepeat) - 1)
	}
	return first, true
}

// numberOption matches a whole word, or two, that give an option a number.
var numberOption = regexp.MustCompile(`(?:^|[\s\x00(;&])(?:(--?[\w.-]+)(?:[ \t\x00]|\\\n)+|\+*([\w.-]+)=)["']?(\d+)([\w./-]?)`)

func (l *loader) varySeedsInCommand() {
	// No command holds a NUL, so that can stand between the items of a list.
	n, names := l.at("command"), l.placeholders()
	source := strings.Join(commandSources(n), "\x00")
	var varied strings.Builder
	done := 0
	for _, m := range numberOption.FindAllStringSubmatchIndex(source, -1) {
		name, endsWord := source[max(m[2], m[4]):max(m[3], m[5])], m[8] == m[9]
		if !endsWord {
			continue
		}
		if first, ok := l.fixedSeed(name, source[m[6]:m[7]]); ok {
			names = append(names, command.SeedPlaceholder(first))
			varied.WriteString(source[done:m[6]] + "{" + command.SeedPlaceholder(first) + "}")
			done = m[7]
		}
	}
	if done == 0 {
		return
	}
	c, err := parseCommand(n, strings.Split(varied.String()+source[done:], "\x00"), names)
	if err != nil {
		// The number stands where no placeholder can, and so stays as it is.
		l.Seeding.First = nil
		return
	}
	l.Command = c
}

func (l *loader) varySeedsInParams() {
	for _, p := range l.Search.Space {
		if p.Searched() || p.Default().Kind() != space.KindInt {
			continue
		}
		name := p.Name
		if option := l.Command.Options()[name]; vocab.IsTrainingSeed(option) {
			name = option
		}
		if _, ok := l.fixedSeed(name, p.Default().String()); ok {
			l.seedParams = append(l.seedParams, p.Name)
		}
	}
}

func (l *loader) varySeedsInEnv() {
	for _, n := range l.at("env").entries() {
		if first, ok := l.fixedSeed(n.Key, n.Scalar.String()); ok {
			name := command.SeedPlaceholder(first)
			i := slices.IndexFunc(l.Env, func(v Variable) bool { return v.Name == n.Key })
			if i >= 0 {
				l.Env[i].Value, _ = command.Parse("{"+name+"}", []string{name}) // it knows its one name
			}
		}
	}
}

// varySeedsInConfig passes over seeds that lie deeper in the file than another,
// such as that of a split within a script that has a SEED.
func (l *loader) varySeedsInConfig() {
	if l.Config == nil {
		return
	}
	vary := func(path, written string) bool {
		first, ok := l.fixedSeed(path, written)
		if ok {
			l.Config.set = append(l.Config.set, configEntry{path, func(v command.Values) space.Value { return space.Int(v.SeedFrom(first)) }})
		}
		return ok
	}
	taken := slices.Clone(l.Config.params)
	eachLeaf(l.at("config.set").entries(), "", func(n *node, path string) {
		if taken = append(taken, path); n.Kind == space.KindInt {
			vary(path, n.Scalar.String())
		}
	})
	entries := l.Config.file.Entries()
	slices.SortStableFunc(entries, func(a, b configfile.Entry) int { return len(a.Path) - len(b.Path) })
	foundAt := 0
	for _, e := range entries {
		path := strings.Join(e.Path, ".")
		if foundAt > 0 && len(e.Path) > foundAt {
			return
		}
		if vocab.IsTrainingSeed(path) && (slices.Contains(taken, path) || !e.Quoted && !e.Default && vary(path, e.Text)) {
			foundAt = len(e.Path)
		}
	}
}
