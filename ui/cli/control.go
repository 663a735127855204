package cli

import (
	"errors"
	"fmt"
	"math"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"sweeptui/runner/control"
	"sweeptui/runner/store/folder"
	"sweeptui/runner/store/glance"
	"sweeptui/runner/store/state"
	"sweeptui/text"
	"sweeptui/ui"
	"sweeptui/ui/plain"
)

func killCommand() *cobra.Command {
	request := control.Request{Action: control.Kill}
	cmd := &cobra.Command{
		Use:   "kill [DIR] ID...",
		Short: "Kill the process trees of trials, and wait until they are gone",
		Example: `  sweeptui kill 12 13
  sweeptui kill --now sweeps/apex-20260101-090000 12`,
		Args: takes(1, math.MaxInt), ValidArgsFunction: completeFolders,
		RunE: func(cmd *cobra.Command, args []string) error {
			dir, ids, err := dirAndTrials(cmd, args, 1)
			if err != nil {
				return err
			}
			request.Trials = ids
			return sendToRunning(dir, request)
		},
	}
	cmd.Flags().BoolVar(&request.Now, "now", false, "send SIGKILL at once, without the grace")
	return cmd
}

func stopCommand() *cobra.Command {
	request := control.Request{Action: control.Stop}
	cmd := &cobra.Command{
		Use:     "stop [DIR]",
		Short:   "Stop a sweep and all its processes; it can be resumed",
		Example: "  sweeptui stop",
		Args:    takes(0, 1), ValidArgsFunction: completeFolders,
		RunE: func(_ *cobra.Command, args []string) error {
			f, sweep, err := reach(strings.Join(args, ""))
			if err != nil {
				return err
			}
			if sweep.Socket == "" {
				fmt.Printf("%s is not running (%s).\n", text.Clean(folder.Short(f)), sweep.Phase)
				if sweep.Active > 0 {
					warn("its runner died; resume deals with whatever that has left")
				}
				return nil
			}
			if err := send(sweep.Socket, request); err != nil {
				return err
			}
			fmt.Println("Stopped. Go on with:", plain.Hint("resume", f))
			return nil
		},
	}
	cmd.Flags().BoolVar(&request.Now, "now", false, "send SIGKILL at once, without the grace")
	return cmd
}

// reach finds a sweep and its runner, if it can without reading the journal.
func reach(dir string) (folder.Folder, glance.Glance, error) {
	f, err := folder.Find(dir)
	if err != nil {
		return f, glance.Glance{}, err
	}
	sweep, err := glance.Reach(f)
	return f, sweep, err
}

func sendToRunning(dir string, request control.Request) error {
	f, sweep, err := reach(dir)
	if err != nil {
		return err
	}
	if sweep.Socket == "" {
		return failed(fmt.Errorf("%s is not running (%s), so it has no trial to %s", folder.Short(f), sweep.Phase, request.Action))
	}
	return send(sweep.Socket, request)
}

func send(socket string, request control.Request) error {
	lines, err := control.Send(socket, request)
	if _, refused := errors.AsType[*control.RefusedError](err); refused {
		return err
	}
	for _, line := range lines {
		fmt.Println(text.Clean(line))
	}
	return failed(err)
}

func attachCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "attach [DIR]",
		Short:   "Show the live screen of a running sweep, or browse a finished one",
		Example: "  sweeptui attach",
		Args:    takes(0, 1), ValidArgsFunction: completeFolders,
		RunE: func(cmd *cobra.Command, args []string) error {
			f, err := folder.Find(strings.Join(args, ""))
			if err != nil {
				return err
			}
			if !hasTerminal() {
				return errors.New("attach needs a terminal; without one, use: " + plain.Hint("results", f))
			}
			return withSweep(ui.History, watchOnScreen)(cmd, []string{string(f)})
		},
	}
}

// watchOnScreen shows the screen, and then what is worth keeping in view.
func watchOnScreen(view *state.View) error {
	f := view.Folder
	defer tellOfHangup(f)()
	interrupted, err := ui.Run(view, steerFromScreen(f))
	if err != nil {
		return failed(err)
	}
	if !view.Running || view.Run.Finished != nil {
		plain.Summary(os.Stdout, view, closingRows, widthOf(os.Stdout))
	}
	if !view.Running && view.Run.Finished == nil {
		warn(text.LastLines(f.File(runnerLog), 0, 5)...)
	}
	plain.NextSteps(os.Stdout, view)
	if interrupted {
		return exitError{code: 128 + int(syscall.SIGINT)}
	}
	return nil
}

// tellOfHangup has the runner record a lost terminal, before this process dies
// of that as it would have anyway. What it returns ends the watching.
func tellOfHangup(f folder.Folder) (stop func()) {
	hangups, told := make(chan os.Signal, 1), make(chan struct{})
	signal.Notify(hangups, syscall.SIGHUP)
	go func() {
		defer close(told)
		if _, lost := <-hangups; lost {
			_ = sendToRunning(string(f), control.Request{Action: control.Hangup}) // nobody is left to hear of a failure
			signal.Reset(syscall.SIGHUP)
			_ = syscall.Kill(os.Getpid(), syscall.SIGHUP)
		}
	}()
	return func() {
		signal.Stop(hangups)
		close(hangups)
		<-told
	}
}
