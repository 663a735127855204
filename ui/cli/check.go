package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"sweeptui/runner"
	"sweeptui/runner/draft/importer"
	"sweeptui/runner/spec"
	"sweeptui/text"
)

func checkCommand() *cobra.Command {
	var (
		options runner.Options
		imports importer.Options
		asJSON  bool
	)
	cmd := &cobra.Command{
		Use:   "check FILE",
		Short: "Say what fits and what would stay pending forever; start nothing",
		Example: `  sweeptui check sweep.toml
  sweeptui check --cpus 12 --gpus 1 --ray 1.3 apex.yaml`,
		Args: takes(1, 1), ValidArgsFunction: completeFiles,
		RunE: func(_ *cobra.Command, args []string) error {
			plan, _, err := load(args[0], imports, options)
			if err != nil {
				return err
			}
			if err := plan.Sweep.MissingProgram(); err != nil {
				warn(err.Error())
			}
			if asJSON {
				warn(plan.Warnings...)
				err = json.NewEncoder(os.Stdout).Encode(plan.Report)
			} else {
				describePlan(os.Stdout, plan)
			}
			if len(plan.Report.Unfit) > 0 {
				return exitError{exitUnfit, err}
			}
			return failed(err)
		},
	}
	addSiteFlags(cmd, &options)
	addImportFlags(cmd, &imports)
	cmd.Flags().BoolVar(&asJSON, "json", false, "print every shape as JSON")
	return cmd
}

// load reads a sweep file, or imports a YAML file, and checks it. base is the
// file's folder.
func load(path string, imports importer.Options, options runner.Options) (plan *runner.Plan, base string, err error) {
	source, err := spec.ReadFile(path)
	if err != nil {
		return nil, "", err
	}
	base, err = filepath.Abs(filepath.Dir(path))
	if err != nil {
		return nil, "", err
	}
	name := path
	if importer.Takes(path) {
		source, err = convert(path, source, imports)
		if err != nil {
			return nil, "", err
		}
		name += " (as imported)"
	} else if imports != (importer.Options{}) {
		return nil, "", errors.New("--ray and --experiment go with a YAML file; in a sweep file, set version under [resources.rllib]")
	}
	sweep, err := spec.Parse(name, source, base)
	if err != nil {
		return nil, "", err
	}
	plan, err = runner.Check(sweep, options)
	return plan, base, err
}

func describePlan(out io.Writer, plan *runner.Plan) {
	warn(plan.Warnings...)
	for _, change := range plan.Changes() {
		fmt.Fprintln(out, "In the sweep file,", text.Clean(change))
	}
	for _, line := range slices.Concat(plan.Notes, plan.Report.Site.Summary) {
		fmt.Fprintln(out, text.Clean(line))
	}
	fmt.Fprint(out, plan.Report)
}

func schemaCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "schema",
		Short:   "Print the sweep file's JSON Schema, for completion in editors",
		Example: "  sweeptui schema > sweep.schema.json",
		Args:    takes(0, 0),
		RunE: func(*cobra.Command, []string) error {
			_, err := os.Stdout.Write(spec.JSONSchema())
			return failed(err)
		},
	}
}
