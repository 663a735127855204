// Package folder knows what lies where in a sweep's folder.
package folder

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"time"

	"sweeptui/runner/store/event"
	"sweeptui/runner/store/journal"
)

// Home is where sweeps go, below the working directory, unless told otherwise.
const Home = "sweeps"

// Folder is the absolute path of a sweep's folder.
type Folder string

// File returns the path of a file in the folder.
func (f Folder) File(name string) string { return filepath.Join(string(f), name) }

// SweepFile returns the path of the sweep's own copy of its file.
func (f Folder) SweepFile() string { return f.File("sweep.toml") }

// Journal returns the path of the journal.
func (f Folder) Journal() string { return f.File("events.jsonl") }

// Exits returns the path of the keepers' notes of how trials exited.
func (f Folder) Exits() string { return f.File(".exits.jsonl") }

// Trial returns a trial's folder, named by its number alone.
func (f Folder) Trial(id int) string { return f.File(fmt.Sprintf("trials/%04d", id)) }

// Params returns the path of a trial's parameters.
func (f Folder) Params(id int) string { return f.Trial(id) + "/params.json" }

// Checkpoint returns the folder that a trial's segments load from and save to.
func (f Folder) Checkpoint(id int) string { return f.Trial(id) + "/checkpoint" }

// Hang returns the path of what a trial was doing when it was last found silent.
func (f Folder) Hang(id int) string { return f.Trial(id) + "/hang.txt" }

// CleanedMark in a trial's folder says that its files have been deleted.
const CleanedMark = ".cleaned"

// WasCleaned reports whether clean or keep has deleted files of a trial's latest attempt.
func (f Folder) WasCleaned(id int) bool {
	_, err := os.Stat(f.Trial(id) + "/" + CleanedMark)
	return err == nil
}

// Logs returns the paths of a trial's standard output and standard error.
func (f Folder) Logs(id int) [2]string {
	dir := f.Trial(id)
	return [2]string{dir + "/stdout.log", dir + "/stderr.log"}
}

// Short returns a path as seen from the working directory, if it lies below.
func Short[Path ~string](path Path) string {
	if here, err := os.Getwd(); err == nil {
		if relative, err := filepath.Rel(here, string(path)); err == nil && filepath.IsLocal(relative) {
			return relative
		}
	}
	return string(path)
}

// CheckNew returns an error unless the path is free for a new sweep.
func CheckNew(path string) error {
	entries, err := os.ReadDir(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return fmt.Errorf("--out: %w; name a new or empty folder", err)
	case len(entries) > 0:
		return fmt.Errorf(`--out: %s is not empty; name a new or empty folder, or go on with "sweeptui resume %[1]s"`, path)
	}
	return nil
}

var unsafeInName = regexp.MustCompile(`[^\pL\pN_.-]+`)

// Create makes the folder out or, if that is empty, a new one in Home.
func Create(out, name string, now time.Time) (Folder, error) {
	if out != "" {
		if err := os.MkdirAll(out, 0o777); err != nil {
			return "", err
		}
		return at(out)
	}
	if err := os.MkdirAll(Home, 0o777); err != nil {
		return "", err
	}
	stem := filepath.Join(Home, fmt.Sprintf("%.50s-%s", unsafeInName.ReplaceAllString(name, "-"), now.Format("20060102-150405")))
	for path, n := stem, 2; ; path, n = stem+"-"+strconv.Itoa(n), n+1 {
		if err := os.Mkdir(path, 0o777); err == nil {
			return at(path)
		} else if !errors.Is(err, fs.ErrExist) {
			return "", err
		}
	}
}

func at(path string) (Folder, error) {
	absolute, err := filepath.Abs(path)
	return Folder(absolute), err
}

// Find returns the sweep at a path, or the latest in that folder of sweeps.
// An empty path means Home.
func Find(path string) (Folder, error) {
	if path == "" {
		path = Home
	}
	if _, err := os.Stat(Folder(path).Journal()); err == nil {
		return at(path)
	}
	if all := List(path); len(all) > 0 {
		return all[len(all)-1], nil
	}
	return "", fmt.Errorf("there is no sweep in %s; name a folder that holds events.jsonl", path)
}

// List returns the sweeps in a folder, from the oldest.
func List(dir string) []Folder {
	entries, _ := os.ReadDir(dir) // a folder that is not there has none
	var folders []Folder
	created := map[Folder]time.Time{}
	for _, entry := range entries {
		f, _ := at(filepath.Join(dir, entry.Name()))
		if opened, ok := openedAt(f); ok {
			folders, created[f] = append(folders, f), opened
		}
	}
	slices.SortStableFunc(folders, func(a, b Folder) int { return created[a].Compare(created[b]) })
	return folders
}

// openedAt reads the journal's own time, which copying and editing leave alone.
func openedAt(f Folder) (opened time.Time, isSweep bool) {
	reader, err := journal.Open(f.Journal())
	if err != nil {
		return opened, false
	}
	defer reader.Close()
	// Damage is reported to whoever opens the sweep.
	_ = reader.Read(func(r event.Record) error {
		opened = r.Time
		return journal.ErrEnough
	})
	return opened, true
}
