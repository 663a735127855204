package ui

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/lipgloss"
	"github.com/charmbracelet/x/ansi"
	"github.com/muesli/termenv"

	"sweeptui/resources"
	"sweeptui/resources/ledger"
	"sweeptui/resources/proc"
	"sweeptui/runner/store/event"
	"sweeptui/runner/store/folder"
	"sweeptui/runner/store/state"
	"sweeptui/runner/store/state/statetest"
	"sweeptui/sched"
	"sweeptui/sched/space"
)

var (
	update     = flag.Bool("update", false, "rewrite the golden screens")
	keyPresses = flag.Int("keys", 300, "how many random keys to press on each sweep")
)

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
	s.Update(s.analyse()())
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
		{"configurations", 120, 36, "2j"}, {"search", 120, 36, "3"}, {"search", 80, 24, "3j"},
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

// oddSweeps returns views that lack what most have, or have what most lack.
func oddSweeps(t *testing.T) map[string]*state.View {
	play := func(opened *event.Opened, events ...event.Event) *state.View {
		v := &state.View{Sweep: state.New(History), Folder: folder.Folder(t.TempDir()), Running: true}
		for i, e := range append([]event.Event{opened, &event.Began{Marker: "made up"}}, events...) {
			if err := v.Apply(event.Record{Time: time.Unix(int64(1e9+i), 0), Event: e}); err != nil {
				t.Fatal(err)
			}
		}
		return v
	}
	run := func(id, config, task int, point space.Point, values ...float64) []event.Event {
		of := event.Of{Trial: id}
		events := []event.Event{&event.Created{Of: of, Config: config, Task: task, Params: point}, &event.Launched{Of: of, Attempt: 1}, &event.Started{Of: of}}
		for i, value := range values {
			events = append(events, &event.Reported{Of: of, Step: 1e17 + float64(i), Value: event.Float(value)})
		}
		return append(events, &event.Ended{Of: of, Outcome: event.Outcome{Status: event.StatusCompleted}})
	}
	rules, fold := sched.Rules{Mode: sched.Min}, func(n int64) space.Point { return space.Point{{Name: "fold", Value: space.Int(n)}} }
	params := []event.Param{{Name: "fold", Varies: true, Across: true}, {Name: "inactive", Varies: true, Bounds: []float64{0, 1}}, {Name: "never", Varies: true}}
	return map[string]*state.View{
		"no trial":     play(&event.Opened{Metric: "loss", Rules: rules}),
		"no metric":    play(&event.Opened{}, run(1, 1, 0, nil)...),
		"no parameter": play(&event.Opened{Metric: "loss", Rules: rules}, slices.Concat(run(1, 1, 0, nil, -1e308, 1e308), run(2, 1, 0, nil, math.NaN()))...),
		"tasks": play(&event.Opened{Metric: "loss", Rules: rules, Params: params, Tasks: []space.Point{fold(0), fold(1)}, Scoring: sched.Scoring{Across: []string{"fold"}, Tasks: 2}},
			slices.Concat(run(1, 1, 0, fold(0), 0), run(2, 1, 1, fold(1), 0, 0), run(3, 3, 1, fold(1), -5), run(4, 4, 0, fold(0), math.NaN()))...),
	}
}

func TestAnyKeysAtAnySizeFillTheTerminalExactly(t *testing.T) {
	rng, keys := rand.New(rand.NewPCG(1, 1)), []rune("jjkgG \t\t\t\r\r\x1b\x1b\x1b/?sxnq1123hl<>SvLatPzr")
	screens := map[string]*screen{"usual": testScreen(t, 40, 80, 24)}
	for name, view := range oddSweeps(t) {
		screens[name] = newScreen(view, lipgloss.NewRenderer(io.Discard), view.LastEvent)
		if analyse := screens[name].analyse(); analyse != nil {
			screens[name].Update(analyse())
		}
	}
	for _, name := range slices.Sorted(maps.Keys(screens)) {
		s := screens[name]
		for range *keyPresses {
			width, height := rng.IntN(160), rng.IntN(50)
			s.Update(tea.WindowSizeMsg{Width: width, Height: height})
			s.View()
			s.Update(tea.MouseMsg{X: rng.IntN(160), Y: rng.IntN(50), Button: tea.MouseButton(rng.IntN(8))})
			typeIn(s, string(keys[rng.IntN(len(keys))]))
			lines := strings.Split(s.View(), "\n")
			for _, line := range lines {
				if width >= leastWidth && height >= leastHeight && (ansi.StringWidth(line) != width || len(lines) != height) {
					t.Fatalf("the sweep with %s, at %dx%d:\n%s", name, width, height, s.View())
				}
			}
		}
	}
}

