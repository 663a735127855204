package plain

import (
	"io"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"sweeptui/text"
)

const gutter = 2

// Table writes rows in columns. Unlike tabwriter, it knows wide characters.
func Table(out io.Writer, rows [][]string) { tableWithin(out, rows, 0) }

// tableWithin keeps to a width, unless that is 0. It shortens long cells first,
// and then leaves out columns from the right, whose headings it returns.
func tableWithin(out io.Writer, rows [][]string, width int) (leftOut []string) {
	widths := make([]int, len(rows[0]))
	for _, row := range rows {
		for i := range row {
			row[i] = text.Clean(row[i])
			widths[i] = max(widths[i], ansi.StringWidth(row[i]))
		}
	}
	if width > 0 {
		widths = narrow(widths, width)
	}
	var table strings.Builder
	for _, row := range rows {
		for i, cellWidth := range widths {
			cell := ansi.Truncate(row[i], cellWidth, "…")
			table.WriteString(cell)
			if i < len(widths)-1 {
				table.WriteString(strings.Repeat(" ", cellWidth-ansi.StringWidth(cell)+gutter))
			}
		}
		table.WriteByte('\n')
	}
	_, _ = io.WriteString(out, table.String())
	return rows[0][len(widths):]
}

func narrow(widths []int, most int) []int {
	// No number is wider than this, so none is ever cut.
	const shortest = 14
	for {
		total, widest := -gutter, 0
		for i, width := range widths {
			total += width + gutter
			if width > widths[widest] {
				widest = i
			}
		}
		switch {
		case total <= most || len(widths) == 1:
			return widths
		case widths[widest] > shortest:
			widths[widest] = max(widths[widest]-(total-most), widths[widest]*3/4, shortest)
		default:
			widths = widths[:len(widths)-1]
		}
	}
}
