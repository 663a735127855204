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

func (l *loader) readIsolate() {
	n := l.top.get("isolate")
	if n == nil {
		return
	}
	switch v := n.value(); v.Kind() {
	case space.KindBool:
		l.Isolate.On = v.True()
	case space.KindList:
		for _, given := range l.top.texts("isolate") {
			path := filepath.Clean(strings.TrimSpace(given))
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

// warnOfEscapes speaks of paths in the command that an isolated trial would
// not find, or would find outside its own folder.
func (l *loader) warnOfEscapes() {
	if !l.Isolate.On || l.Command == nil {
		return
	}
	n := l.top.get("command")
	for _, word := range l.Command.Words() {
		inside, isInside := strings.CutPrefix(word, l.Dir+"/")
		switch {
		case strings.HasPrefix(word, "../"):
			n.warn("with isolate, a trial runs in a folder of its own and will not find %s; give an absolute path, or set dir to a folder that holds it", word)
		case isInside && slices.Contains([]string{".py", ".sh"}, filepath.Ext(word)):
			n.warn("%s is an absolute path, so trials would run that file and not their copy; write %s", word, inside)
		}
	}
}