func TestTheAgeOfASilenceStaysCurrent(t *testing.T) {
	s := testScreen(t, 14, 120, 36)
	s.happen(t, &event.Flagged{Of: event.Of{Trial: 13}, Text: "may be hung: no report for 1m00s; idle", SilentSeconds: 60, Finding: "idle"})
	s.now = s.now.Add(5 * time.Minute)
	typeIn(s, "j")
	wantShown(t, s, "! #13 may be hung: no report for 6m00s", "#13 running  may be hung: no report for 6m00s")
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
			typeIn(s, "s")
			if presses > len(orders) {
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

func (s *screen) happen(t *testing.T, e event.Event) {
	t.Helper()
	if err := s.Apply(event.Record{Time: s.now, Event: e}); err != nil {
		t.Fatal(err)
	}
	s.derive()
	s.View()
}

func completion(t *state.Trial) event.Event {
	return &event.Ended{Of: event.Of{Trial: t.ID}, Outcome: event.Outcome{Status: event.StatusCompleted}}
}

func shown(s *screen) string { return ansi.Strip(s.View()) }

func wantShown(t *testing.T, s *screen, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if !strings.Contains(shown(s), text) {
			t.Errorf("no %q in:\n%s", text, shown(s))
		}
	}
}

func TestOnceMovedTheSelectionStaysOnItsTrialWhileRowsMove(t *testing.T) {
	s := testScreen(t, 14, 120, 36)
	typeIn(s, "jk")
	first := s.selected
	s.happen(t, completion(first))
	typeIn(s, "x")
	if s.selected != first || s.trials.rows[0] == first || s.footer.question != nil {
		t.Errorf("#%d is selected in place of #%d, and the question is %v", s.selected.ID, first.ID, s.footer.question)
	}
	typeIn(s, "\x1b")
	wantShown(t, s, "Processes #13")
}

func TestUntilMovedTheSelectionFollowsTheRunningTrials(t *testing.T) {
	s := testScreen(t, 14, 120, 36)
	wantShown(t, s, "Processes #12")
	s.happen(t, completion(s.Trial(12)))
	wantShown(t, s, "Processes #13")
	s.happen(t, completion(s.Trial(13)))
	s.happen(t, &event.Finished{Outcome: event.Stopped})
	if s.selected != s.Best() {
		t.Errorf("at the end #%d is selected, and not the best", s.selected.ID)
	}
}

func TestPanesWithNothingToShowGiveUpTheirRows(t *testing.T) {
	s := testScreen(t, 40, 120, 36)
	s.View()
	before := s.trials.height
	typeIn(s, "jjj")
	if strings.Contains(shown(s), "Processes") || strings.Contains(shown(s), "Log") || s.trials.height <= before {
		t.Errorf("the table had %d rows, and now:\n%s", before, shown(s))
	}
}

func TestNewsNeverHidesTheKeysThatApply(t *testing.T) {
	s := testScreen(t, 14, 80, 24)
	s.say(strings.Repeat("a long answer ", 40))
	s.announce(strings.Repeat("long news ", 40))
	lastLine := func() string { return shown(s)[strings.LastIndex(shown(s), "\n"):] }
	if line := lastLine(); !strings.Contains(line, "x kill") || !strings.Contains(line, "q quit") {
		t.Errorf("on a running trial, the footer is %q", line)
	}
	typeIn(s, "jj")
	if line := lastLine(); strings.Contains(line, "x kill") || !strings.Contains(line, "r re-run") {
		t.Errorf("on a completed trial, the footer is %q", line)
	}
}

func TestNewsAndTheAnswerToAKeyShowInEitherOrder(t *testing.T) {
	answer := func(s *screen) { s.Update(tell([]string{"killed #12"}, nil)) }
	news := func(s *screen) { s.notice(event.Record{Event: &event.Noticed{Text: "a terminal was lost"}}) }
	for _, order := range [][]func(*screen){{answer, news}, {news, answer}} {
		s := testScreen(t, 14, 80, 24)
		for _, arrive := range order {
			arrive(s)
		}
		wantShown(t, s, "killed #12", "a terminal was lost", "q quit")
	}
}

func TestTheZoomedLogWrapsAndCanBeReadToItsStart(t *testing.T) {
	s := testScreen(t, 14, 80, 24)
	log := "START" + strings.Repeat(strings.Repeat(".", 200)+"\n", 30) + strings.Repeat("x", 100) + "END\n"
	if err := os.WriteFile(s.Folder.Logs(s.selected.ID)[0], []byte(log), 0o666); err != nil {
		t.Fatal(err)
	}
	typeIn(s, "\t\t\t\t\r")
	wantShown(t, s, "xEND", "a warning")
	typeIn(s, "gg")
	wantShown(t, s, "START")
}

func TestTheLogMarksErrorsOfAnEarlierAttempt(t *testing.T) {
	s := testScreen(t, 14, 120, 36)
	for offset, want := range map[int]bool{0: false, len("a warning\n") - 1: false, len("a warning\n"): true} {
		s.selected.Attempt.Offsets[1] = int64(offset)
		typeIn(s, "g")
		if strings.Contains(shown(s), "earlier attempt") != want {
			t.Errorf("with an attempt that begins at byte %d:\n%s", offset, shown(s))
		}
	}
}

func TestAHungTrialShowsTheEvidenceOfItsOwnAttempt(t *testing.T) {
	s := testScreen(t, 14, 120, 36)
	path, launched := s.Folder.Hang(12), s.Trial(12).Attempt.LaunchedAt
	s.happen(t, &event.Flagged{Of: event.Of{Trial: 12}, Text: "idle"})
	for written, want := range map[time.Time]bool{launched.Add(-time.Minute): false, launched.Add(time.Minute): true} {
		if err := errors.Join(os.WriteFile(path, []byte("python waits for a \x1b[2Jlock\n"), 0o666), os.Chtimes(path, written, written)); err != nil {
			t.Fatal(err)
		}
		typeIn(s, "g")
		if strings.Contains(s.View(), "python waits for a lock") != want {
			t.Errorf("with evidence from %v after the launch:\n%s", written.Sub(launched), shown(s))
		}
		typeIn(s, "j")
		if strings.Contains(shown(s), "Hang") {
			t.Errorf("another trial shows it:\n%s", shown(s))
		}
	}
}

func TestASmallScreenShowsAHangWithItsRemedy(t *testing.T) {
	s := testScreen(t, 14, 80, 24)
	s.happen(t, &event.Flagged{Of: event.Of{Trial: 12}, Text: strings.Repeat("a long cause ", 12) + "REMEDY"})
	if err := os.WriteFile(s.Folder.Hang(12), []byte("python waits for a lock\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	typeIn(s, "g")
	wantShown(t, s, "REMEDY", "python waits for a lock")
}

func TestTheHeaderSaysWhatOtherSweepsHold(t *testing.T) {
	s := testScreen(t, 14, 120, 36)
	s.Update(usage{others: []ledger.Holding{{Name: "lr-scan", Held: resources.Size{CPU: 4 * resources.One}}}})
	wantShown(t, s, `sweep "lr-scan" holds 4 CPUs`)
}

func TestTheScreenLeavesTheFoldAlone(t *testing.T) {
	s := testScreen(t, 14, 120, 36)
	typeIn(s, "p--")
	if want := (event.Throttled{Paused: true, MaxConcurrent: 1}); s.Run.Throttle != (event.Throttled{}) || s.throttle() != want {
		t.Errorf("the fold has %+v, and %+v was asked for", s.Run.Throttle, s.throttle())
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

func TestAnyNumberThatATrialPrintsCanBePlotted(t *testing.T) {
	s := testScreen(t, 40, 120, 36)
	s.happen(t, &event.Measured{Of: event.Of{Trial: s.selected.ID}, Numbers: space.Point{{Name: "a_norm", Value: space.Float(4321)}}})
	typeIn(s, "V")
	wantShown(t, s, "a_norm, as reported", "4321")
	for range len(s.selected.Names()) {
		typeIn(s, "V")
	}
	if s.raw {
		t.Errorf("the keys never lead back to the score:\n%s", shown(s))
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
	for _, view := range views {
		b.Run(view.String(), func(b *testing.B) {
			s := testScreen(b, 10_000, 250, 70)
			s.showView(view)
			for b.Loop() {
				s.derive()
				s.View()
			}
		})
	}
}

func TestACommandWrapsBetweenItsWords(t *testing.T) {
	got := wrapAtSpaces("train --lr=1e-05 --x -3\n/a/very/long/path", 12)
	if want := []string{"train", "--lr=1e-05", "--x -3", "/a/very/long", "/path"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
