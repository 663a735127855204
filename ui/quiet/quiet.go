// Package quiet keeps Bubble Tea from querying the terminal as it initialises,
// which takes five seconds on one that does not answer. It imports only
// syscall, so that it is initialised first, and hides TERM until Restore.
package quiet

import "syscall"

var term, wasSet = syscall.Getenv("TERM")

func init() { _ = syscall.Setenv("TERM", "dumb") }

// Restore puts TERM back as it was.
func Restore() {
	if wasSet {
		_ = syscall.Setenv("TERM", term)
	} else {
		_ = syscall.Unsetenv("TERM")
	}
}
