// Package report writes a sweep's results as one HTML page that needs no
// other file and no network.
package report

import (
	"bytes"
	_ "embed"
	"fmt"
	"html/template"
	"strconv"
	"time"

	"sweeptui/runner/folder"
	"sweeptui/runner/results"
	"sweeptui/runner/state"
	"sweeptui/runner/text"
	"sweeptui/sched"
)

// History is how many reports of a trial a curve is drawn from.
const History = 128

//go:embed page.html
var pageSource string

// page is all that the template shows.
type page struct {
	Name, Metric, Standing, RankingRule string
	Unfit                               []string

	Winner     *winner
	Curves     figure
	Parameters parameters
	Timeline   figure
	Savings    string
	Failures   []failure
	Table      table
}

type winner struct {
	ID                     int
	Score, Doubts, Command string
	Settings               [][2]string
}

type failure struct {
	Count              int
	Trials, Cause, Log string
}

// Render returns the page for a sweep, finished or not.
func Render(v *state.View) ([]byte, error) {
	standings := v.Standings()
	p := page{
		Name: v.Name, Metric: v.Metric, RankingRule: results.RankingRule, Unfit: v.Run.Unfit,
		Standing: fmt.Sprintf("%s as of %s: %s.", v.Phase(), v.LastEvent.Local().Format(time.DateTime), results.Tally(v.Tally())),
		Timeline: timeline(v), Savings: savings(v.Sweep), Failures: failures(v), Table: tableOf(v),
	}
	if len(standings) > 0 {
		p.Winner, p.Curves, p.Parameters = winnerOf(v.Sweep, standings), curves(v.Sweep), parametersOf(v.Sweep, standings)
	}
	layout, err := template.New("page").Parse(pageSource)
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	err = layout.Execute(&out, p)
	return out.Bytes(), err
}

func winnerOf(sweep *state.Sweep, standings []*sched.Standing) *winner {
	best := sweep.Trial(standings[0].Trials[0].ID)
	w := &winner{ID: best.ID, Score: results.Score(standings[0]), Doubts: results.Doubts(sweep, standings), Command: results.Command(best)}
	for _, s := range best.Point.Only(sweep.Varying()) {
		w.Settings = append(w.Settings, [2]string{s.Name, text.Value(s.Value)})
	}
	w.Settings = append(w.Settings, [2]string{"seed", strconv.FormatInt(best.Seed, 10)})
	return w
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
