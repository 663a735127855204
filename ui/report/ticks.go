package report

import (
	"math"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"gonum.org/v1/plot"

	"sweeptui/text"
	"sweeptui/ui/insight"
	"sweeptui/ui/scale"
)

// ticksOf labels about five round numbers.
func ticksOf(s scale.Scale) (ticks plot.ConstantTicks) {
	if !s.Log || s.High < 10*s.Low {
		return linearTicks(s.Low, s.High)
	}
	decades, multiples := math.Log10(s.High)-math.Log10(s.Low), []float64{1}
	switch {
	case decades < 2:
		multiples = []float64{1, 2, 5}
	case decades < 3:
		multiples = []float64{1, 3}
	}
	for power := math.Floor(math.Log10(s.Low)); power <= math.Log10(s.High); power += math.Ceil(decades / 5) {
		for _, multiple := range multiples {
			if at := multiple * math.Pow(10, power); s.Holds(at) {
				ticks = append(ticks, plot.Tick{Value: at, Label: tickLabel(at, at)})
			}
		}
	}
	return ticks
}

func linearTicks(low, high float64) (ticks plot.ConstantTicks) {
	const most = 7
	step := math.Pow(10, math.Floor(math.Log10((high-low)/most)))
	for _, factor := range []float64{2, 2.5, 2} {
		if (high-low)/step > most {
			step *= factor
		}
	}
	for i := range most + 1 {
		if at := (math.Ceil(low/step) + float64(i)) * step; at <= high {
			ticks = append(ticks, plot.Tick{Value: at, Label: tickLabel(at, step)})
		}
	}
	return ticks
}

// wholeTicks is for a parameter that takes only whole numbers.
func wholeTicks(s scale.Scale) (ticks plot.ConstantTicks) {
	for _, tick := range ticksOf(s) {
		if !hasFraction(tick.Value) {
			ticks = append(ticks, plot.Tick{Value: tick.Value, Label: strings.TrimSuffix(tick.Label, ".0")})
		}
	}
	return ticks
}

func hasFraction(x float64) bool { return math.Abs(x-math.Round(x)) > 1e-9*math.Abs(x) }

// tickLabel writes a number briefly, but so that it differs from one a step away.
func tickLabel(at, step float64) string {
	switch size := math.Abs(at); {
	case step < size/500:
		return strconv.FormatFloat(at, 'g', 9, 64)
	case step >= 1e5 && size >= 1e6 && size < 1e10:
		return text.Number(at/1e6) + "M"
	case step >= 1e3 && size >= 1e3 && size < 1e6:
		return text.Number(at/1e3) + "k"
	case step >= 0.01 && size < 1000:
		// A column of 0.1, 0.15 and 0.2 would be ragged.
		return strconv.FormatFloat(at, 'f', max(-int(math.Floor(math.Log10(step)+1e-9)), 0), 64)
	}
	return text.Number(at)
}

// levelTicks labels the values that were tried, as far as there is room.
func levelTicks(p insight.Param) (ticks plot.ConstantTicks) {
	const letters = 36 // that fit along the axis
	free := math.Inf(-1)
	for i, level := range p.Levels {
		label := text.Shorten(p.Labels[i], max(letters/len(p.Labels), 7))
		middle, half := letters*p.Scale.Share(level), float64(utf8.RuneCountInString(label))/2
		if middle-half >= free {
			ticks, free = append(ticks, plot.Tick{Value: level, Label: label}), middle+half
		}
	}
	return ticks
}

// timeUnit is the unit of an axis of times.
type timeUnit struct {
	name   string
	length time.Duration
}

func unitFor(longest time.Duration) timeUnit {
	switch {
	case longest >= 3*time.Hour:
		return timeUnit{"hours", time.Hour}
	case longest >= 3*time.Minute:
		return timeUnit{"minutes", time.Minute}
	}
	return timeUnit{"seconds", time.Second}
}

func (u timeUnit) of(d time.Duration) float64 { return float64(d) / float64(u.length) }
