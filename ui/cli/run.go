package cli

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"sweeptui/resources/host"
	"sweeptui/runner"
	"sweeptui/runner/draft/importer"
	"sweeptui/runner/spec"
	"sweeptui/runner/store/event"
	"sweeptui/runner/store/folder"
	"sweeptui/runner/store/journal"
	"sweeptui/runner/store/state"
	"sweeptui/text"
	"sweeptui/ui"
	"sweeptui/ui/plain"
)

// closingRows is how much of the ranking follows a run.
const closingRows = 10

func runCommand() *cobra.Command {
	var (
		options runner.Options
		imports importer.Options
		shown   display
		out     string
	)
	cmd := &cobra.Command{
		Use:   "sweeptui FILE",
		Short: "Run hyperparameter sweeps on one workstation",
		Long: `Sweeptui runs hyperparameter sweeps on one workstation. It says before the start
what cannot fit, stops poor trials early, and ends whole process trees.

Exit codes: 0 done, with a result; 1 no result, or the sweep broke off;
2 bad usage or file; 3 does not fit; 128 plus the number of a signal.`,
		Example: `  sweeptui init -- python train.py --lr 3e-4 > sweep.toml   draft a sweep file
  sweeptui check sweep.toml                                 see what fits
  sweeptui sweep.toml                                       run it, with the live screen
  sweeptui --no-ui sweep.toml                               run it headless
  sweeptui results                                          rank the latest sweep`,
		ValidArgsFunction: completeFiles, Args: fileOrTypo,
		RunE: func(_ *cobra.Command, args []string) error {
			plan, base, err := load(args[0], imports, options)
			if err != nil {
				return err
			}
			return shown.start(plan, out, base)
		},
	}
	addSiteFlags(cmd, &options)
	addImportFlags(cmd, &imports)
	shown.addFlags(cmd)
	cmd.Flags().StringVar(&out, "out", "", "the sweep's folder: a new or empty `DIR` (default sweeps/<name>-<time>)")
	return cmd
}

// start runs a plan as a new sweep. base is the folder of its file.
func (d display) start(plan *runner.Plan, out, base string) error {
	if out != "" {
		if err := folder.CheckNew(out); err != nil {
			return err
		}
	}
	if err := admit(plan); err != nil {
		return err
	}
	f, err := plan.Create(out, base)
	if err != nil {
		return failed(fmt.Errorf("creating the sweep's folder: %w; name another with --out", err))
	}
	view, err := state.Follow(f, d.history())
	if err != nil {
		return failed(err)
	}
	return d.run(plan, view)
}

func fileOrTypo(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return errors.New(cmd.UsageString())
	}
	var verbs []string
	for _, sub := range cmd.Commands() {
		verbs = append(verbs, sub.Name())
	}
	info, err := os.Stat(args[0])
	if verb, near := text.Nearest(args[0], verbs); err != nil && near {
		return fmt.Errorf("%q is neither a file nor a command; did you mean %q?", args[0], "sweeptui "+verb)
	} else if err == nil && info.IsDir() {
		return fmt.Errorf(`%s is a folder; name a sweep file, or use "sweeptui attach" or "sweeptui resume" on a sweep's folder`, args[0])
	}
	return takes(1, 1)(cmd, args)
}

func resumeCommand() *cobra.Command {
	var (
		options runner.Options
		shown   display
	)
	cmd := &cobra.Command{
		Use:   "resume [DIR]",
		Short: "Go on with a sweep after a stop or a crash",
		Long: `Go on with a sweep after a stop or a crash. Finished trials never run again.
The sweep file is the copy in the sweep's folder, which may be edited first.`,
		Example: `  sweeptui resume                go on with the latest sweep
  sweeptui resume --trials 60    extend it to 60 trials in all
  sweeptui resume --failed       run its failures again`,
		Args: takes(0, 1), ValidArgsFunction: completeFolders,
		RunE: func(_ *cobra.Command, args []string) error {
			if options.Trials < 0 || options.Trials > spec.MaxTrials {
				return fmt.Errorf("--trials must be from 1 to %d", spec.MaxTrials)
			}
			return shown.resume(strings.Join(args, ""), options)
		},
	}
	addSiteFlags(cmd, &options)
	shown.addFlags(cmd)
	cmd.Flags().IntVar(&options.Trials, "trials", 0, "extend the sweep to `N` trials in all")
	cmd.Flags().BoolVar(&options.Failed, "failed", false, "run the failed trials again")
	cmd.Flags().BoolVar(&options.TakeOver, "take-over", false, "go on although the runner was last seen on another host")
	return cmd
}

