// Package glance tells where a sweep stands, and how to reach its runner, without
// reading its journal, which takes long after a night of reports. It keeps two
// notes in the sweep's folder. Either may be deleted, and neither is believed
// once it may be out of date.
package glance

import (
	"encoding/json"
	"fmt"
	"time"

	"sweeptui/runner/control"
	"sweeptui/runner/results"
	"sweeptui/runner/store/folder"
	"sweeptui/runner/store/state"
)

// Glance is where a sweep stands, in the words of "sweeptui ls".
type Glance struct {
	Phase, Progress string
	// Best is empty while no trial has a score.
	Best   string
	Opened time.Time
	// Socket is empty unless a runner has the sweep.
	Socket string
	// Active counts the trials that have processes, or had when the runner died.
	Active int
}

// Of sums up a sweep that has been read.
func Of(view *state.View) Glance {
	g := Glance{Phase: view.Phase(), Progress: results.Done(view.Sweep), Opened: view.OpenedAt, Active: len(view.Active)}
	if view.Running {
		g.Socket = view.Run.Socket
	}
	if standings := view.Standings(); len(standings) > 0 {
		g.Best = fmt.Sprintf("%s %s (#%d)", view.Metric, results.Score(standings[0]), standings[0].Trials[0].ID)
	}
	return g
}

// At sums up the sweep in a folder. It asks the runner if there is one, and
// otherwise reads the journal only if that has changed since it was summed up.
func At(f folder.Folder) (Glance, error) {
	if g, answered := askRunner(f); answered {
		return g, nil
	}
	version := versionOf(f)
	if g, current := recall(f, version); current {
		return g, nil
	}
	view, err := state.Watch(f, state.Brief)
	if err != nil {
		return Glance{}, err
	}
	defer view.Close()
	g := Of(view)
	if !view.Running && version == versionOf(f) {
		remember(f, version, g)
	}
	return g, nil
}

// Reach is At for a caller that needs only the Socket of a sweep that is running.
func Reach(f folder.Folder) (Glance, error) {
	if socket, found := notedSocket(f); found {
		return Glance{Socket: socket}, nil
	}
	return At(f)
}

// Reply is a runner's answer to a control.Glance request.
func Reply(view *state.View) control.Reply {
	encoded, _ := json.Marshal(Of(view)) // texts and a time from the journal always encode
	return control.Reply{Lines: []string{string(encoded)}}
}

func askRunner(f folder.Folder) (g Glance, answered bool) {
	socket, found := notedSocket(f)
	if !found {
		return g, false
	}
	replies := make(chan []string, 1)
	go func() {
		lines, _ := control.Send(socket, control.Request{Action: control.Glance}) // then the journal has to tell
		replies <- lines
	}()
	// A runner does not answer while it is stopped, or runs on_finish.
	const patience = 300 * time.Millisecond
	select {
	case lines := <-replies:
		answered = len(lines) == 1 && json.Unmarshal([]byte(lines[0]), &g) == nil
	case <-time.After(patience):
	}
	return g, answered
}
