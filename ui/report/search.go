package report

import (
	"fmt"
	"math"
	"slices"
	"time"

	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg/draw"

	"sweeptui/runner/results"
	"sweeptui/runner/results/compare"
	"sweeptui/text"
	"sweeptui/ui/insight"
	"sweeptui/ui/scale"
)

// mostDots is shared among a figure's panels, of which there are at most mostPlots.
const mostPlots, mostDots = 12, 600

// progress draws each search's best so far against the time that its trials had run.
func (m *maker) progress() figure {
	f := figure{caption: "Each line is the best so far, by the present ranking, against the time for which all trials of that search had run. " +
		"Each dot is a configuration that ran to its end, at its first result."}
	all, scores, longest := make([]insight.Progress, len(m.searches)), scale.Of(m.log), time.Duration(0)
	for i, s := range m.searches {
		all[i] = insight.Gather(s.View.Sweep, s.Trials, s.Standings).Progress()
		if len(all[i].Records) > 0 {
			scores = scores.Union(all[i].Final.Scale(m.log))
		}
		longest = max(longest, all[i].Spent)
	}
	if scores.Empty() {
		return figure{}
	}
	unit := unitFor(longest)
	p := newPanel("trial time ("+unit.name+")", insight.ScoreName(m.Sweep), scale.Of(false, 0, unit.of(longest)), scores)
	for i, s := range m.searches {
		var stairs plotter.XYs
		for _, c := range all[i].Records {
			stairs = append(stairs, plotter.XY{X: unit.of(c.Spent), Y: c.Score})
		}
		if len(stairs) == 0 {
			continue
		}
		name := s.Name
		if len(m.searches) == 1 {
			name = "best so far"
		}
		p.stairs(append(stairs, plotter.XY{X: unit.of(all[i].Spent), Y: stairs[len(stairs)-1].Y}), f.line(name, seriesOf(i).line))
		finished := slices.DeleteFunc(slices.Clone(all[i].Configs), func(c insight.Config) bool { return !c.Finished || c.Broke() })
		for _, c := range slices.Backward(sample(finished, mostDots/3/len(m.searches)+1)) {
			m.addConfig(&f, p, s, c, plotter.XY{X: unit.of(c.Spent), Y: c.Score})
		}
	}
	f.panels = []*panel{p}
	return f
}

func (m *maker) finalScatters() figure {
	return m.scatters(m.findings().Final, insight.ScoreName(m.Sweep),
		"Each dot is a configuration that ran to its end. The others have no score that compares, so the strip below shows only their values.")
}

func (m *maker) earlyScatters() figure {
	early := m.findings().Early
	if early == nil {
		return figure{}
	}
	at := fmt.Sprintf("at %s %s", m.stepName(), text.Number(early.Step))
	return m.scatters(early, results.ScoreName(m.Sweep)+" "+at, "Each dot is a configuration "+at+", the first rung, which the pruned ones reached too.")
}

// scatters draws the scores at one stage against each of the parameters that matter most.
func (m *maker) scatters(stage *insight.Stage, scoreName, caption string) figure {
	configs := m.findings().Configs
	params := slices.DeleteFunc(slices.Clone(m.findings().Params), func(p insight.Param) bool { return p.Scale.Empty() || !m.wants(p.Name) })
	if stage.Scale(m.log).Empty() {
		return figure{}
	}
	f, ranks := figure{caption: caption + " A triangle lies beyond the plot."}, make([]int, len(configs))
	for i := range ranks {
		ranks[i] = i
	}
	params = params[:min(len(params), mostPlots)]
	if ranks = sample(ranks, mostDots/max(len(params), 3)); len(ranks) < len(configs) {
		f.caption += fmt.Sprintf(" These are %d of %d: the best, and a sample of the rest.", len(ranks), len(configs))
	}
	for _, param := range params {
		p := newPanel(param.Name, scoreName, param.Scale, stage.Scale(m.log))
		if param.Labels != nil {
			p.X.Tick.Marker = levelTicks(param)
		} else if !slices.ContainsFunc(param.Places, hasFraction) {
			p.X.Tick.Marker = wholeTicks(param.Scale)
		}
		for _, rank := range slices.Backward(ranks) {
			if at := (plotter.XY{X: param.Places[rank], Y: stage.Scores[rank]}); !math.IsNaN(at.X) {
				m.addConfig(&f, p, m.searchOf(configs[rank]), configs[rank], at)
			}
		}
		f.panels = append(f.panels, p)
	}
	slices.Reverse(f.legend)
	return f
}

func (m *maker) wants(param string) bool { return len(m.only) == 0 || slices.Contains(m.only, param) }

// searchOf returns the search of a configuration of the first sweep.
func (m *maker) searchOf(c insight.Config) compare.Search {
	group := m.Trial(c.Trial).Group
	return m.searches[slices.IndexFunc(m.searches, func(s compare.Search) bool { return len(s.Trials) > 0 && s.Trials[0].Group == group })]
}

// addConfig draws a configuration at a place, or aside if that has no height.
func (m *maker) addConfig(f *figure, p *panel, s compare.Search, c insight.Config, at plotter.XY) {
	t := s.View.Trial(c.Trial)
	switch {
	case c.Broke():
		p.aside(at.X, f.dot("failed", brokenDot), about(s.View, t))
	case math.IsNaN(at.Y):
		p.aside(at.X, f.dot("stopped early", stoppedDot), about(s.View, t))
	default:
		p.dot(at, m.lookOf(f, s, c), aboutConfig(s.View, &t.Trial, text.Number(at.Y)))
	}
}

func (m *maker) lookOf(f *figure, s compare.Search, c insight.Config) draw.GlyphStyle {
	switch {
	case !c.Feasible && c.Finished:
		return f.dot("breaks a limit", ring(slate))
	case len(m.searches) > 1:
		return f.dot(s.Name, seriesOf(slices.IndexFunc(m.searches, func(other compare.Search) bool { return other.Name == s.Name })).dot)
	case m.best != nil && c.ID == m.best.Config:
		return f.dot("best", winnerDot)
	case c.Finished:
		return f.dot("finished", dot(blue, 2))
	}
	return f.dot("stopped later", dot(grey, 2))
}
