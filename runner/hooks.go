package runner

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"sweeptui/runner/backend/keeper"
	"sweeptui/runner/backend/local"
	"sweeptui/runner/engine"
	"sweeptui/runner/results"
	"sweeptui/runner/spec/command"
	"sweeptui/runner/store/event"
	"sweeptui/runner/store/folder"
	"sweeptui/sched/space"
	"sweeptui/text"
)

// onFinishLimit keeps a notification that hangs from holding the sweep.
const onFinishLimit = 5 * time.Minute

func (r *Runner) runSetup() {
	ctx, cancel := context.WithCancel(context.Background())
	r.cancelSetup = cancel
	r.notice("running setup; its output goes to " + folder.Short(r.folder.File("setup.log")))
	run := r.hook("setup", r.plan.Sweep.Setup, nil)
	r.inBackground(func() engine.Input {
		defer cancel()
		return engine.SetupEnded{Err: run(ctx)}
	})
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
	run := r.hook("on_finish", r.plan.Sweep.OnFinish, []string{
		"SWEEPTUI_NAME=" + r.sweep.Name, "SWEEPTUI_OUTCOME=" + string(last.Outcome), "SWEEPTUI_EXIT_CODE=" + strconv.Itoa(last.ExitCode),
		"SWEEPTUI_BEST_TRIAL=" + bestTrial, "SWEEPTUI_BEST_VALUE=" + bestValue, "SWEEPTUI_SUMMARY=" + summary})
	ctx, cancel := context.WithTimeout(context.Background(), onFinishLimit)
	defer cancel()
	go func() {
		select {
		case <-r.signals:
			cancel()
		case <-ctx.Done():
		}
	}()
	if err := run(ctx); err != nil {
		r.notice(err.Error())
	}
}

// hook prepares a command that runs outside any trial, but is contained like
// one. It gets those entries of [env] that need no trial.
func (r *Runner) hook(name string, c *command.Command, env []string) func(context.Context) error {
	sweep, marker, log := r.plan.Sweep, r.sweep.Run.Marker, r.folder.File(name+".log")
	values := command.Values{Style: sweep.Style, Point: sweep.Constants().GridPoint(0), Paths: sweep.Paths, SweepDir: string(r.folder)}
	env = append(env, "SWEEPTUI_SWEEP_DIR="+string(r.folder))
	for _, v := range sweep.SweepWideEnv() {
		env = append(env, v.Name+"="+v.Value.Text(values))
	}
	return func(ctx context.Context) error {
		line, err := c.Fill(values)
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		// A hook's log holds no result, and a full disk is just what on_finish must tell of.
		job := keeper.Job{Argv: line.Argv, Dir: sweep.Dir, Env: env, Stdout: log, Stderr: log, Grace: sweep.Limits.KillGrace, NeedsNoDisk: true}
		exit, err := local.RunAlone(ctx, marker, job, nil)
		switch {
		case err != nil:
			return fmt.Errorf("%s: %w", name, err)
		case exit.Unstarted != "":
			return fmt.Errorf("%s could not start: %s", name, exit.Unstarted)
		case exit.Code != 0 || exit.Stopped:
			lines := append([]string{fmt.Sprintf("%s failed with exit code %d; see %s", name, exit.Code, folder.Short(log))}, text.LastLines(log, 0, 10)...)
			return errors.New(strings.Join(lines, "\n    "))
		}
		return nil
	}
}
