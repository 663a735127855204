package chart

import (
	"math"

	"sweeptui/ui/scale"
)

// Sparkline draws a curve in one line. The scales are the caller's, since on
// a scale of its own, the jitter of a dead run would look like learning. The
// line ends where the curve does, and shows ? for NaN.
func Sparkline(points []Point, x, y scale.Scale, width int) string {
	bars := []rune("▁▂▃▄▅▆▇") // a full block would touch the row above
	sums, counts, used := make([]float64, width), make([]float64, width), 0
	for _, p := range points {
		at := x.Place(p.X, width)
		sums[at] += y.Clamp(p.Y)
		counts[at]++
		used = max(used, at+1)
	}
	line, bar, level := make([]rune, used), ' ', math.NaN()
	for i := range line {
		// The bar stays until the curve has moved by a quarter of one, or a flat
		// curve on the border between two would flicker.
		switch mean := sums[i] / counts[i]; {
		case counts[i] == 0:
		case math.IsNaN(mean):
			bar, level = '?', mean
		case math.IsNaN(level) || math.Abs(y.Share(mean)-level) > 0.25/float64(len(bars)):
			bar, level = bars[y.Place(mean, len(bars))], y.Share(mean)
		}
		line[i] = bar
	}
	return string(line)
}
