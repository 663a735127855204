// Command picture draws the README's picture. It runs the quickstart in an
// emulated terminal, and prints the screen as SVG. From the project's root:
//
//	go run ./ui/picture > docs/screen.svg
package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"

	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"
)

const columns, rows = 120, 36

// worthShowing is a screen with some trials done, and the selected one well on.
var worthShowing = regexp.MustCompile(`(?s)\b(9|\d\d)/\d+ done.*> *\d+ +running +\S+ +1[4-9] `)

func main() {
	if err := photograph(os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "picture:", err)
		os.Exit(1)
	}
}

func photograph(out io.Writer) error {
	dir, err := os.MkdirTemp("", "")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	binary, sweep := filepath.Join(dir, "sweeptui"), filepath.Join(dir, "sweep")
	if complaint, err := exec.Command("go", "build", "-o", binary, ".").CombinedOutput(); err != nil {
		return fmt.Errorf("%w\n%s", err, complaint)
	}
	cmd := exec.Command(binary, "--out", sweep, "examples/quickstart.toml")
	cmd.Env = append(os.Environ(), "TERM=xterm-256color", "CI=", "NO_COLOR=")
	terminal, err := pty.StartWithSize(cmd, &pty.Winsize{Cols: columns, Rows: rows})
	if err != nil {
		return err
	}
	screen, err := watch(terminal)
	if err == nil {
		err = writeSVG(out, screen)
	}
	terminal.Close()
	_ = cmd.Wait() // the screen has lost its terminal
	return errors.Join(err, exec.Command(binary, "stop", sweep).Run())
}

// watch keeps the topmost trial selected until the screen is worth showing.
func watch(terminal io.ReadWriter) (*vt.Emulator, error) {
	screen := vt.NewEmulator(columns, rows)
	go func() { _, _ = io.Copy(io.Discard, screen) }()
	finished := regexp.MustCompile(`quickstart +done`)
	for output := make([]byte, 64<<10); ; {
		n, err := terminal.Read(output)
		if err != nil || finished.MatchString(screen.String()) {
			return nil, errors.New("no screen was worth showing; the last was:\n" + screen.String())
		}
		_, _ = screen.Write(output[:n])
		// Bubble Tea ends a frame by moving the cursor to the last line.
		if !bytes.HasSuffix(output[:n], []byte("H")) {
			continue
		}
		if worthShowing.MatchString(screen.String()) {
			return screen, nil
		}
		_, _ = io.WriteString(terminal, "g") // the next read tells of a closed terminal
	}
}
