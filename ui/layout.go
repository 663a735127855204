package ui

import (
	"math"
	"slices"
)

const (
	leastWidth, leastHeight = 40, 12
	// Below this size, the panes under a table share their place as tabs.
	roomyWidth, roomyHeight = 100, 28
	// frameHeight is what a pane's frame takes.
	frameHeight = 2
)

type rect struct{ x, y, width, height int }

func (r rect) contains(x, y int) bool {
	return x >= r.x && x < r.x+r.width && y >= r.y && y < r.y+r.height
}

// inner is what a frame, and a space on either side, leave of a place.
func (r rect) inner() rect { return rect{r.x + 2, r.y + 1, r.width - 4, r.height - frameHeight} }

// cutTop and cutLeft split a rectangle in two.
func (r rect) cutTop(height int) (top, rest rect) {
	return rect{r.x, r.y, r.width, height}, rect{r.x, r.y + height, r.width, r.height - height}
}

func (r rect) cutLeft(width int) (left, rest rect) {
	return rect{r.x, r.y, width, r.height}, rect{r.x + width, r.y, r.width - width, r.height}
}

// divide shares out an area among the panes.
func (s *screen) divide(area rect) []place {
	const leastToShare = 14
	lower := s.lowerPanes()
	if !slices.Contains(lower, s.focus) {
		s.focus = s.view
	}
	switch {
	case s.zoomed || s.help || area.height < leastToShare || len(lower) == 0:
		return []place{{s.focus, area}}
	case s.view == searchPane:
		return s.divideSearch(area, lower)
	case s.tabbed():
		top, rest := area.cutTop(min(s.table().need()+frameHeight, area.height*3/5))
		return []place{{s.view, top}, {s.tabOf(lower), rest}}
	}
	return s.divideRoomy(area, lower)
}

// divideRoomy puts the table on top and the log at the bottom. Between them is
// the curve, with the other panes one above the other at its side.
func (s *screen) divideRoomy(area rect, lower []pane) []place {
	hasCurve, hasLog := lower[0] == curvePane, lower[len(lower)-1] == logPane
	side := slices.DeleteFunc(slices.Clone(lower), func(p pane) bool { return p == curvePane || p == logPane })
	sideWidth, middle, bottom := area.width, 0, 0
	if hasCurve {
		sideWidth, middle = area.width*48/100, area.height*40/100
	}
	needs, sideNeed := make([]int, len(side)), 0
	for i, p := range side {
		_, lines := s.content(p, sideWidth-4, area.height)
		needs[i] = max(len(lines), 1) + frameHeight
		sideNeed += needs[i]
	}
	middle = max(middle, min(sideNeed, area.height*45/100))
	if hasLog {
		bottom = min(s.log.lines()+frameHeight+1, max(area.height/5, 5))
	}
	// What a short table leaves goes first to the panes that have more to show.
	spare := max(area.height-middle-bottom-s.table().need()-frameHeight, 0)
	give := func(height *int, most int) {
		more := min(max(most, 0), spare)
		*height, spare = *height+more, spare-more
	}
	give(&middle, sideNeed-middle)
	if hasLog && hasCurve {
		give(&bottom, min(s.log.lines()+frameHeight+1-bottom, spare/2))
	}
	if hasCurve {
		give(&middle, spare)
	} else if hasLog {
		give(&bottom, spare)
	}
	top, rest := area.cutTop(area.height - middle - bottom)
	band, logArea := rest.cutTop(middle)
	places := []place{{s.view, top}}
	if hasCurve && len(side) == 0 {
		places = append(places, place{curvePane, band})
	} else if hasCurve {
		left, right := band.cutLeft(band.width - sideWidth)
		places, band = append(places, place{curvePane, left}), right
	}
	places = append(places, s.stack(band, side, needs)...)
	if hasLog {
		places = append(places, place{logPane, logArea})
	}
	return places
}

// stack puts the last two of the panes into a column, or those from the focused
// one on. If both need more than there is, the upper gets half.
func (s *screen) stack(column rect, panes []pane, needs []int) []place {
	shown := 2
	if column.height < 2*(frameHeight+1) {
		shown = 1
	}
	first := max(len(panes)-shown, 0)
	if focused := slices.Index(panes, s.focus); focused >= 0 {
		first = min(first, focused)
	}
	switch panes, needs := panes[first:], needs[first:]; min(len(panes), shown) {
	case 0:
		return nil
	case 1:
		return []place{{panes[0], column}}
	default:
		upper, under := column.cutTop(min(needs[0], max(column.height/2, column.height-needs[1])))
		return []place{{panes[0], upper}, {panes[1], under}}
	}
}

// divideSearch puts the first plot beside the summary, unless the terminal is
// small. The others share the bottom, two at a time or in a narrow terminal one.
func (s *screen) divideSearch(area rect, lower []pane) []place {
	need := func(width int) int { return len(s.search.summary(&s.scene, width-4, math.MaxInt32)) + frameHeight }
	top, bottom := area.cutTop(min(need(area.width), area.height/2))
	places := []place{{searchPane, top}}
	if len(lower) > 1 && !s.small() {
		width := area.width * 56 / 100
		top, bottom = area.cutTop(min(max(need(width), area.height*42/100), area.height*3/5))
		left, right := top.cutLeft(width)
		places, lower = []place{{searchPane, left}, {lower[0], right}}, lower[1:]
	}
	if len(lower) == 1 || area.width < 2*leastWidth {
		return append(places, place{s.tabOf(lower), bottom})
	}
	second := max(slices.Index(lower, s.lower), 1)
	left, right := bottom.cutLeft(max(area.width*2/5, leastWidth))
	return append(places, place{lower[second-1], left}, place{lower[second], right})
}
