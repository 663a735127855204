package runner

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"time"

	"sweeptui/runner/event"
	"sweeptui/runner/folder"
	"sweeptui/runner/journal"
	"sweeptui/runner/results"
	"sweeptui/runner/state"
)

// books keeps the journal, and the state and results.csv that follow from it.
type books struct {
	folder  folder.Folder
	sweep   *state.Sweep
	journal *journal.Writer

	written              chan struct{}
	flushed, savedResult int // as counts of events
	resultsDue           time.Time
}

func openBooks(f folder.Folder) (*books, error) {
	b := &books{folder: f, sweep: state.New(state.Brief), written: make(chan struct{}, 1)}
	var err error
	if b.journal, err = journal.Append(f.Journal(), b.sweep.Apply); err != nil {
		return nil, fmt.Errorf("%s: %w", folder.Short(f), err)
	}
	b.resultsDue = time.Now().Add(2 * time.Second)
	return b, nil
}

// Written signals that the journal has grown.
func (b *books) Written() <-chan struct{} { return b.written }

// record applies an event, and queues it for the next flush.
func (b *books) record(e event.Event) {
	// The time is cut as the journal will cut it, so that readers see the same.
	r := event.Record{Time: time.Now().Truncate(time.Millisecond), Event: e}
	if err := b.sweep.Apply(r); err != nil {
		panic(err) // the keepers end their trees when the runner dies
	}
	b.journal.Add(r)
}

func (b *books) notice(format string, args ...any) {
	b.record(&event.Noticed{Text: fmt.Sprintf(format, args...)})
}

func (b *books) flush() error {
	err := b.journal.Flush()
	if b.flushed != b.sweep.Events {
		b.flushed = b.sweep.Events
		select {
		case b.written <- struct{}{}:
		default:
		}
	}
	return unwritable(err)
}

func (b *books) close() error { return unwritable(b.journal.Close()) }

func unwritable(err error) error {
	if err != nil {
		return fmt.Errorf("%w; make room or mend the disk, then resume", err)
	}
	return nil
}

// saveResultsIfDue gives results.csv at most a small share of the runner's time.
func (b *books) saveResultsIfDue() {
	if start := time.Now(); start.After(b.resultsDue) && b.savedResult != b.sweep.Events {
		_ = b.saveResults() // the journal holds it all, and the last save reports a failure
		b.resultsDue = start.Add(max(5*time.Second, 500*time.Since(start)))
	}
}

// saveResults replaces results.csv in one step, so that it is never read half written.
func (b *books) saveResults() error {
	var table bytes.Buffer
	path := b.folder.File("results.csv")
	err := results.WriteCSV(&table, &state.View{Sweep: b.sweep, Folder: b.folder, Running: true})
	if err = cmp.Or(err, os.WriteFile(path+".new", table.Bytes(), 0o666)); err != nil {
		os.Remove(path + ".new")
		return unwritable(err)
	}
	b.savedResult = b.sweep.Events
	return os.Rename(path+".new", path)
}
