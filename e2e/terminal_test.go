package e2e

import (
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"

	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"
)

// terminal is a pty with an emulator behind it. It answers no query.
type terminal struct {
	*bench
	cmd *exec.Cmd
	pty *os.File

	mu       sync.Mutex
	emulator *vt.Emulator
	raw      strings.Builder
}

func (b *bench) openTerminal(width, height int, args ...string) *terminal {
	t := &terminal{bench: b, cmd: b.command("sweeptui", args...), emulator: vt.NewEmulator(width, height)}
	t.cmd.Env = append(t.cmd.Env, "TERM=xterm-256color", "CI=")
	var err error
	t.pty, err = pty.StartWithSize(t.cmd, &pty.Winsize{Cols: uint16(width), Rows: uint16(height)})
	if err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() { t.pty.Close() })
	go func() { _, _ = io.Copy(io.Discard, t.emulator) }()
	go func() { _, _ = io.Copy(t, t.pty) }()
	return t
}

func (t *terminal) Write(output []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.raw.Write(output)
	return t.emulator.Write(output)
}

// screen returns the text on the screen, and all bytes that were ever sent.
func (t *terminal) screen() (shown, raw string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.emulator.String(), t.raw.String()
}

func (t *terminal) see(text string) {
	t.Helper()
	var shown string
	if !eventually(func() bool { shown, _ = t.screen(); return strings.Contains(shown, text) }) {
		t.Fatalf("no %q on the screen:\n%s", text, shown)
	}
}

// press types keys, and waits for a text to show.
func (t *terminal) press(keys, then string) {
	t.Helper()
	if _, err := t.pty.WriteString(keys); err != nil {
		t.Fatal(err)
	}
	t.see(then)
}

func (t *terminal) wantRestored() {
	t.Helper()
	t.mu.Lock()
	defer t.mu.Unlock()
	if raw := t.raw.String(); t.emulator.IsAltScreen() || strings.LastIndex(raw, "\x1b[?25h") < strings.LastIndex(raw, "\x1b[?25l") {
		t.Error("the terminal is left on its other screen, or without a cursor")
	}
}
