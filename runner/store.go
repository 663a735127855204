package runner

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"runtime/debug"
	"time"

	"sweeptui/runner/results"
	"sweeptui/runner/store/event"
	"sweeptui/runner/store/folder"
	"sweeptui/runner/store/glance"
	"sweeptui/runner/store/journal"
	"sweeptui/runner/store/state"
)

// store keeps the journal, and the state and results.csv that follow from it.
type store struct {
	folder  folder.Folder
	sweep   *state.Sweep
	journal *journal.Writer
	anchor  *folder.Anchor

	written              chan struct{}
	flushed, savedResult int // as counts of events
	resultsDue           time.Time
	economical           bool
}

func openStore(view *state.View) (*store, error) {
	f := view.Folder
	s := &store{folder: f, sweep: view.Sweep, written: make(chan struct{}, 1)}
	var err error
	s.journal, err = view.TakeOver()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", folder.Short(f), err)
	}
	s.anchor, err = f.Anchor()
	if err != nil {
		return nil, cmp.Or(err, s.journal.Close())
	}
	s.resultsDue = time.Now().Add(2 * time.Second)
	return s, nil
}

// Written signals that the journal has grown.
func (s *store) Written() <-chan struct{} { return s.written }

// add queues events for the next flush.
func (s *store) add(records []event.Record) {
	for _, r := range records {
		s.journal.Add(r)
	}
}

func (s *store) flush() error {
	err := s.journal.Flush()
	s.economize()
	if s.flushed != s.sweep.Events {
		s.flushed = s.sweep.Events
		select {
		case s.written <- struct{}{}:
		default:
		}
	}
	return unwritable(err)
}

// economize has the garbage collector run sooner once the trials are most of the
// heap. They stay for good, and by default the heap grows to twice their size.
func (s *store) economize() {
	const manyTrials, headroomPercent = 20_000, 15
	if !s.economical && len(s.sweep.Trials) > manyTrials && os.Getenv("GOGC") == "" {
		s.economical = true
		debug.SetGCPercent(headroomPercent)
	}
}

func (s *store) close() error {
	defer s.anchor.Close()
	if _, found := s.anchor.Find(); found && s.journal.Flush() == nil {
		glance.NoteEnd(s.view(false))
	}
	return unwritable(s.journal.Close())
}

func (s *store) view(running bool) *state.View {
	return &state.View{Sweep: s.sweep, Folder: s.folder, Running: running}
}

func unwritable(err error) error {
	if err != nil {
		return fmt.Errorf("%w; make room or mend the disk, then resume", err)
	}
	return nil
}

// saveResultsIfDue gives results.csv at most a small share of the runner's time.
func (s *store) saveResultsIfDue() {
	if start := time.Now(); start.After(s.resultsDue) && s.savedResult != s.sweep.Events {
		_ = s.saveResults() // the journal holds it all, and the last save reports a failure
		s.resultsDue = start.Add(max(5*time.Second, 500*time.Since(start)))
	}
}

func (s *store) saveResults() error {
	var table bytes.Buffer
	err := results.WriteCSV(&table, s.view(true))
	if err == nil {
		err = replaceFile(s.folder.File("results.csv"), table.Bytes())
	}
	if err == nil {
		s.savedResult = s.sweep.Events
	}
	return err
}

// replaceFile writes a file in one step, so that it is never read half written.
func replaceFile(path string, content []byte) error {
	if err := os.WriteFile(path+".new", content, 0o666); err != nil {
		os.Remove(path + ".new")
		return unwritable(err)
	}
	return os.Rename(path+".new", path)
}