func (d display) resume(dir string, options runner.Options) error {
	return withSweep(d.history(), func(view *state.View) error {
		if view.Running {
			return fmt.Errorf("%w; watch it with: %s", journal.ErrBusy, plain.Hint("attach", view.Folder))
		}
		plan, err := runner.Recheck(view, options)
		if err == nil {
			err = admit(plan)
		}
		if err != nil {
			return err
		}
		return d.run(plan, view)
	})(nil, []string{dir})
}

// admit says what fits, and refuses a plan of which no trial could start.
func admit(plan *runner.Plan) error {
	describePlan(os.Stderr, plan)
	if len(plan.Report.Fit) == 0 {
		return exitError{exitUnfit, errors.New("nothing fits, so nothing was started")}
	}
	return plan.Sweep.MissingProgram()
}

func hasTerminal() bool {
	return term.IsTerminal(int(os.Stdout.Fd())) && term.IsTerminal(int(os.Stdin.Fd())) && os.Getenv("TERM") != "dumb"
}

// widthOf returns how many columns an output has, or 0 if it is no terminal.
func widthOf(out *os.File) int {
	width, _, err := term.GetSize(int(out.Fd()))
	if err != nil {
		return 0
	}
	return width
}

func (d display) isHeadless() bool { return d.noUI || d.json || !hasTerminal() }

// history returns how much of each curve the view of a run has to keep.
func (d display) history() int {
	if d.isHeadless() {
		return state.Brief
	}
	return ui.History
}

// run runs a sweep, of which view has read all that is not to be printed.
func (d display) run(plan *runner.Plan, view *state.View) error {
	if d.isHeadless() {
		return d.runHeadless(plan, view)
	}
	if warning := host.LogoutWarning(); warning != "" {
		warn(warning)
	}
	if err := detach(plan.Options, view.Folder); err != nil {
		return failed(err)
	}
	if err := view.Refresh(nil); err != nil {
		return err
	}
	switch err := watchOnScreen(view); {
	case err != nil:
		return err
	case view.Run.Finished != nil:
		return exitError{code: view.Run.Finished.ExitCode}
	case !view.Running:
		return exitError{code: runner.ExitFailed}
	}
	return nil
}

func (d display) runHeadless(plan *runner.Plan, view *state.View) error {
	signals := stopSignals()
	relay := plain.NewRelay(view, os.Stdout, d.json)
	r, err := runner.Open(plan, view)
	if errors.Is(err, journal.ErrBusy) {
		return err
	} else if err != nil {
		return failed(err)
	}
	fmt.Fprintln(os.Stderr, "Writing to", text.Clean(folder.Short(view.Folder)))
	finished := make(chan event.Finished, 1)
	go func() { finished <- r.Run(signals) }()

	var last event.Finished
	for last.Outcome == "" {
		select {
		case last = <-finished:
		case <-r.Written():
			// Events are printed in bunches, to take little from a sweep of short trials.
			select {
			case last = <-finished:
			case <-time.After(20 * time.Millisecond):
			}
		}
		err = relay.Flush()
	}
	signal.Reset(syscall.SIGINT, syscall.SIGTERM)
	view = asRecorded(view, last)
	if d.json {
		plain.Summary(os.Stderr, view, closingRows, widthOf(os.Stderr))
	} else {
		fmt.Println()
		plain.Summary(os.Stdout, view, closingRows, widthOf(os.Stdout))
	}
	plain.NextSteps(os.Stderr, view)
	return exitError{last.ExitCode, err}
}

// asRecorded returns the sweep as a runner has left it in the journal. One that
// broke off may have known of more than it could write.
func asRecorded(view *state.View, last event.Finished) *state.View {
	if last.Outcome == event.BrokeOff {
		if recorded, err := state.Watch(view.Folder, state.Brief); err == nil {
			recorded.Close()
			if recorded.ID == view.ID {
				view = recorded
			}
		}
	}
	view.Running, view.Run.Finished = false, &last
	return view
}

// stopSignals returns the signals that stop a sweep. Under nohup a hangup is
// none of them, and a closed output never is.
func stopSignals() <-chan os.Signal {
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGTERM)
	if !signal.Ignored(syscall.SIGHUP) {
		signal.Notify(signals, syscall.SIGHUP)
	}
	// Ignoring would be inherited by the trials; handling is not.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	return signals
}
