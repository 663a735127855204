package ledger

import (
	"fmt"
	"os"
	"path/filepath"
	"syscall"
)

// DirVariable names the environment variable that moves the ledger. Sweeps
// share the machine only with those that use the same folder.
const DirVariable = "SWEEPTUI_LEDGER"

// Dir returns the ledger's folder. It may change while a sweep runs, since
// XDG_RUNTIME_DIR is there only while the user is logged in.
func Dir() string {
	if given := os.Getenv(DirVariable); given != "" {
		return given
	}
	if runtime := os.Getenv("XDG_RUNTIME_DIR"); runtime != "" && checkOwner(runtime) == nil {
		return filepath.Join(runtime, "sweeptui")
	}
	// A cluster's nodes may share their TMPDIR.
	host, _ := os.Hostname()
	return filepath.Join(os.TempDir(), fmt.Sprintf("sweeptui.%d.%s", os.Getuid(), host))
}

// openFile opens one of the ledger's files, and makes it if need be.
func openFile(name string) (*os.File, error) {
	folder := Dir()
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return nil, err
	}
	if err := checkOwner(folder); err != nil {
		return nil, err
	}
	return os.OpenFile(filepath.Join(folder, name), os.O_RDWR|os.O_CREATE|syscall.O_NOFOLLOW, 0o600)
}

// checkOwner refuses a folder that someone else has put in the ledger's place.
func checkOwner(folder string) error {
	info, err := os.Lstat(folder)
	if err != nil {
		return err
	}
	if int(info.Sys().(*syscall.Stat_t).Uid) != os.Getuid() {
		return fmt.Errorf("%s belongs to another user; set %s to a folder of your own", folder, DirVariable)
	}
	return nil
}
