package spec

import (
	"slices"
	"strings"

	"sweeptui/runner/spec/command"
	"sweeptui/sched/space"
)

// placeholders returns all that a trial's command may name: parameters,
// their outermost groups, and the built-ins.
func (l *loader) placeholders() []string {
	names := slices.Clone(l.names)
	for _, name := range l.names {
		if path := l.Paths[name]; path != nil && !slices.Contains(names, path[0]) {
			names = append(names, path[0])
		}
	}
	return append(names, command.Builtins()...)
}

func (l *loader) usePlaceholders(names []string) {
	l.use(names...)
	for _, name := range names {
		if l.isParamOrGroup(name) {
			continue
		}
		l.builtinsUsed = append(l.builtinsUsed, name)
		if command.PassesAll(name) {
			l.use(l.names...)
		}
	}
}

func (l *loader) isParamOrGroup(name string) bool {
	return slices.ContainsFunc(l.names, func(param string) bool {
		path := l.Paths[param]
		return param == name || path != nil && path[0] == name
	})
}

func (l *loader) template(n *node, source string) *command.Template {
	t, err := command.Parse(source, l.placeholders())
	n.failWith(err)
	l.usePlaceholders(t.Names())
	l.refuseOptional(n, t.Required(), nil)
	return t
}

func (l *loader) readCommands() {
	l.Style.Python = l.valueStyle == "python"
	if l.Adapter.PassesParams() {
		l.use(l.names...)
	}
	l.Setup, l.OnFinish = l.readHook("setup"), l.readHook("on_finish")
	if n := l.at("command"); n != nil {
		l.Command, l.commandLine = l.readCommand(n, l.placeholders()), n.line()
	}
}

// readHook reads a command that runs outside any trial.
func (l *loader) readHook(key string) *command.Command {
	if n := l.at(key); n != nil {
		return l.readCommand(n, append(l.Constants().Names(), command.SweepDir))
	}
	return nil
}

// Constants returns the parameters that are the same in every trial.
func (s *Sweep) Constants() space.Space {
	return slices.DeleteFunc(slices.Clone(s.Search.Space), space.Param.Varies)
}

// SweepWideEnv returns the entries of [env] that are the same in every trial.
func (s *Sweep) SweepWideEnv() []Variable {
	fixed := append(s.Constants().Names(), command.SweepDir)
	return slices.DeleteFunc(slices.Clone(s.Env), func(v Variable) bool {
		return slices.ContainsFunc(v.Value.Names(), func(name string) bool { return !slices.Contains(fixed, name) })
	})
}

// commandSources returns a script, or the items of a list.
func commandSources(n *node) (sources []string) {
	for _, item := range n.items() {
		sources = append(sources, item.value().String())
	}
	return sources
}

func parseCommand(n *node, sources, names []string) (*command.Command, error) {
	if n.Kind == space.KindText {
		return command.ParseScript(strings.Trim(sources[0], " \n"), names)
	}
	return command.ParseArgs(sources, names)
}

func (l *loader) readCommand(n *node, names []string) *command.Command {
	isScript, isList := n.Kind == space.KindText && !n.says(""), n.Kind == space.KindList && len(n.Children) > 0
	if !n.must(isScript || isList, "a shell command or a list of arguments") {
		return nil
	}
	c, err := parseCommand(n, commandSources(n), names)
	l.usePlaceholders(c.Names())
	if err != nil {
		n.failWith(err)
		return nil
	}
	if !l.refuseOptional(n, c.Required(), c.Options()) {
		l.tryCommand(n, c)
	}
	return c
}

// tryCommand finds the values that a command cannot take.
func (l *loader) tryCommand(n *node, c *command.Command) {
	for _, p := range l.probes(c.Names()) {
		for _, name := range c.Flags() {
			if v, active := p.Get(name); v.Kind() != space.KindBool && (active || !l.optional[name]) {
				n.fail("{--%s} needs a parameter that is true or false; write --%[1]s {%[1]s} to pass a value", name)
				return
			}
		}
		if _, err := c.Fill(command.Values{Style: l.Style, Point: p, Paths: l.Paths}); err != nil {
			n.failWith(err)
			return
		}
	}
}

func (l *loader) readEnv() {
	for _, n := range l.at("env").ownKeys() {
		switch {
		case n.Key == "" || strings.ContainsAny(n.Key, "= \x00"):
			n.fail("%q cannot name an environment variable; use letters, digits and _", n.Key)
		case n.isTable():
			n.mustBe("text or a number")
		default:
			l.Env = append(l.Env, Variable{n.Key, l.template(n, n.value().String())})
		}
	}
}

// keepShells is for an environment that changes how programs are found.
func (l *loader) keepShells() {
	if !slices.ContainsFunc(l.Env, func(v Variable) bool { return v.Name == "PATH" || strings.HasPrefix(v.Name, "BASH") }) {
		return
	}
	for _, c := range []*command.Command{l.Command, l.Setup, l.OnFinish} {
		if c != nil {
			c.KeepShell()
		}
	}
}
