package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"sweeptui/runner"
	"sweeptui/runner/draft/rerun"
	"sweeptui/runner/spec"
	"sweeptui/runner/store/state"
	"sweeptui/runner/workspace"
)

func init() { register(groupReview, rerunCommand) }

func rerunCommand() *cobra.Command {
	var (
		request rerun.Request
		options runner.Options
		shown   display
		out     string
	)
	cmd := &cobra.Command{
		Use:   "rerun [DIR] [ID]",
		Short: "Run the winner, or one trial's configuration, on fresh seeds",
		Long: `Run the winner, or one trial's configuration, on fresh seeds. This is a new sweep
in a folder of its own, so its mean leaves out the runs that selected the winner.
Without DIR it starts from the latest sweep that is no rerun itself.`,
		Example: `  sweeptui rerun --seeds 10
  sweeptui rerun sweeps/first 12 --set epochs=200`,
		Args: takes(0, 2), ValidArgsFunction: completeFolders,
		RunE: func(cmd *cobra.Command, args []string) error {
			dir, ids, err := dirAndTrials(cmd, args, 0)
			switch {
			case err != nil:
				return err
			case len(ids) > 1, len(ids) == 1 && ids[0] < 1:
				return errors.New("give the number of one trial, or none for the winner")
			case request.Seeds < 1 || request.Seeds > spec.MaxTrials:
				return fmt.Errorf("--seeds must be from 1 to %d", spec.MaxTrials)
			case len(ids) == 1:
				request.Trial = ids[0]
			}
			search, err := rerun.LatestSearch(dir)
			if err != nil {
				return err
			}
			return withSweep(state.Brief, func(view *state.View) error {
				plan, err := planRerun(view, request, options)
				if err != nil {
					return err
				}
				return shown.start(plan, out, view.Base)
			})(cmd, []string{string(search)})
		},
	}
	addSiteFlags(cmd, &options)
	shown.addFlags(cmd)
	cmd.Flags().StringVar(&out, "out", "", "the new sweep's folder: a new or empty `DIR` (default sweeps/<name>-rerun-<time>)")
	cmd.Flags().IntVar(&request.Seeds, "seeds", 5, "run on `N` fresh seeds")
	cmd.Flags().StringArrayVar(&request.Set, "set", nil, "change a parameter or a key of the sweep file, as `NAME=VALUE`")
	cmd.Flags().BoolVar(&request.SameSeed, "same-seed", false, "run once, on the seed that the trial had")
	cmd.Flags().BoolVar(&request.CurrentCode, "current-code", false, "run the project as it is now, not the code that the trial ran")
	cmd.MarkFlagsMutuallyExclusive("seeds", "same-seed")
	return cmd
}

// planRerun runs where the earlier sweep did, unless told otherwise.
func planRerun(view *state.View, request rerun.Request, options runner.Options) (*runner.Plan, error) {
	again, err := rerun.New(view, request)
	if err != nil {
		return nil, err
	}
	plan, err := runner.Check(again.Sweep, options.After(view.Run.Began))
	if err != nil {
		return nil, err
	}
	plan.Notes, plan.Search = append(plan.Notes, again.Note), again.Search
	plan.Origin = &workspace.Origin{Sweep: view.Folder, Code: again.Trial.Code(), Current: request.CurrentCode}
	return plan, nil
}
