package state

import (
	"time"

	"sweeptui/runner/store/event"
)

// Spell is a stretch of time for which a trial ran. To is zero while it does.
type Spell struct{ From, To time.Time }

// noteSpell follows a change of the trial's status.
func (t *Trial) noteSpell(before event.Status, at time.Time) {
	if t.Status.Live() && !before.Live() {
		t.Spells = append(t.Spells, Spell{From: at})
	} else if before.Live() && !t.Status.Live() {
		t.Spells[len(t.Spells)-1].To = at
	}
}
