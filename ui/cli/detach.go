package cli

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"sweeptui/resources/proc"
	"sweeptui/runner"
	"sweeptui/runner/store/folder"
	"sweeptui/runner/store/state"
	"sweeptui/text"
)

const (
	detachedVerb = "__run"
	// runnerLog takes what a detached runner cannot put in its journal.
	runnerLog = "runner.log"
	ready     = "ready\n"
)

// detach starts a runner in a session of its own, and waits until it has the sweep.
func detach(options runner.Options, f folder.Folder) error {
	encoded, err := json.Marshal(options)
	if err != nil {
		return err
	}
	log, err := os.Create(f.File(runnerLog))
	if err != nil {
		return err
	}
	defer log.Close()
	cmd := &exec.Cmd{Path: proc.Self(), Args: []string{"sweeptui", detachedVerb, string(f)},
		Stdin: bytes.NewReader(encoded), Stderr: log, SysProcAttr: &syscall.SysProcAttr{Setsid: true}}
	answer, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return err
	}
	if word, _ := io.ReadAll(answer); string(word) != ready {
		_ = cmd.Wait() // the log says more than the exit code
		return errors.New("the runner did not start: " + strings.Join(text.LastLines(log.Name(), 0, 20), "\n"))
	}
	go func() { _ = cmd.Wait() }() // the journal says how it ended
	return nil
}

func detachedCommand() *cobra.Command {
	return &cobra.Command{
		Use: detachedVerb + " DIR < OPTIONS", Hidden: true, Args: takes(1, 1),
		RunE: func(_ *cobra.Command, args []string) error {
			proc.SetName("sweeptui")
			signals := stopSignals()
			r, err := openDetached(folder.Folder(args[0]))
			if err != nil {
				return err
			}
			fmt.Print(ready)
			os.Stdout.Close()
			last := r.Run(signals)
			fmt.Fprintln(os.Stderr, last.Detail)
			return exitError{code: last.ExitCode}
		},
	}
}

func openDetached(f folder.Folder) (*runner.Runner, error) {
	var options runner.Options
	if err := json.NewDecoder(os.Stdin).Decode(&options); err != nil {
		return nil, err
	}
	view, err := state.Watch(f, state.Brief)
	if err != nil {
		return nil, err
	}
	defer view.Close()
	plan, err := runner.Recheck(view, options)
	if err != nil {
		return nil, err
	}
	return runner.Open(plan, view)
}
