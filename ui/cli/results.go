package cli

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"sweeptui/runner/results"
	"sweeptui/runner/store/folder"
	"sweeptui/runner/store/state"
	"sweeptui/text"
	"sweeptui/ui/plain"
	"sweeptui/ui/report"
)

// withSweep opens the sweep that a command's optional argument names.
func withSweep(history int, run func(*state.View) error) func(*cobra.Command, []string) error {
	return func(_ *cobra.Command, args []string) error {
		f, err := folder.Find(strings.Join(args, ""))
		if err != nil {
			return err
		}
		view, err := state.Watch(f, history)
		if err != nil {
			return err
		}
		defer view.Close()
		return run(view)
	}
}

func resultsCommand() *cobra.Command {
	var asJSON, asCSV, best, configurations, curves bool
	write := func(view *state.View) (err error) {
		out := bufio.NewWriter(os.Stdout)
		switch {
		case asJSON:
			err = results.WriteJSON(out, view)
		case curves:
			err = results.WriteCurvesCSV(out, view)
		case asCSV && configurations:
			err = results.WriteConfigurationsCSV(out, view)
		case asCSV:
			err = results.WriteCSV(out, view)
		case configurations:
			plain.Configurations(out, view, widthOf(os.Stdout))
		case !best:
			plain.Summary(out, view, len(view.Trials), widthOf(os.Stdout))
		case view.Best() == nil:
			err = errors.New("no trial has a result, so none is the best")
		default:
			fmt.Fprintln(out, results.Again(view, view.Best()))
		}
		return failed(cmp.Or(err, out.Flush()))
	}
	cmd := &cobra.Command{
		Use:   "results [DIR]",
		Short: "Print the ranked table and the best trial's command",
		Example: `  sweeptui results
  sweeptui results --csv > results.csv
  sweeptui results --configurations --csv
  sweeptui results --best | bash`,
		Args: takes(0, 1), ValidArgsFunction: completeFolders,
		RunE: func(cmd *cobra.Command, args []string) error {
			if asJSON || curves {
				return withSweep(state.Everything, write)(cmd, args)
			}
			return withSweep(state.Brief, write)(cmd, args)
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print every trial as JSON, with its history")
	cmd.Flags().BoolVar(&asCSV, "csv", false, "print a row for every trial")
	cmd.Flags().BoolVar(&best, "best", false, "print only a command that runs the best trial again")
	cmd.Flags().BoolVar(&configurations, "configurations", false, "print a row for every configuration instead")
	cmd.Flags().BoolVar(&curves, "curves", false, "print a row of CSV for every report instead")
	cmd.MarkFlagsMutuallyExclusive("json", "best", "configurations", "curves")
	cmd.MarkFlagsMutuallyExclusive("json", "csv", "best")
	return cmd
}

func reportCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "report [DIR]",
		Short:   "Write report.html, with plots, in the sweep's folder",
		Example: "  sweeptui report",
		Args:    takes(0, 1), ValidArgsFunction: completeFolders,
		RunE: withSweep(report.History, func(view *state.View) error {
			path := view.Folder.File("report.html")
			page, err := report.Render(view)
			if err == nil {
				err = os.WriteFile(path, page, 0o666)
			}
			if err == nil {
				fmt.Println(text.Clean(folder.Short(path)))
			}
			return failed(err)
		}),
	}
}
