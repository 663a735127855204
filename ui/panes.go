package ui

import (
	"slices"

	"sweeptui/sched"
)

// pane names one part of the screen. The first three each head a view.
type pane int

const (
	trialsPane pane = iota
	configsPane
	searchPane
	curvePane
	rungsPane
	processesPane
	hangPane
	logPane
	runsPane
	progressPane
	frontPane
	scatterPane
)

var views = []pane{trialsPane, configsPane, searchPane}

func (p pane) String() string {
	return [...]string{"Trials", "Configurations", "Search", "Curve", "Rungs", "Processes", "Hang", "Log", "Runs", "Best so far", "Front", "By parameter"}[p]
}

type place struct {
	pane
	rect
}

// arrangement is which panes are shown, and where.
type arrangement struct {
	width, height int
	// view is the pane that heads the screen, and lower the tab that the user chose under it.
	view, focus, lower pane
	zoomed, help       bool
	// scroll is that of the zoomed pane, or of the help.
	scroll int
	// places are as last drawn, for the mouse. Of two that share a line, the left comes first.
	places []place
}

func (a *arrangement) small() bool { return a.width < roomyWidth || a.height < roomyHeight }

// tabbed reports whether the lower panes share one place.
func (a *arrangement) tabbed() bool {
	return a.small() && !a.zoomed && !a.help && a.view != searchPane
}

func (a *arrangement) focusOn(p pane) {
	a.focus, a.scroll = p, 0
	if p != a.view {
		a.lower = p
	}
}

// tabOf returns the tab that the user chose. While that has nothing to show, it
// returns the evidence of a hang, or else the first.
func (a *arrangement) tabOf(tabs []pane) pane {
	if slices.Contains(tabs, a.lower) {
		return a.lower
	}
	return tabs[max(slices.Index(tabs, hangPane), 0)]
}

func (a *arrangement) placeAt(x, y int) (place, bool) {
	for _, p := range a.places {
		if p.contains(x, y) {
			return p, true
		}
	}
	return place{}, false
}

// lowerPanes returns the view's other panes, less those with nothing to show.
// One that has the focus stays, so that keys do not go elsewhere unannounced.
func (s *screen) lowerPanes() (panes []pane) {
	add := func(p pane, hasContent bool) {
		if hasContent || p == s.focus {
			panes = append(panes, p)
		}
	}
	switch {
	case s.view == searchPane && s.findings != nil && len(s.findings.Configs) > 0:
		add(progressPane, len(s.findings.Records) > 0)
		add(frontPane, s.tradedFor(0) != "" && slices.ContainsFunc(s.standings, (*sched.Standing).Finished))
		add(scatterPane, len(s.findings.Params) > 0)
	case s.view == configsPane && s.selected != nil:
		add(curvePane, true)
		add(runsPane, true)
	case s.view == trialsPane && s.selected != nil:
		add(curvePane, len(s.standings) > 0 || s.selected.Reports > 0)
		add(rungsPane, s.hasRungs())
		add(processesPane, s.hasProcesses())
		add(hangPane, s.hang.trial != 0)
		add(logPane, s.log.lines() > 0)
	}
	return panes
}

func (s *screen) cycleFocus(way int) {
	panes := append([]pane{s.view}, s.lowerPanes()...)
	s.focusOn(panes[(slices.Index(panes, s.focus)+way+len(panes))%len(panes)])
}

func (s *screen) showView(view pane) {
	s.view, s.focus, s.zoomed, s.help = view, view, false, false
	s.reselect()
}
