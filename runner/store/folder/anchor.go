package folder

import (
	"fmt"
	"os"
	"strconv"
)

// Anchor notices when a running sweep's folder is moved, deleted or replaced.
// Trials know the folder by its path, so the sweep cannot go on after that.
type Anchor struct {
	folder  Folder
	dir     *os.File
	journal os.FileInfo
}

// Anchor takes note of the folder, whose journal must exist.
func (f Folder) Anchor() (*Anchor, error) {
	journal, err := os.Stat(f.Journal())
	if err != nil {
		return nil, err
	}
	dir, err := os.Open(string(f))
	return &Anchor{folder: f, dir: dir, journal: journal}, err
}

// Check returns an error that says what became of the folder, unless it is
// still in its place.
func (a *Anchor) Check() error {
	if a.holdsJournal(a.folder) {
		return nil
	}
	if now, found := a.Find(); found {
		return fmt.Errorf(`the sweep's folder was moved from %s while the sweep ran; go on with "sweeptui resume %s"`, Short(a.folder), Short(now))
	}
	return fmt.Errorf("%s was deleted, replaced or moved while the sweep ran, so nothing more can be recorded there", Short(a.folder.Journal()))
}

// Find returns where the folder is now. Only on Linux can it follow a move.
func (a *Anchor) Find() (Folder, bool) {
	if a.holdsJournal(a.folder) {
		return a.folder, true
	}
	path, err := os.Readlink("/proc/self/fd/" + strconv.Itoa(int(a.dir.Fd())))
	return Folder(path), err == nil && a.holdsJournal(Folder(path))
}

func (a *Anchor) holdsJournal(f Folder) bool {
	journal, err := os.Stat(f.Journal())
	return err == nil && os.SameFile(journal, a.journal)
}

// Close lets go of the folder.
func (a *Anchor) Close() error { return a.dir.Close() }
