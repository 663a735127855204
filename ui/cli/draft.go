package cli

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"sweeptui/runner/draft"
	"sweeptui/runner/draft/importer"
	"sweeptui/runner/spec"
)

// longestProbe is how long init waits for a metric, unless --probe says otherwise.
const longestProbe = 2 * time.Minute

func initCommand() *cobra.Command {
	var probe time.Duration
	cmd := &cobra.Command{
		Use:   "init -- COMMAND",
		Short: "Print a sweep file drafted from a command that already works",
		Long: `Print a sweep file drafted from a command that already works. The command runs
briefly, in a copy of the project, to show its settings and what it prints.
A script for Optuna, Ray Tune or W&B keeps its own search, and needs no change.`,
		Example: `  sweeptui init -- python train.py > sweep.toml
  sweeptui init -- python train.py --config small.yaml --epochs 10 > sweep.toml
  sweeptui init -- python study.py > sweep.toml`,
		Args: takes(1, math.MaxInt),
		RunE: func(cmd *cobra.Command, argv []string) error {
			ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGINT, syscall.SIGTERM)
			defer stop()
			patience := draft.Patience{Usual: probe, Longest: probe}
			if !cmd.Flags().Changed("probe") {
				patience.Longest = longestProbe
			}
			if probe > 0 {
				fmt.Fprintf(os.Stderr, "Running the command for up to %v, in a copy of the project, to see its settings and what it prints. Ctrl-C ends that sooner.\n", patience.Longest)
			}
			d, err := draft.FromCommand(ctx, argv, patience)
			warn(d.Notes...)
			_, unwritten := os.Stdout.Write(d.File)
			return cmp.Or(err, failed(unwritten))
		},
	}
	cmd.Flags().SetInterspersed(false)
	cmd.Flags().DurationVar(&probe, "probe", 30*time.Second, "run the command for at most this `TIME`; 0 does not run it; if not given, up to 2m while no metric has come")
	return cmd
}

func importCommand() *cobra.Command {
	var options importer.Options
	cmd := &cobra.Command{
		Use:   "import FILE.yaml",
		Short: "Print the sweep file for an RLlib experiment or a W&B sweep",
		Example: `  sweeptui import --ray 2.9 ppo.yaml > sweep.toml
  sweeptui import wandb-sweep.yaml > sweep.toml`,
		Args: takes(1, 1), ValidArgsFunction: completeFiles,
		RunE: func(_ *cobra.Command, args []string) error {
			source, err := spec.ReadFile(args[0])
			if err != nil {
				return err
			}
			source, err = convert(args[0], source, options)
			if err != nil {
				return err
			}
			sweep, err := spec.Parse(args[0]+" (as imported)", source, ".")
			if err != nil {
				return fmt.Errorf("the file's values make no valid sweep:\n%w", err)
			}
			for _, w := range sweep.Warnings {
				warn(w.Error())
			}
			_, err = os.Stdout.Write(source)
			return failed(err)
		},
	}
	addImportFlags(cmd, &options)
	return cmd
}

func convert(path string, source []byte, options importer.Options) ([]byte, error) {
	file, warnings, err := importer.Convert(path, source, options)
	for _, w := range warnings {
		warn(w.Error())
	}
	return file, err
}
