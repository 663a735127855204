package cli

import (
	"errors"
	"fmt"
	"os"
	"strconv"

	"github.com/spf13/cobra"

	"sweeptui/runner/store/state"
	"sweeptui/text"
	"sweeptui/ui/report"
)

func init() { register(groupReview, plotCommand) }

func plotCommand() *cobra.Command {
	const history = 1024 // reports of a trial, which is more than a figure can show
	var request report.Request
	var kinds []cobra.Completion
	help := "Write one of the report's figures as SVG, PDF or PNG, and print a caption for it.\nThe kinds are:\n"
	for _, kind := range report.Kinds {
		kinds, help = append(kinds, kind.Name), help+fmt.Sprintf("\n  %-14s%s", kind.Name, kind.Shows)
	}
	cmd := &cobra.Command{
		Use:   "plot [DIR...] --kind KIND --out FILE",
		Short: "Write one of the report's figures as SVG, PDF or PNG",
		Long:  help,
		Example: `  sweeptui plot --kind curves --out curves.pdf
  sweeptui plot --kind params --param lr --out lr.png
  sweeptui plot sweeps/adam sweeps/sgd --kind progress --out progress.svg`,
		ValidArgsFunction: completeFolders,
		RunE: withSweeps(history, func(views ...*state.View) error {
			file, caption, err := report.Plot(request, views...)
			if err != nil {
				return err
			}
			if err := os.WriteFile(request.File, file, 0o666); err != nil {
				return failed(err)
			}
			fmt.Println(text.Clean(caption))
			return nil
		}),
	}
	flags := cmd.Flags()
	flags.StringVar(&request.Kind, "kind", "curves", "the `KIND` of figure")
	flags.StringVar(&request.File, "out", "", "the `FILE` to write, which ends in .svg, .pdf or .png")
	flags.StringArrayVar(&request.Params, "param", nil, "plot only the parameter `NAME`; may be repeated")
	flags.BoolVar(&request.Log, "log", false, "put the metric on a logarithmic scale")
	flags.Func("width", "the figure's width in `INCHES` (default 3.3, or 6.6 for several panels)", inches(&request.Width))
	flags.Func("height", "its height in `INCHES` (default: what suits the width)", inches(&request.Height))
	_ = cmd.MarkFlagRequired("out")
	_ = cmd.RegisterFlagCompletionFunc("kind", cobra.FixedCompletions(kinds, cobra.ShellCompDirectiveNoFileComp))
	return cmd
}

func inches(length *float64) func(string) error {
	return func(s string) (err error) {
		if *length, err = strconv.ParseFloat(s, 64); err != nil || !(*length >= 1.5 && *length <= 20) {
			return errors.New("give a number of inches from 1.5 to 20")
		}
		return nil
	}
}
