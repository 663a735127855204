package spec

import (
	"path/filepath"
	"slices"
	"strings"

	"sweeptui/sched/space"
)

// Isolate says what a trial has to itself within Dir. In the zero value
// the file does not say, and the sweep decides.
type Isolate struct {
	// On is set by both isolate = true and a list of paths.
	On bool
	// Off is set by isolate = false.
	Off bool
	// Paths are clean, relative to Dir and inside it. There are none for true.
	Paths []string
}

func (l *loader) readIsolate(n *node) {
	switch v := n.value(); v.Kind() {
	case space.KindBool:
		l.Isolate.On = v.True()
	case space.KindList:
		paths, _ := n.texts()
		for _, given := range paths {
			path := filepath.Clean(given)
			if !filepath.IsLocal(path) || path == "." || strings.HasPrefix(path, "~") {
				n.fail(`isolate lists %q; give a path inside dir and relative to it, such as "outputs"`, given)
			} else if !slices.Contains(l.Isolate.Paths, path) {
				l.Isolate.Paths = append(l.Isolate.Paths, path)
			}
		}
		l.Isolate.On = len(l.Isolate.Paths) > 0
	default:
		n.mustBe(`true, false or a list of paths, such as ["outputs"]`)
	}
	l.Isolate.Off = !l.Isolate.On
}
