package cli

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/spf13/cobra"

	"sweeptui/runner/results/compare"
	"sweeptui/runner/store/folder"
	"sweeptui/runner/store/state"
	"sweeptui/ui/plain"
)

func init() { register(groupReview, compareCommand) }

// withSweeps opens the sweeps that a command's arguments name, or else the latest.
func withSweeps(history int, run func(...*state.View) error) func(*cobra.Command, []string) error {
	return func(_ *cobra.Command, dirs []string) error {
		if len(dirs) == 0 {
			dirs = []string{""}
		}
		var views []*state.View
		for _, dir := range dirs {
			f, err := folder.Find(dir)
			if err != nil {
				return err
			}
			if slices.ContainsFunc(views, func(v *state.View) bool { return v.Folder == f }) {
				return fmt.Errorf("%s is named twice; name each sweep once", folder.Short(f))
			}
			view, err := state.Watch(f, history)
			if err != nil {
				return err
			}
			defer view.Close()
			views = append(views, view)
		}
		return run(views...)
	}
}

func compareCommand() *cobra.Command {
	var asJSON, asCSV, asMarkdown, asLaTeX bool
	cmd := &cobra.Command{
		Use:   "compare [DIR...]",
		Short: "Set the winners of sweeps, or of search.compare, side by side",
		Long: `Set the winners of sweeps or reruns side by side: their means, intervals and
differences, the probability of improvement, and what each search spent. With one
sweep, compare the groups of its search.compare.`,
		Example: `  sweeptui compare sweeps/adam sweeps/sgd
  sweeptui compare --latex > table.tex`,
		ValidArgsFunction: completeFolders,
		RunE: withSweeps(state.Brief, func(views ...*state.View) error {
			c, err := compare.New(views...)
			if err != nil {
				return err
			}
			warn(c.Warnings...)
			switch {
			case asJSON:
				err = c.WriteJSON(os.Stdout)
			case asCSV:
				err = c.WriteCSV(os.Stdout)
			case asMarkdown:
				_, err = fmt.Print(c.Markdown())
			case asLaTeX:
				_, err = fmt.Print(c.LaTeX())
			default:
				plain.Table(os.Stdout, c.Cells())
				_, err = fmt.Printf("\n%s\n\n%s\n", strings.Join(c.Winners(), "\n"), ansi.Wordwrap(c.Caption(), widthOf(os.Stdout), ""))
			}
			return failed(err)
		}),
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	cmd.Flags().BoolVar(&asCSV, "csv", false, "print CSV")
	cmd.Flags().BoolVar(&asMarkdown, "markdown", false, "print a Markdown table")
	cmd.Flags().BoolVar(&asLaTeX, "latex", false, "print a LaTeX table")
	cmd.MarkFlagsMutuallyExclusive("json", "csv", "markdown", "latex")
	return cmd
}
