package ledger

import (
	"cmp"
	"maps"
	"slices"

	"sweeptui/resources/host"
)

// card is one GPU, with its readings from when no trial was on it. While one is,
// there is no telling the trial's memory from that of other programs.
type card struct {
	host.GPU
	// key names the card to other sweeps, which may know it by another ID.
	key string
	// filled means that other programs leave no room on it.
	filled bool
}

// cardWatch has the readings of the sweep's GPUs.
type cardWatch struct {
	cards []card
	// avoidsFull is false for a sweep that was told which GPUs it has.
	avoidsFull bool
	// needed means that a trial has asked for a GPU, so that readings are worth taking.
	needed bool
	// held has the cards that have had a trial since the last reading began.
	held map[string]bool
}

func newCardWatch(h host.Host, held map[string]bool) cardWatch {
	sharesGPUs := slices.ContainsFunc(h.Limits, func(l host.Limit) bool { return l.GPU > 0 })
	w := cardWatch{avoidsFull: sharesGPUs && !h.Nested, held: held}
	for _, gpu := range h.Devices {
		gpu.Memory, gpu.MemoryUsed = nil, nil
		w.cards = append(w.cards, card{GPU: gpu, key: cmp.Or(gpu.UUID, gpu.ID)})
	}
	w.note(h.Devices)
	return w
}

// note takes the readings of all cards but the held ones.
func (w *cardWatch) note(readings []host.GPU) {
	for i := range w.cards {
		c := &w.cards[i]
		if j := slices.IndexFunc(readings, func(g host.GPU) bool { return g.UUID == c.UUID }); j >= 0 && !w.held[c.key] {
			c.Memory, c.MemoryUsed = readings[j].Memory, readings[j].MemoryUsed
			c.filled = w.avoidsFull && c.Full()
		}
	}
}

// usable returns the keys of the cards that a trial could get.
func (w *cardWatch) usable() []string {
	var keys []string
	for _, c := range w.cards {
		if !c.filled {
			keys = append(keys, c.key)
		}
	}
	return keys
}

func heldCards(entries ...entry) map[string]bool {
	held := map[string]bool{}
	for _, e := range entries {
		for key := range e.GPUs {
			held[key] = true
		}
	}
	return held
}

// readCards renews the readings of the cards that have no trial meanwhile.
func (l *Ledger) readCards() {
	if !l.beginReading() {
		return
	}
	readings, _ := host.QueryGPUs() // trouble with the tool was reported when the sweep began
	l.mu.Lock()
	defer l.mu.Unlock()
	maps.Copy(l.cards.held, heldCards(liveEntries()...))
	l.cards.note(readings)
}

// beginReading reports whether there is a card to read.
func (l *Ledger) beginReading() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	w := &l.cards
	if !w.needed {
		return false
	}
	w.held = heldCards(append(liveEntries(), l.entry())...)
	return slices.ContainsFunc(w.cards, func(c card) bool { return !w.held[c.key] })
}
