// Package sched decides which trials go on, wait or stop, and ranks the
// configurations. It is pure: it has no clock, I/O or goroutine, and is handed
// its randomness.
package sched

// Mode says which way a metric improves.
type Mode string

// The two modes.
const (
	Max Mode = "max"
	Min Mode = "min"
)

// Gain turns a value of the metric into one where more is better, and back.
func (m Mode) Gain(value float64) float64 {
	if m == Min {
		return -value
	}
	return value
}
