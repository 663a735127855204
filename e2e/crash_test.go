package e2e

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"

	"sweeptui/resources/proc"
	"sweeptui/runner/backend/keeper"
)

var strikes = flag.Int("kills", 24, "how often the crash test strikes a runner or its keepers")

const (
	crashTrials = 40
	// Each sweep is struck so often in its setup, among its trials and in on_finish.
	strikesInSetup, strikesInTrials, strikesInOnFinish = 2, 8, 2
)

// The last trial and the hooks wait for a file, so that each outlasts its strikes.
// Since max_t is never reached, only its exit completes a trial.
var crashSweep = fmt.Sprintf(`
setup = "source begin.sh setup; waitfor setup.go"
command = '''
source begin.sh {trial} {x}
for i in 1 2 3 4; do sleep 0.005; echo step=$i score={x}; done
[ {trial} != %d ] || waitfor trial.go
note exits'''
on_finish = "[ $SWEEPTUI_OUTCOME = done ] || exit 0; source begin.sh on_finish; waitfor on_finish.go"
trials = %[1]d
metric = { name = "score", mode = "max", step = "step" }
params.x = { uniform = [0, 1] }
search.algorithm = "random"
scheduler = { max_t = 5, grace_period = 3, reduction_factor = 2 }
limits = { kill_grace = "30ms", retries = 100 }`, crashTrials)

// crashPrologue notes what a command does, and leaves a process that sits out
// the grace. That holds a lock, so a second run beside the first is seen.
const crashPrologue = `
read -ra stat < /proc/$$/stat
who="$1 ${SWEEPTUI_ATTEMPT:-0} $$ ${stat[21]} $PPID $SWEEPTUI_RUN ${2:-none}"
note() { echo "$1 $who" >> notes; }
waitfor() { until [ -e $1 ]; do sleep 0.01; done; }
exec 9> $1.lock; flock -n 9 || note overlaps
(trap 'note lingers' TERM; while :; do setsid sleep 600 & wait; done) &
note begins
`

// crashNote is a line of the file that the commands write.
type crashNote struct {
	what, name string // the name is a trial's number, or a hook's
	attempt    int
	root       proc.ID
	keeper     int
	run, x     string
}

// siege is a sweep under strikes.
type siege struct {
	*bench
	rng    *rand.Rand
	runner proc.ID
	exited chan struct{}
	// killedKeepers cannot have noted how their trials exited.
	killedKeepers map[int]bool
	// finished holds the attempt of each trial that was seen to come to its own end.
	finished map[string]int
}

func TestNothingIsLostRunTwiceOrLeftHoweverOftenASweepIsStruck(t *testing.T) {
	needsLinux(t)
	needs(t, "bash", "flock", "setsid")
	t.Parallel()
	const perSweep = strikesInSetup + strikesInTrials + strikesInOnFinish
	for seed := range (*strikes + perSweep - 1) / perSweep {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			s := &siege{bench: newBench(t, crashSweep), rng: rand.New(rand.NewPCG(uint64(seed), 0)),
				killedKeepers: map[int]bool{}, finished: map[string]int{}}
			s.write("begin.sh", crashPrologue)
			s.watch(s.startSweep("--cpus", "3"))
			s.strikeHook("setup", strikesInSetup)
			for range strikesInTrials {
				s.awaitMomentAmongTrials()
				s.strike()
			}
			s.write("trial.go", "")
			s.strikeHook("on_finish", strikesInOnFinish)
			<-s.exited
			s.wantNoProcess()
			s.checkJournal()
			s.checkRuns()
		})
	}
}

func (s *siege) watch(runner *exec.Cmd) {
	started, _ := proc.Read(runner.Process.Pid)
	exited := make(chan struct{})
	s.runner, s.exited = started.ID, exited
	go func() {
		_ = runner.Wait()
		close(exited)
	}()
}

// resumeUntil resumes the sweep whenever its runner is gone, until something holds.
func (s *siege) resumeUntil(what string, holds func() bool) {
	s.Helper()
	s.await(what, func() bool {
		select {
		case <-s.exited:
			s.watch(s.start("sweeptui", "resume", "out"))
			return false
		default:
			return holds()
		}
	})
}

func (s *siege) notes() (notes []crashNote) {
	for line := range strings.Lines(s.read("notes")) {
		var n crashNote
		if _, err := fmt.Sscan(line, &n.what, &n.name, &n.attempt, &n.root.PID, &n.root.Start, &n.keeper, &n.run, &n.x); err == nil {
			notes = append(notes, n)
		}
	}
	return notes
}

// keepers returns those of the present runner.
func (s *siege) keepers() []proc.Process {
	return slices.DeleteFunc(proc.Descendants(s.runner.PID), func(p proc.Process) bool {
		return p.Parent != s.runner.PID || p.Name != keeper.Name || p.Dead()
	})
}

// undisturbed returns the notes of commands whose keepers work for the present runner.
func (s *siege) undisturbed() []crashNote {
	keepers := s.keepers()
	return slices.DeleteFunc(s.notes(), func(n crashNote) bool {
		return s.killedKeepers[n.keeper] || !slices.ContainsFunc(keepers, func(p proc.Process) bool { return p.PID == n.keeper })
	})
}

