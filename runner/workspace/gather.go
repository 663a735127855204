package workspace

import (
	"cmp"
	"os"
	"path/filepath"
)

// Gather brings the files that trials wrote in their own trees into the project,
// where a script that ran them all by itself would have left them. Of several
// trials that wrote one path, the earliest in trialDirs counts. Only the first
// trial, the winner, replaces an older file, which is then kept in the folder replaced.
func Gather(project string, trialDirs []string, replaced string) error {
	for i, trialDir := range trialDirs {
		work, paths := Written(trialDir)
		for _, path := range paths {
			from, to := filepath.Join(work, path), filepath.Join(project, path)
			written, present := stat(from), stat(to)
			if written == nil {
				continue
			}
			if present != nil {
				// A trial's copy of a database lacks what others have stored since.
				if i > 0 || !present.Mode().IsRegular() || !present.ModTime().Before(written.ModTime()) || bookkeeping.MatchString(path) {
					continue
				}
				if err := copyAside(to, present, filepath.Join(replaced, path)); err != nil {
					return err
				}
			}
			if err := cmp.Or(os.MkdirAll(filepath.Dir(to), 0o777), copyFile(from, to, written.Mode())); err != nil {
				return err
			}
		}
	}
	return nil
}
