package spec

import (
	"sweeptui/runner/spec/command"
)

// readSeeding finds the way by which the script gets its seed.
func (l *loader) readSeeding() {
	l.Seeding.ByTrial = l.Uses("seed")
	if l.Uses(command.Repeat) {
		l.Seeding.First = new(int64(l.FirstRepeat))
	}
}
