package ui

import (
	"cmp"
	"fmt"
	"slices"

	"sweeptui/runner/store/state"
	"sweeptui/text"
)

// listing is what a table lists. Each row stands for a trial or its configuration.
type listing struct {
	noun string
	// all returns every row, best first, and identity is equal for the trials of one row.
	all      func(c *scene) []*state.Trial
	identity func(*state.Trial) int
	columns  func(c *scene) []column
	// pinned is how many columns stay in place as the others scroll.
	pinned int
	orders []order
	// note follows a row's cells, and story is told under the table.
	note, story func(c *scene, t *state.Trial) string
}

// order is a way to sort that is more than one column. Rows with equal keys stay as they are ranked.
type order struct {
	name string
	key  func(c *scene, t *state.Trial) int64
}

func asRanked(*scene, *state.Trial) int64 { return 0 }

// table is which rows of a listing are shown, in what order, and how far they are scrolled.
type table struct {
	listing
	rows   []*state.Trial
	filter string
	// mistake says what is wrong with the filter.
	mistake error
	// sortedBy names a column. Without one, the rows are in orders[order].
	sortedBy string
	order    int
	reversed bool

	// top is the first row in view, and height how many there are room for.
	top, height int
	// parked shows the first rows of a new order, until the selection moves.
	parked bool
	// shift is how many columns are scrolled out on the left.
	shift int
	// shown are the columns as last drawn, and beyond how many follow them.
	shown  []column
	beyond int
}

// arrange lists the rows anew.
func (l *table) arrange(c *scene) {
	l.rows = l.all(c)
	columns := l.columns(c)
	var wanted filter
	wanted, l.mistake = parseFilter(l.filter, columns)
	if len(wanted) > 0 {
		l.rows = slices.DeleteFunc(l.rows, func(t *state.Trial) bool { return !wanted.matches(c, t) })
	}
	if at := l.sortColumn(columns); at >= 0 {
		l.sortByColumn(columns[at])
		return
	}
	key := l.orders[l.order].key
	sortByKey(l.rows, func(t *state.Trial) int64 { return key(c, t) }, cmp.Compare)
	if l.reversed {
		slices.Reverse(l.rows)
	}
}

// sortByColumn puts the rows that have no value last, in either direction.
func (l *table) sortByColumn(col column) {
	way := 1
	if col.largestFirst != l.reversed {
		way = -1
	}
	sortByKey(l.rows, col.field, func(a, b field) int {
		switch {
		case a.missing() && b.missing():
			return 0
		case a.missing():
			return 1
		case b.missing():
			return -1
		}
		return way * a.compare(b)
	})
}

// sortByKey works out each key once, since comparing 10,000 trials where they
// lie would take most of a frame. Equal rows keep their order.
func sortByKey[K any](rows []*state.Trial, key func(*state.Trial) K, compare func(a, b K) int) {
	type keyed struct {
		key K
		row int
	}
	keys, before := make([]keyed, len(rows)), slices.Clone(rows)
	for i, t := range rows {
		keys[i] = keyed{key(t), i}
	}
	slices.SortFunc(keys, func(a, b keyed) int { return cmp.Or(compare(a.key, b.key), a.row-b.row) })
	for i, k := range keys {
		rows[i] = before[k.row]
	}
}

func (l *table) sortColumn(columns []column) int {
	return slices.IndexFunc(columns, func(col column) bool { return col.field != nil && col.name == l.sortedBy })
}

func (l *table) nextOrder() {
	if l.sortedBy == "" {
		l.order = (l.order + 1) % len(l.orders)
	}
	l.sortBy("", false)
}

// sortByNeighbour sorts by the column to the right, or with -1 to the left,
// and scrolls it into view.
func (l *table) sortByNeighbour(c *scene, way int) {
	columns := l.columns(c)
	at := l.sortColumn(columns)
	if at < 0 && way < 0 {
		at = 0
	}
	at = (at + way + len(columns)) % len(columns)
	for columns[at].field == nil {
		at = (at + way + len(columns)) % len(columns)
	}
	l.sortBy(columns[at].name, false)
	if !slices.ContainsFunc(l.shown, func(col column) bool { return col.name == l.sortedBy }) {
		l.shift = max(at-l.pinned, 0)
	}
}

// sortByHeadingAt sorts by the column that a click hits, and turns the order
// round on a second click.
func (l *table) sortByHeadingAt(x int) {
	x -= marginWidth
	for _, col := range l.shown {
		if x >= 0 && x <= col.width && col.field != nil {
			l.sortBy(col.name, col.name == l.sortedBy && !l.reversed)
		}
		x -= col.width + columnGap
	}
}

func (l *table) sortBy(column string, reversed bool) {
	l.sortedBy, l.reversed, l.top, l.parked = column, reversed, 0, true
}

func (l *table) scrollSideways(by int) {
	l.shift = max(l.shift+min(by, l.beyond), 0)
}

// rowOf returns -1 for nil, and for a trial that is not listed.
func (l *table) rowOf(t *state.Trial) int {
	if t == nil {
		return -1
	}
	identity := l.identity(t)
	return slices.IndexFunc(l.rows, func(row *state.Trial) bool { return l.identity(row) == identity })
}

// visible scrolls as far as needed, and returns the rows in view.
func (l *table) visible(selected, height int) []*state.Trial {
	if selected >= 0 && !l.parked {
		l.top = max(min(l.top, selected), selected-height+1)
	}
	l.top, l.height = max(min(l.top, len(l.rows)-height), 0), height
	return l.rows[l.top:min(l.top+height, len(l.rows))]
}

func (l *table) title(c *scene) string {
	title := fmt.Sprintf("%s: %d", l.noun, len(l.rows))
	if l.filter != "" {
		title += " match /" + l.filter
	}
	switch {
	case l.sortedBy != "":
		title += ", by " + text.Clean(l.sortedBy)
	case l.reversed:
		title += ", " + l.orders[l.order].name + ", reversed"
	default:
		title += ", " + l.orders[l.order].name
	}
	if len(c.marked) > 0 {
		title += fmt.Sprintf(", %d marked", len(c.marked))
	}
	return title
}
