package ledger

import (
	"cmp"
	"slices"
	"time"

	"sweeptui/resources/host"
)

const (
	// readCardsEvery is how old a reading of the GPUs may be when a trial gets one.
	readCardsEvery = 2 * time.Second
	// patience is how long a trial waits for a fresh reading, before it goes by the last.
	patience = time.Second
)

// card is one GPU, with its readings from when no trial was on it. While one is,
// there is no telling the trial's memory from that of other programs.
type card struct {
	host.GPU
	// key names the card to other sweeps, which may know it by another ID.
	key string
	// avoided means that other programs have filled it.
	avoided bool
}

// cardWatch keeps the readings of the sweep's GPUs fresh.
type cardWatch struct {
	cards []card
	// avoidsFull is false for a sweep that was told which GPUs it has.
	avoidsFull bool
	// asked is when the last query began, and held has the cards that had trials then.
	asked    time.Time
	held     map[string]bool
	querying bool
}

func newCardWatch(h host.Host, held map[string]bool) cardWatch {
	sharesGPUs := slices.ContainsFunc(h.Limits, func(l host.Limit) bool { return l.GPU > 0 })
	w := cardWatch{avoidsFull: sharesGPUs && !h.Nested, asked: time.Now(), held: held}
	for _, gpu := range h.Devices {
		w.cards = append(w.cards, card{GPU: host.GPU{ID: gpu.ID, UUID: gpu.UUID}, key: cmp.Or(gpu.UUID, gpu.ID)})
	}
	w.note(h.Devices, held)
	return w
}

// note takes the readings of the cards that had no trial from the query's start to now.
func (w *cardWatch) note(readings []host.GPU, heldNow map[string]bool) {
	for i := range w.cards {
		c := &w.cards[i]
		if w.held[c.key] || heldNow[c.key] {
			continue
		}
		if j := slices.IndexFunc(readings, func(g host.GPU) bool { return g.UUID == c.UUID }); j >= 0 {
			c.Memory, c.MemoryUsed = readings[j].Memory, readings[j].MemoryUsed
		}
		c.avoided = w.avoidsFull && c.Full()
	}
}

// usable returns the keys of the cards that a trial could get.
func (w *cardWatch) usable() []string {
	var keys []string
	for _, c := range w.cards {
		if !c.avoided {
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

// cardsAreRead starts a query if one is due, and reports whether a trial may go
// by the readings that there are.
func (l *Ledger) cardsAreRead(now time.Time) bool {
	w := &l.watch
	if !w.querying && now.Sub(w.asked) > readCardsEvery {
		held := l.heldCards()
		if !slices.ContainsFunc(w.cards, func(c card) bool { return !held[c.key] }) {
			return true
		}
		w.querying, w.asked, w.held = true, now, held
		go l.readCards()
	}
	return !w.querying || now.Sub(w.asked) > patience
}

func (l *Ledger) readCards() {
	readings, _ := host.QueryGPUs() // trouble with the tool was reported when the sweep began
	l.mu.Lock()
	defer l.mu.Unlock()
	l.watch.note(readings, l.heldCards())
	l.watch.querying = false
	l.nudge()
}

func (l *Ledger) heldCards() map[string]bool {
	return heldCards(append(liveEntries(), l.entry())...)
}
