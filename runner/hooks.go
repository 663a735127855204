package runner

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"sweeptui/runner/backend/keeper"
	"sweeptui/runner/backend/local"
	"sweeptui/runner/engine"
	"sweeptui/runner/results"
	"sweeptui/runner/spec"
	"sweeptui/runner/spec/command"
	"sweeptui/runner/store/event"
	"sweeptui/runner/store/folder"
	"sweeptui/sched/space"
	"sweeptui/text"
)

// onFinishLimit keeps a notification that hangs from holding the sweep.
const onFinishLimit = 5 * time.Minute

// runHook starts a hook in the background.
func (r *Runner) runHook(which engine.Hook) {
	ctx, cancel := context.WithCancel(context.Background())
	r.cancelHook = cancel
	var run func(context.Context) error
	switch which {
	case engine.Setup:
		run = r.setup()
	case engine.Closing:
		run = r.closing()
	}
	r.inBackground(func() engine.Input {
		defer cancel()
		return engine.HookEnded{Err: run(ctx)}
	})
}

func (r *Runner) setup() func(context.Context) error {
	h := r.newHook("setup", r.plan.Sweep.Setup)
	r.notice("running setup; its output goes to " + folder.Short(h.log))
	return h.run
}

// runOnFinish may be cut short by a signal.
func (r *Runner) runOnFinish(last event.Finished) {
	if r.plan.Sweep.OnFinish == nil {
		return
	}
	var bestTrial, bestValue string
	summary := fmt.Sprintf("%s: %s, %s", r.sweep.Name, last.Outcome, results.Tally(r.sweep.Counts))
	if standings := r.sweep.Standings(); len(standings) > 0 {
		bestTrial, bestValue = strconv.Itoa(standings[0].Trials[0].ID), space.Float(standings[0].Mean).String()
		summary += fmt.Sprintf("; best %s %s (#%s)", r.sweep.Metric, results.Score(standings[0]), bestTrial)
	}
	onFinish := r.newHook("on_finish", r.plan.Sweep.OnFinish)
	onFinish.env = append(onFinish.env,
		"SWEEPTUI_NAME="+r.sweep.Name, "SWEEPTUI_OUTCOME="+string(last.Outcome), "SWEEPTUI_EXIT_CODE="+strconv.Itoa(last.ExitCode),
		"SWEEPTUI_BEST_TRIAL="+bestTrial, "SWEEPTUI_BEST_VALUE="+bestValue, "SWEEPTUI_SUMMARY="+summary)
	ctx, cancel := context.WithTimeout(context.Background(), onFinishLimit)
	defer cancel()
	go func() {
		select {
		case <-r.signals:
			cancel()
		case <-ctx.Done():
		}
	}()
	if err := onFinish.run(ctx); err != nil {
		r.notice(err.Error())
	}
}

// hook is a command that runs outside any trial, but is contained like one.
type hook struct {
	name    string
	command *command.Command
	values  command.Values
	env     []string

	sweep       *spec.Sweep
	marker, log string
}

// newHook gives the command those entries of [env] that need no trial.
func (r *Runner) newHook(name string, c *command.Command) hook {
	sweep := r.plan.Sweep
	h := hook{name: name, command: c, sweep: sweep, marker: r.sweep.Run.Marker, log: r.folder.File(name + ".log"),
		values: command.Values{Style: sweep.Style, Point: sweep.Constants().GridPoint(0), Paths: sweep.Paths, SweepDir: string(r.folder)},
		env:    []string{"SWEEPTUI_SWEEP_DIR=" + string(r.folder)}}
	for _, v := range sweep.SweepWideEnv() {
		h.env = append(h.env, v.Name+"="+v.Value.Text(h.values))
	}
	return h
}

// logged returns how much earlier runs have written to the log.
func (h hook) logged() int64 {
	info, err := os.Stat(h.log)
	if err != nil {
		return 0
	}
	return info.Size()
}

func (h hook) run(ctx context.Context) error {
	line, err := h.command.Fill(h.values)
	if err != nil {
		return fmt.Errorf("%s: %w", h.name, err)
	}
	// A hook's log holds no result, and a full disk is just what on_finish must tell of.
	job := keeper.Job{Argv: line.Argv, Dir: h.sweep.Dir, Env: h.env, Stdout: h.log, Stderr: h.log, Grace: h.sweep.Limits.KillGrace, NeedsNoDisk: true}
	logged := h.logged()
	exit, err := local.RunAlone(ctx, h.marker, job, nil)
	switch {
	case err != nil:
		return fmt.Errorf("%s: %w", h.name, err)
	case exit.Unstarted != "":
		return fmt.Errorf("%s could not start: %s", h.name, exit.Unstarted)
	case exit.Code != 0 || exit.Stopped:
		heading := fmt.Sprintf("%s failed with exit code %d; see %s", h.name, exit.Code, folder.Short(h.log))
		return errors.New(strings.Join(append([]string{heading}, text.LastLines(h.log, logged, 10)...), "\n    "))
	}
	return nil
}
