package plain

import (
	"bufio"
	"io"
	"sync"
	"time"

	"sweeptui/runner/store/event"
	"sweeptui/runner/store/state"
)

// mostBacklog is how much may wait for an output that blocks, before reports
// are left out. The other lines are a few for each trial.
const mostBacklog = 1 << 20

// Relay prints the events of a runner in this process. It words each event as
// the runner folds it in, which spares a second fold, and writes on another
// goroutine, so that an output that blocks holds up no decision.
type Relay struct {
	printer *printer
	asJSON  bool

	mu      sync.Mutex
	backlog []byte
}

// NewRelay returns a relay for the runner that is about to take over the view.
func NewRelay(view *state.View, out io.Writer, asJSON bool) *Relay {
	r := &Relay{printer: &printer{view: view, out: bufio.NewWriter(out), shown: map[int]time.Time{}}, asJSON: asJSON}
	if !asJSON {
		view.Observe = r.note
	}
	return r
}

func (r *Relay) note(record event.Record) {
	line := r.printer.line(record)
	if line == "" {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if _, isReport := record.Event.(*event.Reported); !isReport || len(r.backlog) < mostBacklog {
		r.backlog = append(r.backlog, line...)
	}
}

// Flush prints what has happened since the last call. An output that has gone
// away is no error: the sweep goes on without it.
func (r *Relay) Flush() error {
	defer r.printer.out.Flush()
	if r.asJSON {
		// No event may be left out here, so the journal serves as the backlog.
		return r.printer.view.Skim(func(record event.Record) error {
			r.printer.printJSON(record)
			return nil
		})
	}
	r.mu.Lock()
	lines := r.backlog
	r.backlog = nil
	r.mu.Unlock()
	_, _ = r.printer.out.Write(lines)
	return nil
}
