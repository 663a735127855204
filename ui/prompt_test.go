package ui

import (
	"strings"
	"testing"

	tea "github.com/charmbracelet/bubbletea"
)

func TestAPromptIsEditedAnywhereAndKeepsItsCursorInView(t *testing.T) {
	s := testScreen(t, 14, 80, 24)
	typeIn(s, "/uned "+strings.Repeat("=", 100)+"END")
	wantShown(t, s, "=END")
	s.Update(tea.KeyMsg{Type: tea.KeyHome})
	s.Update(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune("\x1b[2Jpr"), Paste: true})
	wantShown(t, s, "lr>0.01 /pruned ==")
	if !strings.HasPrefix(s.trials.filter, "pruned ") {
		t.Errorf("the filter is %q", s.trials.filter)
	}
}
