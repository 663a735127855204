package workspace

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"sweeptui/runner/spec"
	"sweeptui/runner/spec/command"
	"sweeptui/runner/store/folder"
	"sweeptui/sched/space"
)

// stage is a project in home/project and its sweep, whose trials a test plays one step at a time.
type stage struct {
	testing.TB
	*Workspace
	home, project string
	sweep         *spec.Sweep
	attempts      map[int]*Attempt
	places        map[int]Place
	repeated      []int
	said          []string
}

func (s *stage) Repeat(trial int, _ string) { s.repeated = append(s.repeated, trial) }
func (s *stage) Notice(text string)         { s.said = append(s.said, text) }
func (s *stage) Warn(text string)           { s.said = append(s.said, text) }

// newStage has a shell make the project. keys are added to its sweep file.
func newStage(t testing.TB, setup, keys string) *stage {
	s := &stage{TB: t, home: resolve(t.TempDir()), attempts: map[int]*Attempt{}, places: map[int]Place{}}
	s.project = filepath.Join(s.home, "project")
	s.must(os.Mkdir(s.project, 0o777))
	s.shell(0, "touch t.sh; "+setup)
	if !strings.Contains(keys, "command =") {
		keys = "command = 'sh t.sh {x}'\n" + keys
	}
	var err error
	s.sweep, err = spec.Parse("s.toml", []byte(strings.ReplaceAll(keys, "$HOME", s.home)+"\nparams.x = [101, 102, 103]"), s.project)
	s.must(err)
	s.resume(Never)
	return s
}

func (s *stage) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

// resume stands for a new runner.
func (s *stage) resume(retake Retake) {
	if s.Workspace != nil {
		s.Close()
	}
	s.Workspace = New(folder.Folder(filepath.Join(s.project, "sweeps/s")), s, retake)
	s.Cleanup(s.Close)
}

func (s *stage) start(trial int) {
	s.Helper()
	dir := s.folder.Trial(trial)
	if slices.Contains(s.repeated, trial) {
		s.must(os.RemoveAll(dir))
	}
	s.must(os.MkdirAll(dir, 0o777))
	a := &Attempt{Sweep: s.sweep, Clean: true, Values: command.Values{Style: s.sweep.Style, Trial: trial, TrialDir: dir,
		Point: space.Point{{Name: "x", Value: space.Int(int64(100 + trial))}}}}
	place, err := s.Prepare(a)
	s.must(err)
	s.attempts[trial], s.places[trial] = a, place
}

// shell runs a line as a trial, or for 0 as the user. Like a runner, it ends a trial that is to be repeated.
func (s *stage) shell(trial int, line string) {
	s.Helper()
	var output strings.Builder
	cmd := exec.Command("sh", "-ec", line)
	cmd.Dir, cmd.Stderr, cmd.Env = cmp.Or(s.places[trial].Dir, s.project), &output, append(os.Environ(), "HOME="+s.home)
	if trial != 0 {
		cmd.Env = append(cmd.Env, "SWEEPTUI_TRIAL_DIR="+s.folder.Trial(trial))
	}
	s.must(cmd.Start())
	done, before := make(chan error), len(s.repeated)
	go func() { done <- cmd.Wait() }()
	for {
		select {
		case err := <-done:
			if err != nil && !slices.Contains(s.repeated[before:], trial) {
				s.Errorf("%d: %s: %v\n%s", trial, line, err, &output)
			}
			return
		case <-time.After(5 * time.Millisecond):
			if s.Workspace != nil {
				s.answerGuards()
			}
			if slices.Contains(s.repeated[before:], trial) {
				_ = cmd.Process.Kill() // it may have ended
			}
		}
	}
}

// play carries out steps: "+1" starts trial 1, "1: LINE" has it run a line, "-1"
// ends it, and "1= LINE" is all three. "1! TEXT" has it die with those last words.
// A trial's line is followed by a look.
func (s *stage) play(steps ...string) {
	s.Helper()
	for _, step := range steps {
		trial, _ := strconv.Atoi(strings.Trim(step[:2], "+-:=!"))
		switch {
		case step[0] == '+':
			s.start(trial)
		case step[0] == '-':
			s.Finish(s.attempts[trial])
		case step[1] == '!':
			s.attempts[trial].Clean = false
			s.must(os.WriteFile(s.folder.Logs(trial)[1], []byte(step[2:]), 0o666))
			s.Finish(s.attempts[trial])
		case step[1] == '=':
			s.start(trial)
			s.shell(trial, step[2:])
			s.Finish(s.attempts[trial])
		default:
			s.shell(trial, step[2:])
			if s.Workspace.sweep != nil {
				s.look()
			}
		}
	}
}

// holds is a shell's test of a file's text.
func holds(path, text string) string { return `test "$(cat ` + path + `)" = "` + text + `"` }

func kept(trial, path string) string { return "sweeps/s/trials/000" + trial + "/work/" + path }
