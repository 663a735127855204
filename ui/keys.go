package ui

import (
	"math"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"sweeptui/runner/store/event"
)

// binding is a key with what it does. The help and the footer are drawn from
// these, and so cannot drift from them.
type binding struct {
	keys []string
	help string
	run  func(*screen) tea.Cmd
	// hint, if set, returns the key's word in the footer, or "" while the key is of no use.
	hint func(*screen) string
}

func (b binding) label() string { return strings.Join(b.keys, ", ") }

// on binds keys to an action that leaves nothing to wait for.
func on(keys, help string, action func(*screen)) binding {
	return start(keys, help, func(s *screen) tea.Cmd { action(s); return nil })
}

// start binds keys to an action that may return a command.
func start(keys, help string, action func(*screen) tea.Cmd) binding {
	return binding{keys: strings.Fields(keys), help: help, run: action}
}

// onTable binds keys to a change of the table in view, if there is one.
func onTable(keys, help string, change func(*screen, *table)) binding {
	return on(keys, help, func(s *screen) {
		if l := s.table(); l != nil {
			change(s, l)
			s.relist()
		}
	})
}

// hinted shows the key in the footer while the condition holds.
func (b binding) hinted(word string, applies func(*screen) bool) binding {
	earlier := b.hint
	b.hint = func(s *screen) string {
		switch {
		case applies(s):
			return word
		case earlier != nil:
			return earlier(s)
		}
		return ""
	}
	return b
}

// keyGroup is the keys under one heading of the help.
type keyGroup struct {
	title string
	keys  []binding
}

// keyGroups are also in the order of the footer, which leaves out hints from the
// end when it is short of room.
func keyGroups() []keyGroup {
	return []keyGroup{{"Steer", steeringKeys()}, {"Look", lookingKeys()}, {"Move", movingKeys()}}
}

func bindings() (all []binding) {
	for _, group := range keyGroups() {
		all = append(all, group.keys...)
	}
	return all
}

func steeringKeys() []binding {
	atRest := func(s *screen) bool { return !s.zoomed && !s.help && s.focus == s.view }
	return []binding{
		start("Z", "suspend or continue the whole sweep", (*screen).toggleSweepSuspension).
			hinted("continue the sweep", func(s *screen) bool { return s.live() && s.Run.Throttle.Suspended }),
		start("p", "pause or go on launching", (*screen).togglePause).
			hinted("launch again", func(s *screen) bool { return s.live() && s.Run.Throttle.Paused }),
		on("x", "kill the selected or the marked trials", func(s *screen) { s.askToKill(false) }).hinted("kill", (*screen).canKill),
		on("X", "kill them without the grace", func(s *screen) { s.askToKill(true) }),
		on("a", "add a configuration like this one", (*screen).askToAdd).hinted("add", atRest),
		start("P", "spare the trials from pruning", (*screen).spare).hinted("spare", (*screen).canSpare),
		start("z", "suspend or continue them", (*screen).toggleSuspension).
			hinted("continue", func(s *screen) bool { return s.targetsAre(event.StatusSuspended) && !s.Run.Throttle.Suspended }).
			hinted("suspend", func(s *screen) bool { return s.targetsAre(event.StatusRunning) && !s.Run.Remote }),
		start("r", "run them again, on a fresh seed", (*screen).runAgain).
			hinted("re-run", func(s *screen) bool { return s.inTable() && s.selected != nil && s.selected.Status.Over() }),
		on("t", "add trials or time", (*screen).askToExtend).hinted("more trials", func(s *screen) bool { return atRest(s) && (s.view == searchPane || !s.live()) }),
		start("e", "edit the sweep file in $EDITOR", (*screen).editSweepFile).hinted("edit", func(s *screen) bool { return atRest(s) && (s.view == searchPane || !s.live()) }),
		start("+ =", "run one more trial at once", func(s *screen) tea.Cmd { return s.changeConcurrency(1) }),
		start("-", "run one fewer at once", func(s *screen) tea.Cmd { return s.changeConcurrency(-1) }),
	}
}

