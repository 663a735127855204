package insight

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"sweeptui/runner/store/event"
	"sweeptui/sched/space"
	"sweeptui/text"
	"sweeptui/ui/scale"
)

// Param is one parameter, with the configurations placed along it.
type Param struct {
	Name string
	// Percent is its share of the effect that all parameters have on the score.
	Percent int
	// Places go with Findings.Configs. One is NaN where the parameter is inactive.
	Places []float64
	Scale  scale.Scale
	// Levels are the places that were tried, if the parameter has no bounds, and
	// Labels their values. One that is no number has the places 0, 1, 2 and so on.
	Levels []float64
	Labels []string
	// Best is its value in the best configuration.
	Best string

	// searched is its range. Scale is wider if a value beyond that was tried.
	searched  scale.Scale
	unordered bool
}

// Share writes Percent. A parameter that the model finds idle may yet matter a little.
func (p Param) Share() string {
	if p.Percent == 0 {
		return "<1%"
	}
	return fmt.Sprint(p.Percent, "%")
}

func paramOf(described event.Param, configs []Config) Param {
	p, numeric := Param{Name: described.Name, Places: make([]float64, len(configs))}, true
	for i, c := range configs {
		p.Places[i] = math.NaN()
		if value, active := c.Point.Get(p.Name); active {
			x, isNumber := value.Number()
			p.Places[i], numeric = x, numeric && isNumber && math.Abs(x) < 1e150
			if i == 0 && !math.IsNaN(c.Score) {
				p.Best = text.Value(value)
			}
		}
	}
	if !numeric {
		p.label(configs)
		return p
	}
	tried := slices.Compact(slices.Sorted(slices.Values(slices.DeleteFunc(slices.Clone(p.Places), math.IsNaN))))
	p.Scale = scale.Of(false, slices.Concat(described.Bounds, tried)...)
	if described.Bounds == nil {
		p.Levels = tried
		for _, x := range tried {
			p.Labels = append(p.Labels, text.Number(x))
		}
	}
	// Choices such as 16, 32, 64, 128 were meant as a logarithmic range.
	p.Scale.Log = p.Scale.Low > 0 && (described.Log || described.Bounds == nil && len(tried) > 2 && p.Scale.High >= 8*p.Scale.Low)
	p.searched = p.Scale
	if described.Bounds != nil {
		p.searched = scale.Of(described.Log, described.Bounds...)
	}
	return p
}

// label places the values of a parameter that is no number, in the order of their text.
func (p *Param) label(configs []Config) {
	byText := func(a, b space.Value) int {
		return cmp.Or(cmp.Compare(a.String(), b.String()), cmp.Compare(a.Kind(), b.Kind()))
	}
	var values []space.Value
	for _, c := range configs {
		if value, active := c.Point.Get(p.Name); active {
			values = append(values, value)
		}
	}
	slices.SortFunc(values, byText)
	values = slices.Compact(values)
	for i, c := range configs {
		if value, active := c.Point.Get(p.Name); active {
			at, _ := slices.BinarySearchFunc(values, value, byText)
			p.Places[i] = float64(at)
		}
	}
	for i, value := range values {
		p.Labels, p.Levels = append(p.Labels, text.Value(value)), append(p.Levels, float64(i))
	}
	p.Scale, p.unordered = scale.Scale{Low: -0.5, High: float64(len(values)) - 0.5}, true
}

// unit returns where a configuration lies from 0 to 1, so that an even draw
// from that interval is an even draw from the range, or from the choices.
// Where the parameter is inactive, that is the middle.
func (p *Param) unit(config int) float64 {
	place := p.Places[config]
	switch {
	case math.IsNaN(place):
		return 0.5
	case p.Levels == nil:
		return min(max(p.searched.Share(place), -1), 2)
	}
	level, _ := slices.BinarySearch(p.Levels, place)
	return (float64(level) + 0.5) / float64(len(p.Levels))
}
