// Package report writes a sweep's results as one HTML page that needs no
// other file and no network.
package report

import (
	"bytes"
	_ "embed"
	"fmt"
	"html/template"
	"strconv"
	"strings"
	"time"

	"sweeptui/runner/results"
	"sweeptui/runner/store/folder"
	"sweeptui/runner/store/state"
	"sweeptui/sched"
	"sweeptui/text"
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

	Winner   *winner
	Findings *insight.Findings
	Lineage  *lineage
	// Scales holds the plots of the metric on a linear scale, and on a
	// logarithmic one if that can show them.
	Scales                 []plots
	Timeline               figure
	Savings                string
	Failures               []failure
	Configurations, Trials table
}

// plots are those of the metric, on one scale.
type plots struct {
	Name string
	// First marks the scale that the page opens with.
	First                             bool
	Curves, Bands, Progress, Scatters figure
}

// maker holds what the parts of a page are made from.
type maker struct {
	*state.View
	varying   []string
	standings []*sched.Standing
	ranked    []*state.Trial
	// best and findings are nil while no trial has a score.
	best     *state.Trial
	findings *insight.Findings
}

type winner struct {
	Name, Score, Assurance, Command string
	// Code says what it ran, and Restore is the command that brings that back.
	Code, Restore string
	Doubts        []string
	Settings      [][2]string
}

type failure struct {
	Count              int
	Trials, Cause, Log string
}

// Render returns the page for a sweep, finished or not.
func Render(v *state.View) ([]byte, error) {
	m := &maker{View: v, varying: v.Varying(), standings: v.Standings(), ranked: v.Ranked()}
	p := page{
		Name: v.Name, Metric: v.Metric, RankingRule: results.Rule(v.Sweep), Unfit: v.Run.Unfit,
		Standing: fmt.Sprintf("%s as of %s: %s.", v.Phase(), v.LastEvent.Local().Format(time.DateTime), results.Tally(v.Tally())),
		Savings:  savings(v.Sweep), Failures: failures(v), Configurations: m.configurationTable(),
	}
	if len(m.standings) > 0 {
		m.best, m.findings = v.Trial(m.standings[0].Trials[0].ID), insight.Gather(v.Sweep, m.standings).Analyse()
		p.Winner, p.Findings, p.Scales, p.Lineage = m.winner(), m.findings, m.scales(), m.winnersLineage()
	}
	p.Timeline = m.timeline()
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
	w := &winner{Name: fmt.Sprint("trial ", m.best.ID), Score: insight.ScoreName(m.Sweep) + " " + results.Score(m.standings[0]),
		Assurance: strings.Join(results.Headline(m.Sweep, m.standings), " · "), Doubts: results.Doubts(m.View, m.standings), Command: results.Again(m.View, m.best)}
	w.Code, w.Restore = results.Code(m.View, m.best)
	// A mean is not the score of any one trial.
	if runs := m.runsOf(m.standings[0]); len(runs) > 1 {
		w.Name = "the configuration of " + results.IDs(runs)
	}
	for _, s := range m.Tuned(m.best.Point).Only(m.varying) {
		w.Settings = append(w.Settings, [2]string{s.Name, text.Value(s.Value)})
	}
	w.Settings = append(w.Settings, [2]string{fmt.Sprintf("the seed of #%d", m.best.ID), strconv.FormatInt(m.best.Seed, 10)})
	return w
}

// scales opens with the logarithmic one where a linear one would squeeze the
// best curves together at its foot.
func (m *maker) scales() []plots {
	const squeezed = 5 // from the least value to the greatest
	on := func(name string, log bool) plots {
		return plots{Name: name, Curves: m.curves(log), Bands: m.bands(log), Progress: m.progress(log), Scatters: m.scatters(log)}
	}
	linear := on("linear", false)
	_, values := m.scalesOf(sample(m.ranked, mostCurves), m.best.Task, false)
	if m.best.Last.Value <= 0 || values.Low < 0 {
		linear.First = true
		return []plots{linear}
	}
	log := on("logarithmic", true)
	log.First = m.Rules.Mode == sched.Min && values.High > squeezed*values.Low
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