func lookingKeys() []binding {
	searching := func(s *screen) bool { return s.focus == logPane && s.log.query != "" }
	return []binding{
		on("esc", "go back: close, unmark, clear, follow", (*screen).goBack).
			hinted("follow", func(s *screen) bool { return s.held && s.live() && s.view == trialsPane }).
			hinted("clear", func(s *screen) bool { return len(s.marked) > 0 || s.inTable() && s.table().filter != "" }).
			hinted("back", func(s *screen) bool { return s.zoomed || s.help }),
		onTable("h shift+left", "scroll the columns left", func(_ *screen, l *table) { l.scrollSideways(-1) }).
			hinted("left", func(s *screen) bool { return s.inTable() && s.table().shift > 0 }),
		onTable("l shift+right", "scroll the columns right", func(_ *screen, l *table) { l.scrollSideways(1) }).
			hinted("more columns", func(s *screen) bool { return s.inTable() && s.table().beyond > 0 }),
		on("/", "filter the rows; in the log, search", (*screen).openPrompt).
			hinted("filter", (*screen).inTable).hinted("search", func(s *screen) bool { return s.focus == logPane }),
		on("n", "find the match above in the log", func(s *screen) { s.searchLog(1, 1) }).hinted("above", searching),
		on("N", "find the match below in the log", func(s *screen) { s.searchLog(-1, 1) }).hinted("below", searching),
		onTable("s", "sort the rows another way", func(_ *screen, l *table) { l.nextOrder() }),
		onTable(">", "sort by the next column", func(s *screen, l *table) { l.sortByNeighbour(&s.scene, 1) }).hinted("sort", (*screen).inTable),
		onTable("<", "sort by the column before", func(s *screen, l *table) { l.sortByNeighbour(&s.scene, -1) }),
		onTable("S", "reverse the order", func(_ *screen, l *table) { l.sortBy(l.sortedBy, !l.reversed) }).
			hinted("reverse", func(s *screen) bool { return s.inTable() && s.table().sortedBy != "" }),
		on("enter", "zoom the pane, or show all about a row", (*screen).toggleZoom).hinted("zoom", func(s *screen) bool { return !s.zoomed && !s.help }),
		on("v", "plot raw values, or the judged scores", func(s *screen) { s.raw, s.number = !s.raw, "" }).
			hinted("raw", func(s *screen) bool { return s.shows(curvePane) }).
			hinted("scores", func(s *screen) bool { return s.shows(curvePane) && s.raw }),
		on("V", "plot the next number that it prints", (*screen).nextNumber),
		on("f", "plot the parameters at the first rung", func(s *screen) { s.early = !s.early }).
			hinted("first rung", func(s *screen) bool { return s.shows(scatterPane) && s.findings.Early != nil }).
			hinted("final", func(s *screen) bool { return s.shows(scatterPane) && s.findings.Early != nil && s.early }),
		on("L", "plot on a log scale, or a linear one", func(s *screen) { s.logarithmic = !s.logarithmic }).
			hinted("log scale", func(s *screen) bool { return s.shows(curvePane, progressPane, frontPane, scatterPane) }).
			hinted("linear", func(s *screen) bool { return s.logarithmic }),
		start("c", "copy a command that runs it again", (*screen).copyCommand).hinted("copy", func(s *screen) bool { return s.zoomed && s.focus == s.view && s.table() != nil }),
	}
}

func movingKeys() []binding {
	const farthest = math.MaxInt32
	move := func(lines int) func(*screen) { return func(s *screen) { s.move(s.focus, lines) } }
	show := func(view pane) func(*screen) { return func(s *screen) { s.showView(view) } }
	return []binding{
		on("1", "show the trials", show(trialsPane)),
		on("2", "show the configurations", show(configsPane)),
		on("3", "show how the search is going", show(searchPane)),
		on("up k", "select the row above, or scroll up", move(-1)),
		on("down j", "select the row below, or scroll down", move(1)),
		on("pgup", "go up a page", func(s *screen) { s.move(s.focus, -s.height/3) }),
		on("pgdown", "go down a page", func(s *screen) { s.move(s.focus, s.height/3) }),
		on("home g", "go to the top", move(-farthest)),
		on("end G", "go to the bottom; in the log, follow it", move(farthest)),
		on("tab right", "go to the next pane", func(s *screen) { s.cycleFocus(1) }).hinted("pane", func(s *screen) bool { return !s.help && len(s.lowerPanes()) > 0 }),
		on("shift+tab left", "go to the pane before", func(s *screen) { s.cycleFocus(-1) }),
		onTable("space", "mark or unmark a trial", func(s *screen, _ *table) { s.toggleMark() }),
		on("?", "show or hide the keys", func(s *screen) { s.help, s.scroll = !s.help, 0 }),
		start("q", "leave: detach, or stop the sweep", func(s *screen) tea.Cmd { return s.askToLeave(false) }),
		start("ctrl+c", "the same; a second press stops the sweep", func(s *screen) tea.Cmd { return s.askToLeave(true) }),
	}
}

// inTable reports whether keys go to a table's rows.
func (s *screen) inTable() bool { return s.table() != nil && s.focus == s.view && !s.zoomed && !s.help }

// shows reports whether any of the panes is on the screen.
func (s *screen) shows(panes ...pane) bool {
	shown := s.lowerPanes()
	switch {
	case s.help || len(shown) == 0:
		return false
	case s.zoomed:
		shown = []pane{s.focus}
	case s.tabbed():
		shown = []pane{s.tabOf(shown)}
	}
	return slices.ContainsFunc(shown, func(p pane) bool { return slices.Contains(panes, p) })
}

func (c *scene) keyHelp(width int) (lines []string) {
	for _, group := range keyGroups() {
		var entries []string
		for _, b := range group.keys {
			entries = append(entries, c.accent.Render(fit(b.label(), 16))+fit(b.help, 40))
		}
		lines = slices.Concat(lines, []string{c.strong.Render(group.title)}, flow(entries, width))
	}
	return append(lines, paragraph(c.faint, "The mouse selects rows, panes and headings to sort by. Hold shift to select text.", width, 3)...)
}
