package ui

// pane names one part of the screen.
type pane int

const (
	trialsPane pane = iota
	curvePane
	rungsPane
	processesPane
	logPane
	paneCount
)

func (p pane) String() string {
	return [...]string{"Trials", "Curve", "Rungs", "Processes", "Log"}[p]
}

const (
	leastWidth, leastHeight = 40, 12
	// Below this size, the panes under the trials share their place as tabs.
	roomyWidth, roomyHeight = 100, 28
)

type rect struct{ x, y, width, height int }

func (r rect) contains(x, y int) bool {
	return x >= r.x && x < r.x+r.width && y >= r.y && y < r.y+r.height
}

// inner is what a frame, and a space on either side, leave of a place.
func (r rect) inner() rect { return rect{r.x + 2, r.y + 1, r.width - 4, r.height - 2} }

type place struct {
	pane
	rect
}

// arrangement is which panes are shown, and where.
type arrangement struct {
	width, height int
	// lower is the tab that is shown under the trials on a small screen.
	focus, lower pane
	zoomed, help bool
	// scroll is that of the zoomed pane, or of the help.
	scroll int
	// bands are the rows of panes as last drawn, for the mouse.
	bands [][]place
}

func (a *arrangement) tabbed() bool {
	return !a.zoomed && (a.width < roomyWidth || a.height < roomyHeight)
}

func (a *arrangement) focusOn(p pane) {
	if a.focus, a.scroll = p, 0; p != trialsPane {
		a.lower = p
	}
}

// divide shares out the given lines of the screen.
func (a *arrangement) divide(top, height int) [][]place {
	var bands [][]place
	band := func(lines int, panes ...pane) {
		left := a.width
		if len(panes) > 1 {
			left = a.width * 62 / 100
		}
		places := []place{{panes[0], rect{0, top, left, lines}}}
		if len(panes) > 1 {
			places = append(places, place{panes[1], rect{left, top, a.width - left, lines}})
		}
		bands, top, height = append(bands, places), top+lines, height-lines
	}
	switch {
	case a.zoomed || a.help || height < 10:
		band(height, a.focus)
	case a.tabbed():
		band(height*3/5, trialsPane)
		band(height, a.lower)
	default:
		band(height/2, trialsPane, curvePane)
		band(min(height/2, 14), processesPane, rungsPane)
		band(height, logPane)
	}
	return bands
}

func (a *arrangement) placeAt(x, y int) (place, bool) {
	for _, band := range a.bands {
		for _, p := range band {
			if p.contains(x, y) {
				return p, true
			}
		}
	}
	return place{}, false
}