// strikeHook ends with the hook running once more, and free to finish.
func (s *siege) strikeHook(name string, times int) {
	running := func() bool {
		return slices.ContainsFunc(s.undisturbed(), func(n crashNote) bool { return n.name == name && n.root.Alive() })
	}
	for range times {
		s.resumeUntil(name, running)
		s.strike()
	}
	s.resumeUntil(name, running)
	s.write(name+".go", "")
}

// awaitMomentAmongTrials waits for a length of the journal, and every other time
// also for a trial to enter its grace. The last trial is a moment too.
func (s *siege) awaitMomentAmongTrials() {
	size, inGrace := len(s.read("out/events.jsonl"))+1+s.rng.IntN(3000), s.rng.IntN(2) == 0
	last := func(n crashNote) bool { return n.name == fmt.Sprint(crashTrials) && n.root.Alive() }
	s.resumeUntil("the journal to grow", func() bool {
		return len(s.read("out/events.jsonl")) >= size || slices.ContainsFunc(s.undisturbed(), last)
	})
	before := strings.Count(s.read("notes"), "lingers")
	s.resumeUntil("a grace", func() bool {
		return !inGrace || strings.Count(s.read("notes"), "lingers") > before || slices.ContainsFunc(s.undisturbed(), last)
	})
}

func (s *siege) strike() {
	const none, kill, stop, term = 0, syscall.SIGKILL, syscall.SIGSTOP, syscall.SIGTERM
	kinds := []struct{ first, keepers, last syscall.Signal }{
		{none, none, kill},
		{term, none, kill}, // in the grace of a stop
		{none, kill, none},
		{none, stop, none},
		{none, stop, kill},
		{stop, kill, kill}, // nobody is left to clean up
	}
	kind, keepers := kinds[s.rng.IntN(len(kinds))], s.keepers()
	s.noteFinished(kind.keepers == kill)
	_ = s.runner.Signal(kind.first)
	if kind.first == term {
		s.await("the stop to begin", func() bool {
			return !s.runner.Alive() || !slices.ContainsFunc(s.undisturbed(), func(n crashNote) bool { return n.root.Alive() })
		})
	}
	for _, k := range keepers {
		_ = k.Signal(kind.keepers)
		s.killedKeepers[k.PID] = s.killedKeepers[k.PID] || kind.keepers == kill
	}
	if kind.last == none {
		return
	}
	_ = s.runner.Signal(kind.last)
	<-s.exited
	if journal := s.read("out/events.jsonl"); strings.HasSuffix(journal, "\n") && s.rng.IntN(2) == 0 {
		s.write("out/events.jsonl", journal+`{"event":"ended","ti`)
	}
}

// noteFinished remembers the attempts that have exited before a strike. If the
// strike kills their keepers, these must have got as far as the grace.
func (s *siege) noteFinished(killsKeepers bool) {
	notes := s.undisturbed()
	for _, n := range notes {
		lingers := n
		lingers.what = "lingers"
		if n.what == "exits" && !n.root.Alive() && (!killsKeepers || slices.Contains(notes, lingers)) {
			s.finished[n.name] = n.attempt
		}
	}
}

func (s *siege) checkJournal() {
	ends, rungEntries := map[string]int{}, map[string]int{}
	for line := range strings.Lines(s.read("out/events.jsonl")) {
		get := func(field string) string { return pick([]byte(line), []string{field}) }
		if ends[get("trial")] > 0 {
			s.Errorf("after its end: %s", line)
		}
		if get("event") == `"ended"` {
			ends[get("trial")]++
		}
		if get("rung") != "" {
			rungEntries[get("trial")+" at "+get("rung")]++
		}
	}
	for entry, times := range rungEntries {
		if times > 1 {
			s.Errorf("trial %s counts %d times", entry, times)
		}
	}
	if len(ends) != crashTrials {
		s.Errorf("%d trials ended, want %d", len(ends), crashTrials)
	}
}

func (s *siege) checkRuns() {
	results := map[string]trial{}
	for _, r := range s.trials() {
		results[fmt.Sprint(r.ID)] = r
		var want [][2]float64
		for step := range map[string]int{"completed": 4, "pruned": 3}[r.Status] {
			want = append(want, [2]float64{float64(step + 1), r.Value})
		}
		if len(want) == 0 || !slices.Equal(r.History, want) {
			s.Errorf("lost: %+v", r)
		}
	}
	for _, n := range s.notes() {
		r, isTrial := results[n.name]
		switch attempt, finished := s.finished[n.name]; {
		case n.what == "overlaps":
			s.Errorf("%s ran beside what an earlier run had left: %+v", n.name, n)
		case finished && n.attempt > attempt:
			s.Errorf("trial %s ran again after attempt %d had finished: %+v", n.name, attempt, n)
		case isTrial && (n.attempt > r.Attempts || string(r.Params) != `{"x":`+n.x+`}`):
			s.Errorf("the run %+v does not go with %+v", n, r)
		}
	}
	if s.Failed() {
		s.Logf("%s\n%s", s.read("notes"), s.read("out/events.jsonl"))
	}
}
