package ui

import (
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/lipgloss"
	"github.com/charmbracelet/x/ansi"
	"github.com/muesli/termenv"

	"sweeptui/resources"
	"sweeptui/resources/proc"
	"sweeptui/runner/event"
	"sweeptui/runner/state"
	"sweeptui/runner/state/statetest"
)

var update = flag.Bool("update", false, "rewrite the golden screens")

func testScreen(t testing.TB, trials, width, height int) *screen {
	view, renderer := statetest.Sweep(t, trials, 3), lipgloss.NewRenderer(io.Discard)
	renderer.SetColorProfile(termenv.ANSI)
	s := newScreen(view, renderer, view.LastEvent)
	_ = os.MkdirAll(view.Folder.Trial(s.selected.ID), 0o777)
	for i, log := range []string{"loading\n 10%\r100%\n\x1b[31m警告\x1b[0m reward=3\n", "a warning\n"} {
		_ = os.WriteFile(view.Folder.Logs(s.selected.ID)[i], []byte(log), 0o666)
	}
	s.Update(usage{trees: map[int]treeUsage{s.selected.ID: {greedy: true, processes: []proc.Usage{
		{Process: proc.Process{State: 'R'}, CPUs: 7.5, Memory: 410 * resources.MiB, Command: "/usr/bin/python train.py"},
		{Process: proc.Process{ID: proc.ID{PID: 41}, State: 'S'}, Depth: 1, CPUs: 0.9, Memory: 90 * resources.MiB, Command: "actor \x1b[2J0"},
		{Process: proc.Process{ID: proc.ID{PID: 42}, State: 'T'}, Memory: resources.MiB, Command: "tmux"},
	}}}})
	s.Update(tea.WindowSizeMsg{Width: width, Height: height})
	return s
}

// typeIn draws after each key, as the program does.
func typeIn(s *screen, keys string) {
	special := map[rune]tea.KeyType{'\t': tea.KeyTab, '\r': tea.KeyEnter, '\x1b': tea.KeyEsc}
	for _, r := range keys {
		key := tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune{r}}
		if kind, ok := special[r]; ok {
			key = tea.KeyMsg{Type: kind}
		}
		s.Update(key)
		s.View()
	}
}

func TestGoldenScreens(t *testing.T) {
	for _, c := range []struct {
		name          string
		width, height int
		keys          string
	}{
		{"main", 120, 36, ""}, {"main", 80, 24, ""}, {"main", 250, 70, ""}, {"cramped", 40, 12, ""}, {"tiny", 20, 5, ""},
		{"rungs", 80, 24, "\t\t"}, {"help", 120, 36, "?"}, {"filter", 80, 24, "/pruned 大\r"}, {"kill", 80, 24, "  x"},
	} {
		s := testScreen(t, 14, c.width, c.height)
		typeIn(s, c.keys)
		path, got := fmt.Sprintf("testdata/%s-%dx%d.txt", c.name, c.width, c.height), ansi.Strip(s.View())+"\n"
		if *update {
			_ = os.WriteFile(path, []byte(got), 0o666)
		}
		if want, _ := os.ReadFile(path); got != string(want) {
			t.Errorf("%s differs; if this is right, run with -update:\n%s", path, got)
		}
	}
}

func TestAnyKeysAtAnySizeFillTheTerminalExactly(t *testing.T) {
	rng, keys := rand.New(rand.NewPCG(1, 1)), []rune("jjkgG \t\t\r\r\x1b\x1b/?sxnq")
	s := testScreen(t, 40, 80, 24)
	for range 1500 {
		width, height := rng.IntN(160), rng.IntN(50)
		s.Update(tea.WindowSizeMsg{Width: width, Height: height})
		s.View()
		s.Update(tea.MouseMsg{X: rng.IntN(160), Y: rng.IntN(50), Button: tea.MouseButton(rng.IntN(6))})
		typeIn(s, string(keys[rng.IntN(len(keys))]))
		lines := strings.Split(s.View(), "\n")
		for _, line := range lines {
			if width >= leastWidth && height >= leastHeight && (ansi.StringWidth(line) != width || len(lines) != height) {
				t.Fatalf("at %dx%d:\n%s", width, height, s.View())
			}
		}
	}
}

func TestEachOrderSortsByWhatItNames(t *testing.T) {
	s := testScreen(t, 40, 120, 36)
	for name, before := range map[string]func(a, b *state.Trial) bool{
		"running first": func(a, b *state.Trial) bool { return a.Status.Live() || !b.Status.Live() },
		"best first":    func(a, b *state.Trial) bool { return s.Rules.Mode.Compare(&a.Trial, &b.Trial) < 0 },
		"by number":     func(a, b *state.Trial) bool { return a.ID < b.ID },
		"newest first":  func(a, b *state.Trial) bool { return !a.Attempt.LaunchedAt.Before(b.Attempt.LaunchedAt) },
		"longest first": func(a, b *state.Trial) bool { return a.Runtime(s.now) >= b.Runtime(s.now) },
	} {
		for presses := 0; !strings.Contains(s.View(), name); presses++ {
			if typeIn(s, "s"); presses > len(orders) {
				t.Fatalf("no order is called %q", name)
			}
		}
		for i, row := range s.trials.rows[1:] {
			if above := s.trials.rows[i]; !before(above, row) {
				t.Errorf("%s has #%d above #%d", name, above.ID, row.ID)
			}
		}
	}
}

func TestTheSelectionStaysOnItsTrialWhileRowsMove(t *testing.T) {
	s := testScreen(t, 14, 120, 36)
	first := s.selected
	_ = s.Apply(event.Record{Time: s.now, Event: &event.Ended{Of: event.Of{Trial: first.ID}, Outcome: event.Outcome{Status: event.StatusCompleted}}})
	s.derive()
	if typeIn(s, "x"); s.selected != first || s.trials.rows[0] == first || s.footer.question != nil {
		t.Errorf("#%d is selected in place of #%d, and the question is %v", s.selected.ID, first.ID, s.footer.question)
	}
}

func TestAClickSelectsTheRowUnderIt(t *testing.T) {
	s := testScreen(t, 14, 120, 36)
	above, _, _ := strings.Cut(ansi.Strip(s.View()), " 5  pruned")
	s.Update(tea.MouseMsg{X: 10, Y: strings.Count(above, "\n"), Button: tea.MouseButtonLeft})
	if s.selected.ID != 5 {
		t.Errorf("#%d is selected", s.selected.ID)
	}
}

func TestTheDocsListEveryKey(t *testing.T) {
	page, _ := os.ReadFile("../docs/screen.md")
	for _, b := range bindings() {
		if row := fmt.Sprintf("| `%s` | %s |", strings.Join(b.keys, "`, `"), b.help); !strings.Contains(string(page), row) {
			t.Errorf("docs/screen.md lacks the row\n%s", row)
		}
	}
}

// BenchmarkFrameWith10000Trials includes the ranking and sorting that follow new events.
func BenchmarkFrameWith10000Trials(b *testing.B) {
	s := testScreen(b, 10_000, 250, 70)
	for b.Loop() {
		s.derive()
		s.View()
	}
}
