package logs

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// shape is a log in the shape of a real one, with the series that it holds.
type shape struct {
	File, Name, Step string
	Series           [][2]float64
	// Ambiguous means that the name may be refused, if a name that is offered
	// instead gives the series.
	Ambiguous bool
}

func shapes(t *testing.T) (all []shape) {
	if err := json.Unmarshal(readFile(t, "testdata/shapes/cases.json"), &all); err != nil || len(all) == 0 {
		t.Fatalf("%d cases, %v", len(all), err)
	}
	for i := range all {
		all[i].File = filepath.Join("testdata/shapes", all[i].File)
	}
	return all
}

// source has the log read as a trial's output, or as a file of MLflow's store.
func (c shape) source(t *testing.T) Source {
	if !strings.Contains(c.File, "filestore") {
		return Source{Streams: []Stream{{Path: c.File}}}
	}
	store := t.TempDir()
	write(t, filepath.Join(store, "0", "run", "metrics", c.Name), os.O_TRUNC, string(readFile(t, c.File)))
	return Source{From: store}
}

func (c shape) isGivenBy(s Series) bool {
	return s.Err == nil && slices.EqualFunc(s.Reports, c.Series, func(r Report, want [2]float64) bool {
		return r.Step == want[0] && r.Value == want[1]
	})
}

var offered = regexp.MustCompile(`"([^"]+)"(?: with line = "([^"]+)")? \(first`)

func TestShapes(t *testing.T) {
	for _, c := range shapes(t) {
		t.Run(filepath.Base(c.File)+"/"+c.Name, func(t *testing.T) {
			got := Read(Query{Name: c.Name, Step: c.Step}, c.source(t))
			if c.isGivenBy(got) {
				return
			}
			if _, refused := errors.AsType[*AmbiguousError](got.Err); refused && c.Ambiguous {
				for _, offer := range offered.FindAllStringSubmatch(got.Err.Error(), -1) {
					if c.isGivenBy(Read(Query{Name: offer[1], Step: c.Step, Line: offer[2]}, c.source(t))) {
						return
					}
				}
			}
			t.Errorf("got %s %q, want %v", spell(got.Reports, got.Err), got.Notices, c.Series)
		})
	}
}

// A trial writes bit by bit, and may pause anywhere for longer than a block is waited for.
func TestShapesAreReadTheSameWithPauses(t *testing.T) {
	for _, c := range shapes(t) {
		q, log := Query{Name: c.Name, Step: c.Step}, string(readFile(t, c.File))
		r := newReading(q)
		text := newTextReader(r.newSource(nil))
		for line := range strings.Lines(log) {
			text.Write([]byte(line))
			text.idle()
		}
		text.close(true)
		r.series[0].close()
		if got, want := spell(r.series[0].reports, r.series[0].failure()), readOutput(q, log); got != want {
			t.Errorf("%s by %s: got %s, want %s", c.File, c.Step, got, want)
		}
	}
}

// A scheduler needs each value before the trial has trained on to the next.
func TestNoValueWaitsForTheNext(t *testing.T) {
	all := append(shapes(t),
		shape{File: "testdata/logs/lightning-tqdm/stdout", Name: "val_loss", Step: "epoch"},
		shape{File: "testdata/logs/keras-verbose1/stdout", Name: "val_loss"})
	for _, c := range all {
		r := newReading(Query{Name: c.Name, Step: c.Step})
		text, s := newTextReader(r.newSource(nil)), r.series[0]
		for _, b := range readFile(t, c.File) {
			text.Write([]byte{b})
			if b == '\n' {
				text.idle()
			}
			if len(s.reports) > 1 {
				t.Errorf("%s: %s came at once", c.File, spell(s.reports, nil))
			}
			s.reports = nil
		}
	}
}

func TestASurveyListsEachSeriesUnderANameThatGivesIt(t *testing.T) {
	for _, c := range shapes(t) {
		t.Run(filepath.Base(c.File)+"/"+c.Name, func(t *testing.T) {
			source := c.source(t)
			all, err := Survey(source)
			listed := false
			for _, s := range all {
				listed = listed || slices.EqualFunc(s.Reports, c.Series, func(r Report, want [2]float64) bool { return r.Value == want[1] })
				again := Read(Query{Name: s.Name, Step: s.Step}, source)
				if got, want := spell(again.Reports, again.Err), spell(s.Reports, s.Err); got != want {
					t.Errorf("%s by %s is listed as %s, but read as %s", s.Name, s.Step, want, got)
				}
			}
			if err != nil || !listed {
				t.Errorf("the series is not listed (%v)", err)
			}
		})
	}
}
