// Package report writes a sweep's results as one HTML page that needs no
// other file and no network, and each of its figures as a file for a paper.
package report

import (
	"bytes"
	_ "embed"
	"fmt"
	"html/template"
	"time"

	"sweeptui/runner/results"
	"sweeptui/runner/results/compare"
	"sweeptui/runner/store/folder"
	"sweeptui/runner/store/state"
	"sweeptui/ui/insight"
)

// History is how many reports of a trial a curve is drawn from.
const History = 128

// mostBytes keeps a page small enough to mail.
const mostBytes = 4_900_000

//go:embed page.html
var pageSource string

// page is all that the template shows.
type page struct {
	Name, Metric, Standing, RankingRule string
	Unfit                               []string
	IsRerun                             bool

	Winner   *winner
	Findings *insight.Findings
	Lineage  *lineage
	// Comparison is that of the groups of search.compare.
	Comparison *comparison
	// Scales holds the plots of the metric on a linear scale, and on a
	// logarithmic one if that can show them.
	Scales                 []plots
	Timeline               pageFigure
	Savings                string
	Failures               []failure
	Configurations, Trials table
}

// plots are those of the metric, on one scale.
type plots struct {
	Name string
	// First marks the scale that the page opens with.
	First                                                   bool
	Bands, Front, Progress, Scatters, EarlyScatters, Curves pageFigure
}

type comparison struct {
	Cells   [][]string
	Caption string
}

type winner struct {
	// Headline says what has won, or why nothing has.
	Headline, Doubts []string
	// Command runs it again. Code says what it ran, and Restore is the command that brings that back.
	Command, Code, Restore string
}

type failure struct {
	Count              int
	Trials, Cause, Log string
}

// Render returns the page for a sweep, finished or not.
func Render(v *state.View) ([]byte, error) {
	m, err := newMaker(v)
	if err != nil {
		return nil, err
	}
	p := page{
		Name: v.Name, Metric: v.Metric, RankingRule: results.Rule(v.Sweep), Unfit: v.Run.Unfit, IsRerun: v.Search != nil,
		Standing: fmt.Sprintf("%s as of %s: %s.", v.Phase(), v.LastEvent.Local().Format(time.DateTime), results.Tally(v.Tally())),
		Savings:  savings(v.Sweep), Failures: failures(v), Configurations: m.configurationTable(),
	}
	if len(m.standings) > 0 {
		p.Winner, p.Findings, p.Scales, p.Lineage = m.winner(), m.findings(), m.scales(), m.winnersLineage()
	}
	// An error says that there are no two groups with a winner.
	if c, err := compare.New(v); err == nil {
		p.Comparison = &comparison{c.Cells(), c.Caption()}
	}
	p.Timeline = m.timeline().forPage()
	layout, err := template.New("page").Parse(pageSource)
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	if err := layout.Execute(&out, p); err != nil {
		return nil, err
	}
	// The table of trials gets the room that all the rest has left.
	p.Trials = m.trialTable(mostBytes - out.Len())
	out.Reset()
	err = layout.Execute(&out, p)
	return out.Bytes(), err
}

func (m *maker) winner() *winner {
	w := &winner{Headline: results.Headline(m.Sweep, m.standings), Doubts: results.Doubts(m.View, m.standings)}
	if m.best != nil {
		w.Command = results.Again(m.View, m.best)
		w.Code, w.Restore = results.Code(m.View, m.best)
	}
	return w
}

// scales opens with the logarithmic one where a linear one would squeeze the
// best curves together at its foot.
func (m *maker) scales() []plots {
	const squeezed = 5 // from the least value to the greatest
	on := func(name string, log bool) plots {
		m.log = log
		return plots{Name: name, Bands: m.bands().forPage(), Front: m.front().forPage(), Progress: m.progress().forPage(),
			Scatters: m.finalScatters().forPage(), EarlyScatters: m.earlyScatters().forPage(), Curves: m.curves().forPage()}
	}
	linear := on("linear", false)
	_, values := m.scalesOf(sample(m.ranked, mostCurves), m.ranked[0].Task)
	if m.ranked[0].Last.Value <= 0 || values.Low < 0 {
		linear.First = true
		return []plots{linear}
	}
	log := on("logarithmic", true)
	log.First = m.Referee.Rule.Falling && values.High > squeezed*values.Low
	linear.First = !log.First
	return []plots{linear, log}
}

func failures(v *state.View) (causes []failure) {
	const mostCauses = 100
	groups := results.Failures(v.Sweep)
	for _, group := range groups[:min(len(groups), mostCauses)] {
		t := group[0]
		causes = append(causes, failure{len(group), results.IDs(group), t.Detail, folder.Folder("").Trial(t.ID)})
	}
	return causes
}
