package state

import (
	"fmt"
	"maps"

	"sweeptui/runner/store/event"
	"sweeptui/runner/store/folder"
	"sweeptui/runner/store/journal"
)

// View is a sweep as a reader of its journal sees it.
type View struct {
	*Sweep
	Folder folder.Folder
	// Running says whether a runner had the sweep at the last Refresh.
	Running bool
	reader  *journal.Reader
}

// Follow opens a sweep and reads nothing yet.
func Follow(f folder.Folder, mostHistory int) (*View, error) {
	reader, err := journal.Open(f.Journal())
	if err != nil {
		return nil, err
	}
	return &View{Sweep: New(mostHistory), Folder: f, reader: reader}, nil
}

// Watch opens a sweep and reads all that has happened so far.
func Watch(f folder.Folder, mostHistory int) (*View, error) {
	v, err := Follow(f, mostHistory)
	if err != nil {
		return nil, err
	}
	err = v.Refresh(nil)
	if err == nil && v.Events == 0 {
		err = fmt.Errorf("%s holds no event: the sweep never began, so start it anew", f.Journal())
	}
	if err != nil {
		v.Close()
		return nil, err
	}
	return v, nil
}

// Refresh folds in what is new. each, if not nil, sees every event after it
// was applied, and may return journal.ErrEnough.
func (v *View) Refresh(each func(event.Record) error) error {
	// Asked first, so that a runner's last events are read before it counts as gone.
	running := v.reader.HasWriter()
	err := v.reader.Read(func(r event.Record) error {
		err := v.Apply(r)
		if err == nil && each != nil {
			err = each(r)
			running = running || err == journal.ErrEnough
		}
		return err
	})
	v.Running = running
	return err
}

// TakeOver opens the journal for writing, and folds in what the view had not read.
// From then on the sweep is the writer's to change, so Refresh must not be called.
func (v *View) TakeOver() (*journal.Writer, error) { return v.reader.Append(v.Apply) }

// Skim passes on the events that are new, without folding them in.
func (v *View) Skim(each func(event.Record) error) error { return v.reader.Read(each) }

// Close closes the journal.
func (v *View) Close() { v.reader.Close() }

// Phase says in a word where the sweep stands.
func (v *View) Phase() string {
	switch {
	case v.Run.Finished != nil:
		return string(v.Run.Finished.Outcome)
	case !v.Running:
		return "crashed"
	case v.Run.Throttle.Suspended:
		return "suspended"
	case v.Run.Throttle.Paused:
		return "paused"
	}
	return "running"
}

// Status returns a trial's status, knowing that none runs without a runner.
func (v *View) Status(t *Trial) event.Status {
	if !v.Running && !v.Run.Remote && (t.Status.Live() || t.Phase == Frozen && t.WaitsAt == 0) {
		return event.StatusInterrupted
	}
	return t.Status
}

// Tally counts the trials by Status.
func (v *View) Tally() map[event.Status]int {
	counts := maps.Clone(v.Counts)
	for _, t := range v.Active {
		counts[t.Status]--
		counts[v.Status(t)]++
	}
	return counts
}
