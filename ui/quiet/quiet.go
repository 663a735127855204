// Package quiet keeps two libraries from doing slow work as they initialise,
// which every command and every trial's keeper would wait for. Bubble Tea
// queries the terminal, which takes five seconds if it does not answer, and the
// clipboard under the text input searches PATH for five programs.
//
// It imports only syscall, so that it is initialised before them, and hides TERM
// and PATH until Restore.
package quiet

import "syscall"

var term, path = hide("TERM", "dumb"), hide("PATH", "")

// Restore puts the environment back as it was.
func Restore() {
	term()
	path()
}

func hide(name, behind string) (restore func()) {
	value, wasSet := syscall.Getenv(name)
	_ = syscall.Setenv(name, behind) // only a malformed name fails
	if wasSet {
		return func() { _ = syscall.Setenv(name, value) }
	}
	return func() { _ = syscall.Unsetenv(name) }
}
