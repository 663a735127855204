// Package cleanup frees the disk of what a sweep's losers wrote. It touches
// nothing outside their own folders, and never follows a link.
package cleanup

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"sweeptui/runner/spec"
	"sweeptui/runner/spec/command"
	"sweeptui/runner/store/folder"
	"sweeptui/runner/workspace"
)

// Cleaner deletes all but the logs from trials' folders.
type Cleaner struct {
	folder folder.Folder
	// metricFile is a pattern for the name of the files that the metric is read from.
	metricFile string
}

// NewCleaner returns a cleaner for a sweep, whose settings may be nil if they are lost.
func NewCleaner(f folder.Folder, sweep *spec.Sweep) Cleaner { return Cleaner{f, metricFile(sweep)} }

func metricFile(sweep *spec.Sweep) string {
	if sweep == nil || sweep.Metric.From == nil {
		return ""
	}
	name := filepath.Base(sweep.Metric.From.Escaped(command.Values{Style: sweep.Style}, func(string) string { return "*" }))
	if filepath.Ext(name) == "" {
		return "" // a folder, which also holds the checkpoints
	}
	return name
}

// Measure returns what Delete would free.
func (c Cleaner) Measure(id int) (files int, bytes uint64, err error) {
	err = c.visit(id, func(_ *os.Root, _ string, info fs.FileInfo) error {
		if !info.IsDir() {
			files, bytes = files+1, bytes+uint64(info.Size())
		}
		return nil
	})
	return files, bytes, err
}

// Delete cleans one trial's folder.
func (c Cleaner) Delete(id int) error {
	marked := false
	return c.visit(id, func(root *os.Root, name string, info fs.FileInfo) error {
		// A full disk may have room for the mark only once a file has gone.
		if !marked {
			marked = root.WriteFile(folder.CleanedMark, nil, 0o666) == nil
		}
		if err := root.Remove(name); !info.IsDir() {
			return err
		}
		return nil // a folder that holds a log stays
	})
}

type visitor func(root *os.Root, name string, info fs.FileInfo) error

// visit calls do for each of a trial's files that may go, and for each folder
// after what it holds.
func (c Cleaner) visit(id int, do visitor) error {
	dir := c.folder.Trial(id)
	if above, err := os.Lstat(filepath.Dir(dir)); err != nil || !above.IsDir() {
		return nil
	}
	top, err := os.Lstat(dir)
	if err != nil || !top.IsDir() {
		return nil
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	var walk func(folder string) error
	walk = func(folder string) error {
		entries, err := fs.ReadDir(root.FS(), folder)
		errs := []error{err}
		for _, entry := range entries {
			name := path.Join(folder, entry.Name())
			info, err := root.Lstat(name)
			switch {
			case err != nil:
				errs = append(errs, err)
			case info.IsDir() && device(info) == device(top):
				errs = append(errs, walk(name), do(root, name, info))
			case !info.IsDir() && !c.keeps(name):
				errs = append(errs, do(root, name, info))
			}
		}
		return errors.Join(errs...)
	}
	return walk(".")
}

// device tells a folder of the trial's from a disk that is mounted there.
func device(info fs.FileInfo) uint64 { return uint64(info.Sys().(*syscall.Stat_t).Dev) }

// ownFiles are what sweeptui itself keeps in a trial's folder, beside the logs.
var ownFiles = []string{"params.json", "reports.jsonl", "record.pickle", "hang.txt", folder.CleanedMark, workspace.WorkFolder}

// keeps reports whether a file is a log, or says what the trial was given.
func (c Cleaner) keeps(name string) bool {
	base := path.Base(name)
	isMetric, _ := path.Match(c.metricFile, base) // a bad pattern matches nothing
	return isMetric || path.Ext(base) == ".log" || strings.Contains(base, ".tfevents") ||
		slices.Contains(ownFiles, name) || workspace.IsConfigFile(name)
}
