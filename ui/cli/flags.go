package cli

import (
	"errors"
	"math"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"sweeptui/resources"
	"sweeptui/runner"
	"sweeptui/runner/draft/importer"
)

// addSiteFlags adds the flags that say where trials run.
func addSiteFlags(cmd *cobra.Command, o *runner.Options) {
	flags := cmd.Flags()
	flags.StringVar(&o.Backend, "backend", "", "run trials on `NAME`: "+strings.Join(runner.Backends(), " or "))
	_ = cmd.RegisterFlagCompletionFunc("backend", cobra.FixedCompletions(runner.Backends(), cobra.ShellCompDirectiveNoFileComp))
	flags.Func("cpus", "plan with `N` CPUs instead of those detected", func(s string) error {
		n, err := strconv.ParseFloat(strings.TrimSpace(s), 64)
		if err != nil || math.IsNaN(n) || n <= 0 || n > 1e6 {
			return errors.New("give a number above 0")
		}
		o.Overrides.CPU = new(resources.AmountOf(n))
		return nil
	})
	flags.Func("gpus", "plan with `N` GPUs instead of those detected", func(s string) error {
		n, err := strconv.Atoi(strings.TrimSpace(s))
		if err != nil || n < 0 || n > 1024 {
			return errors.New("give a whole number from 0 to 1024")
		}
		o.Overrides.GPUs = &n
		return nil
	})
	flags.Func("memory", "plan with `SIZE` of memory, such as 64GiB", func(s string) error {
		size, err := resources.ParseBytes(s)
		if err != nil || size < resources.MiB {
			return errors.New("give a size with its unit, such as 64GiB")
		}
		o.Overrides.Memory = &size
		return nil
	})
}

// addImportFlags adds the flags that say how a YAML file is read.
func addImportFlags(cmd *cobra.Command, o *importer.Options) {
	cmd.Flags().StringVar(&o.Ray, "ray", "", "the Ray `VERSION` that an RLlib file is for (default: the newest known)")
	cmd.Flags().StringVar(&o.Experiment, "experiment", "", "the `NAME` of one of an RLlib file's experiments")
}

// display is how a run is shown.
type display struct{ noUI, json bool }

func (d *display) addFlags(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&d.noUI, "no-ui", false, "run in the foreground and print a line for each event")
	cmd.Flags().BoolVar(&d.json, "json", false, "like --no-ui, with each event as JSON")
}

func completeFiles(*cobra.Command, []string, string) ([]cobra.Completion, cobra.ShellCompDirective) {
	return []string{"toml", "yaml", "yml"}, cobra.ShellCompDirectiveFilterFileExt
}

func completeFolders(*cobra.Command, []string, string) ([]cobra.Completion, cobra.ShellCompDirective) {
	return nil, cobra.ShellCompDirectiveFilterDirs
}

// takes checks the number of arguments, and shows the usage if it is wrong.
func takes(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) < least || len(args) > most {
			return errors.New("usage: " + cmd.UseLine() + "\nFor more, see \"" + cmd.CommandPath() + " --help\".")
		}
		return nil
	}
}
