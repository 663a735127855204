package ledger

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"sweeptui/resources"
)

// Holding is what one running sweep has of this machine.
type Holding struct {
	Name   string         `json:"name"`
	Folder string         `json:"dir"`
	PID    int            `json:"pid"`
	Held   resources.Size `json:"held"`
	// Waiting means that it has a trial in line.
	Waiting bool `json:"waiting"`
}

func (h Holding) String() string {
	held := h.Held.String()
	if h.Held == (resources.Size{}) {
		held = "nothing"
	}
	if h.Waiting {
		held += " and waits for its turn"
	}
	return fmt.Sprintf("sweep %q holds %s", h.Name, held)
}

// Others lists the user's running sweeps on this machine, except for the one in
// the given folder. It changes nothing.
func Others(folder string) []Holding {
	var holdings []Holding
	for _, e := range liveEntries() {
		if e.Folder != folder {
			holdings = append(holdings, Holding{e.Name, e.Folder, e.PID, e.Held, e.waits(time.Now())})
		}
	}
	slices.SortFunc(holdings, func(a, b Holding) int { return cmp.Compare(a.Folder, b.Folder) })
	return holdings
}

func liveEntries() []entry {
	folder := Dir()
	if checkOwner(folder) != nil {
		return nil
	}
	var entries []entry
	for _, name := range entryNames(folder) {
		if e, err := readEntry(filepath.Join(folder, name)); err == nil {
			entries = append(entries, e)
		}
	}
	return entries
}
