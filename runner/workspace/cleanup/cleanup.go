// Package cleanup frees the disk of what a sweep's losers wrote. It touches
// nothing outside their own folders, and never follows a link.
package cleanup

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"sweeptui/runner/spec"
	"sweeptui/runner/spec/command"
	"sweeptui/runner/store/event"
	"sweeptui/runner/store/state"
	"sweeptui/runner/workspace"
	"sweeptui/sched/search"
)

// Plan is what cleaning a sweep would delete.
type Plan struct {
	// Kept are the trials of the best configurations, and Open those others that
	// may still go on or win.
	Kept, Open []int
	// Losers are the trials that have something to delete.
	Losers []int
	Files  int
	Bytes  uint64

	view *state.View
	// metricFile is a pattern for the name of the files that the metric is read from.
	metricFile string
}

// ErrNoWinner says that the sweep has no ranking to tell losers by.
var ErrNoWinner = errors.New("no trial has a score, so there is no winner and there are no losers; nothing was deleted")

// Survey plans to clean all but the best keep configurations.
func Survey(view *state.View, keep int) (*Plan, error) {
	source, _ := spec.ReadFile(view.Folder.SweepFile())                // then Parse fails too
	sweep, _ := spec.Parse(view.Folder.SweepFile(), source, view.Base) // nil if its project is gone
	p := &Plan{view: view, metricFile: metricFile(sweep)}
	losers, err := p.sort(keep, view.Phase() == string(event.Done) || runsEachOnce(sweep))
	if err != nil {
		return nil, err
	}
	for _, id := range losers {
		before := p.Files
		err := p.visit(id, func(_ *os.Root, _ string, info fs.FileInfo) error {
			if !info.IsDir() {
				p.Files++
				p.Bytes += uint64(info.Size())
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
		if p.Files > before {
			p.Losers = append(p.Losers, id)
		}
	}
	return p, nil
}

// sort fills in Kept and Open, and returns the other trials. settled says that
// the order of the completed trials can no longer change.
func (p *Plan) sort(keep int, settled bool) (losers []int, err error) {
	standings := p.view.Standings()
	if len(standings) == 0 {
		return nil, ErrNoWinner
	}
	best := map[int]bool{}
	for _, s := range standings[:min(keep, len(standings))] {
		best[s.Config] = true
	}
	// A trial that is still to start may take over its parent's checkpoint.
	awaited := map[int]bool{}
	for _, t := range p.view.Trials {
		awaited[t.Parent] = awaited[t.Parent] || !t.Status.Over()
	}
	for _, t := range p.view.Trials {
		switch {
		case best[t.Config]:
			p.Kept = append(p.Kept, t.ID)
		case !t.Status.Over(), awaited[t.ID], t.Status == event.StatusCompleted && !settled:
			p.Open = append(p.Open, t.ID)
		default:
			losers = append(losers, t.ID)
		}
	}
	return losers, nil
}

// runsEachOnce reports whether a configuration's first run is its only one.
// Otherwise further runs may yet put any completed trial first.
func runsEachOnce(sweep *spec.Sweep) bool {
	if sweep == nil {
		return false
	}
	s := sweep.Search
	confirms := s.Confirm > 0 || s.Confirm == search.Adaptive && s.Algorithm != search.Grid
	return s.Repeats == 1 && len(s.Scoring.Across) == 0 && !confirms
}

func metricFile(sweep *spec.Sweep) string {
	if sweep == nil || sweep.Metric.From == nil {
		return ""
	}
	name := filepath.Base(sweep.Metric.From.Escaped(command.Values{Style: sweep.Style}, func(string) string { return "*" }))
	if filepath.Ext(name) == "" {
		return "" // a folder, which also holds the checkpoints
	}
	return name
}

// Delete carries out the plan for those of its losers that are among agreed.
func (p *Plan) Delete(agreed []int) error {
	var errs []error
	for _, id := range p.Losers {
		if !slices.Contains(agreed, id) {
			continue
		}
		errs = append(errs, p.visit(id, func(root *os.Root, name string, info fs.FileInfo) error {
			if err := root.Remove(name); !info.IsDir() {
				return err
			}
			return nil // a folder that holds a log stays
		}))
	}
	return errors.Join(errs...)
}

type visitor func(root *os.Root, name string, info fs.FileInfo) error

// visit calls do for each of a trial's files that may go, and for each folder
// after what it holds.
func (p *Plan) visit(id int, do visitor) error {
	dir := p.view.Folder.Trial(id)
	if above, err := os.Lstat(filepath.Dir(dir)); err != nil || !above.IsDir() {
		return nil
	}
	top, err := os.Lstat(dir)
	if err != nil || !top.IsDir() {
		return nil
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	var walk func(folder string) error
	walk = func(folder string) error {
		entries, err := fs.ReadDir(root.FS(), folder)
		errs := []error{err}
		for _, entry := range entries {
			name := path.Join(folder, entry.Name())
			info, err := root.Lstat(name)
			switch {
			case err != nil:
				errs = append(errs, err)
			case info.IsDir() && device(info) == device(top):
				errs = append(errs, walk(name), do(root, name, info))
			case !info.IsDir() && !p.keeps(name):
				errs = append(errs, do(root, name, info))
			}
		}
		return errors.Join(errs...)
	}
	return walk(".")
}

// device tells a folder of the trial's from a disk that is mounted there.
func device(info fs.FileInfo) uint64 { return uint64(info.Sys().(*syscall.Stat_t).Dev) }

// ownFiles are what sweeptui itself keeps in a trial's folder, beside the logs.
var ownFiles = []string{"params.json", "reports.jsonl", "hang.txt"}

// keeps reports whether a file is a log, or says what the trial was given.
func (p *Plan) keeps(name string) bool {
	base := path.Base(name)
	isMetric, _ := path.Match(p.metricFile, base) // a bad pattern matches nothing
	return isMetric || path.Ext(base) == ".log" || strings.Contains(base, ".tfevents") ||
		slices.Contains(ownFiles, name) || workspace.IsConfigFile(name)
}
