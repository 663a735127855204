package ui

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"sweeptui/runner/control"
	"sweeptui/runner/store/folder"
)

// draft is where the sweep file is edited. It stays until it is accepted or
// discarded, so neither a refusal nor a closed terminal loses an edit.
func (c *scene) draft() string { return c.Folder.File("sweep.draft.toml") }

// editSweepFile gives the terminal to the user's editor, and applies what that leaves.
func (s *screen) editSweepFile() tea.Cmd {
	if err := s.prepareDraft(); err != nil {
		s.say(err.Error())
		return nil
	}
	// Through the shell, since the variable may hold flags, as in "code --wait".
	editor := cmp.Or(os.Getenv("VISUAL"), os.Getenv("EDITOR"), "vi")
	return tea.ExecProcess(exec.Command("/bin/sh", "-c", editor+` "$1"`, "sh", s.draft()), func(err error) tea.Msg {
		return outcome(func(s *screen) tea.Cmd {
			if err != nil {
				s.reject(fmt.Errorf("the editor %q ended with %w; set EDITOR to choose another", editor, err))
				return tea.EnableMouseCellMotion
			}
			return tea.Batch(tea.EnableMouseCellMotion, s.applyDraft())
		})
	})
}

// prepareDraft keeps a draft that is newer than the sweep file. An older one
// would undo the changes that were made since.
func (s *screen) prepareDraft() error {
	current, err := os.Stat(s.Folder.SweepFile())
	if err != nil {
		return err
	}
	switch draft, err := os.Stat(s.draft()); {
	case err == nil && !draft.ModTime().Before(current.ModTime()):
		return nil
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return err
	}
	source, err := os.ReadFile(s.Folder.SweepFile())
	if err != nil {
		return err
	}
	return os.WriteFile(s.draft(), source, 0o666)
}

func (s *screen) applyDraft() tea.Cmd {
	source, err := os.ReadFile(s.draft())
	if err != nil {
		s.reject(err)
		return nil
	}
	if current, err := os.ReadFile(s.Folder.SweepFile()); err == nil && bytes.Equal(source, current) {
		s.discardDraft()
		s.say("the sweep file is unchanged")
		return nil
	}
	return s.steerWith(control.Request{Action: control.Apply, Source: string(source), File: filepath.Base(s.draft())}, func(changes []string, err error) outcome {
		return func(s *screen) tea.Cmd {
			if err != nil {
				s.reject(err)
				return nil
			}
			s.discardDraft()
			// The list stays until the next key, since it may be long.
			s.footer.question = &question{text: "The edit is applied:\n" + strings.Join(changes, "\n")}
			return nil
		}
	})
}

func (s *screen) reject(why error) {
	message := fmt.Sprintf("%v\nNothing was changed. The edit is kept in %s.", why, folder.Short(s.draft()))
	s.footer.question = &question{text: message, choices: []binding{
		start("e", "edit it again", (*screen).editSweepFile),
		on("d", "discard it", (*screen).discardDraft),
	}}
}

func (s *screen) discardDraft() {
	if err := os.Remove(s.draft()); err != nil && !errors.Is(err, fs.ErrNotExist) {
		s.say(err.Error())
	}
}
