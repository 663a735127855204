package workspace

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"sweeptui/runner/store/folder"
	"sweeptui/text"
)

// Origin is the earlier sweep whose configuration a new one runs again.
type Origin struct {
	Sweep folder.Folder
	// Code is what the trial ran. With Current, the project counts as it is now instead.
	Code    string
	Current bool
}

// Check returns an error if the code that ran cannot be run again.
func (o *Origin) Check() error {
	s, err := readSnapshot(o.store())
	if o.Current || err != nil || s.Entries != nil {
		return nil
	}
	// Before format 3, a sweep recorded too little to run its code from.
	if edited := s.edited(); len(edited) > 0 {
		_, restore := DescribeCode(o.Sweep, o.Code)
		return fmt.Errorf("%s changed after that sweep; add --current-code to run the project as it is now, or run %q and add --set dir=code-%s", text.List(edited, 3), restore, o.Code)
	}
	return nil
}

func (o *Origin) store() string { return filepath.Join(o.Sweep.File(codeFolder), o.Code) }

// Lend has the new sweep in f isolate its trials, on the earlier one's snapshot.
func (o *Origin) Lend(f folder.Folder) error {
	m := memory{Isolated: true, Leftovers: recall(o.Sweep).Leftovers}
	if err := Conceal(string(f), o.Sweep.SweepFile()); err != nil {
		return err
	}
	s, err := readSnapshot(o.store())
	if errors.Is(err, fs.ErrNotExist) || err == nil && s.Entries == nil {
		return m.write(f)
	}
	m.Code, m.Borrowed = o.Code, !o.Current
	return cmp.Or(err, m.write(f), CopyFolder(s.store, filepath.Join(f.File(codeFolder), o.Code)))
}
