package glance

import (
	"encoding/json"
	"net"
	"os"
	"syscall"

	"sweeptui/resources/proc"
	"sweeptui/runner/store/folder"
	"sweeptui/runner/store/state"
)

const (
	runnerFile = ".runner"
	glanceFile = ".glance"
)

// stamp tells a file from its copies, and from what it was before a change.
type stamp struct {
	Inode          uint64
	Size, Modified int64
}

func stampOf(path string) stamp {
	info, err := os.Stat(path)
	if err != nil {
		return stamp{}
	}
	return stamp{info.Sys().(*syscall.Stat_t).Ino, info.Size(), info.ModTime().UnixNano()}
}

// runnerNote names the journal, so that a copy of the folder does not lead to
// the runner of the original.
type runnerNote struct {
	Journal uint64
	Socket  string
}

// NoteRunner notes the socket of the runner that has just taken the sweep.
func NoteRunner(f folder.Folder, socket string) {
	write(f.File(runnerFile), runnerNote{stampOf(f.Journal()).Inode, socket})
}

// notedSocket returns where the sweep's runner listens. If it reports false, there
// may be a runner all the same, and only the journal can tell.
func notedSocket(f folder.Folder) (string, bool) {
	note, ok := read[runnerNote](f.File(runnerFile))
	if !ok || note.Journal != stampOf(f.Journal()).Inode {
		return "", false
	}
	// No two runners have the same socket, so whoever listens has written the note.
	conn, err := net.Dial("unix", note.Socket)
	if err != nil {
		return "", false
	}
	conn.Close()
	return note.Socket, true
}

// version is all that a glance at an idle sweep depends on. Another release may
// score the same reports differently.
type version struct{ Journal, Program stamp }

func versionOf(f folder.Folder) version { return version{stampOf(f.Journal()), stampOf(proc.Self())} }

type glanceNote struct {
	Version version
	Glance  Glance
}

// NoteEnd notes how a runner leaves its sweep. The runner must still hold the
// journal, and have written all of the view to it.
func NoteEnd(view *state.View) {
	_ = os.Remove(view.Folder.File(runnerFile)) // a note that is left leads nowhere
	remember(view.Folder, versionOf(view.Folder), Of(view))
}

func remember(f folder.Folder, v version, g Glance) { write(f.File(glanceFile), glanceNote{v, g}) }

func recall(f folder.Folder, v version) (Glance, bool) {
	note, ok := read[glanceNote](f.File(glanceFile))
	return note.Glance, ok && note.Version == v && v.Journal != stamp{}
}

// write may fail or be cut short: a note that is not whole JSON is no note.
func write[Note any](path string, note Note) {
	if data, err := json.Marshal(note); err == nil {
		_ = os.WriteFile(path, data, 0o666)
	}
}

func read[Note any](path string) (note Note, ok bool) {
	data, err := os.ReadFile(path)
	ok = err == nil && json.Unmarshal(data, &note) == nil
	return note, ok
}
