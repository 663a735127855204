package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"sweeptui/runner/draft"
	"sweeptui/runner/logs"
	"sweeptui/runner/logs/vocab"
	"sweeptui/runner/spec/compose"
	"sweeptui/text"
)

func init() { register(groupPrepare, seriesCommand) }

func seriesCommand() *cobra.Command {
	var (
		query  logs.Query
		asJSON bool
	)
	cmd := &cobra.Command{
		Use:   "series PATH",
		Short: "List the series in a log, each with a [metric] line to copy",
		Long: `List the series in a log, a folder of logs or a trial's folder, as a sweep would
read them. Each has a [metric] line to copy. With --name, print the steps and
values of one.`,
		Example: `  sweeptui series train.log
  sweeptui series sweeps/first/trials/0001
  sweeptui series train.log --name "val acc" --step epoch`,
		Args: takes(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			sources, err := sourcesAt(args[0])
			switch {
			case err != nil:
				return err
			case query.Name != "":
				return printOneSeries(cmd.OutOrStdout(), query, sources, asJSON)
			case query.Step != "" || query.Line != "":
				return errors.New("--step and --line need --name")
			}
			return printAllSeries(cmd.OutOrStdout(), sources, asJSON)
		},
	}
	cmd.Flags().StringVar(&query.Name, "name", "", "print the one series of this `NAME`, as metric.name")
	cmd.Flags().StringVar(&query.Step, "step", "", "take its steps from this `NAME`, as metric.step")
	cmd.Flags().StringVar(&query.Line, "line", "", "read it only from lines that hold this `TEXT`, as metric.line")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

// logSource is a place to read, with the metric.from that would name it in a trial.
type logSource struct {
	logs.Source
	from string
}

// sourcesAt returns a file or a folder as one source. A trial's folder is two:
// its output, and the files that it wrote.
func sourcesAt(path string) ([]logSource, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, fmt.Errorf("%w; name a log, a folder of logs or a trial's folder", err)
	}
	path, err = filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	files := logSource{Source: logs.Source{From: logs.EscapeGlob(path)}}
	if !info.IsDir() {
		if !info.Mode().IsRegular() {
			return nil, fmt.Errorf("%s is no ordinary file; save the log to one first", path)
		}
		return []logSource{files}, nil
	}
	if _, err := os.Stat(filepath.Join(path, "events.jsonl")); err == nil && isFolder(filepath.Join(path, "trials")) {
		return nil, fmt.Errorf("%s is a sweep's folder; name one of its trials, such as %s", path, filepath.Join(path, "trials", "0001"))
	}
	var output logSource
	for _, name := range []string{"stdout.log", "stderr.log"} {
		if _, err := os.Stat(filepath.Join(path, name)); err == nil {
			output.Streams = append(output.Streams, logs.Stream{Path: filepath.Join(path, name)})
		}
	}
	if output.Streams == nil {
		return []logSource{files}, nil
	}
	files.from = "{trial_dir}"
	return []logSource{output, files}, nil
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// seriesJSON is a series as --json prints it.
type seriesJSON struct {
	Name string `json:"name"`
	Mode string `json:"mode"`
	Step string `json:"step,omitempty"`
	From string `json:"from,omitempty"`
	// History holds steps and values. A value that is not finite is null.
	History [][2]*float64 `json:"history"`
	Notices []string      `json:"notices,omitempty"`
	Error   string        `json:"error,omitempty"`
}

func seriesAsJSON(s logs.Series, from string) seriesJSON {
	j := seriesJSON{Name: s.Name, Mode: string(vocab.LikelyMode(s.Name)), Step: s.Step, From: from, History: [][2]*float64{}, Notices: s.Notices}
	if s.Err != nil {
		j.Error = s.Err.Error()
		return j
	}
	for _, r := range s.Reports {
		pair := [2]*float64{&r.Step, &r.Value}
		if math.IsNaN(r.Value) || math.IsInf(r.Value, 0) {
			pair[1] = nil
		}
		j.History = append(j.History, pair)
	}
	return j
}

var errNoSeries = errors.New("the log is empty, or has neither a number with a name nor a row under a header")

func printOneSeries(w io.Writer, query logs.Query, sources []logSource, asJSON bool) error {
	for _, source := range sources {
		s := logs.Read(query, source.Source)
		warn(s.Notices...)
		if s.Stepless {
			warn(fmt.Sprintf("no %q goes with it, so its reports are counted 1, 2, 3", query.Step))
		}
		switch {
		case s.Err != nil:
			return failed(s.Err)
		case len(s.Reports) == 0:
			continue
		case asJSON:
			return failed(json.NewEncoder(w).Encode(seriesAsJSON(s, source.from)))
		}
		var table strings.Builder
		for _, r := range s.Reports {
			fmt.Fprintf(&table, "%s\t%v\n", strconv.FormatFloat(r.Step, 'f', -1, 64), r.Value)
		}
		_, err := io.WriteString(w, table.String())
		return failed(err)
	}
	var names []string
	for _, source := range sources {
		all, _ := logs.Survey(source.Source) // Read would have had the error
		for _, s := range all {
			names = append(names, s.Name)
		}
	}
	if len(names) == 0 {
		return failed(errNoSeries)
	}
	return failed(fmt.Errorf("there is no series %q; %s", query.Name, text.Suggest(query.Name, names)))
}

func printAllSeries(w io.Writer, sources []logSource, asJSON bool) error {
	var all []seriesJSON
	var table strings.Builder
	columns := tabwriter.NewWriter(&table, 0, 0, 2, ' ', 0)
	fmt.Fprintln(columns, "SERIES\tCOUNT\tSTEPS\tFIRST\tLAST\tLINE TO COPY")
	for _, source := range sources {
		found, err := logs.Survey(source.Source)
		if err != nil {
			return failed(err)
		}
		if len(found) == logs.MostSeries {
			warn(fmt.Sprintf("only %d series are listed; --name prints any other", logs.MostSeries))
		}
		draft.SortByMerit(found)
		for _, s := range found {
			all = append(all, seriesAsJSON(s, source.from))
			fmt.Fprintln(columns, seriesRow(s, source.from))
		}
	}
	if len(all) == 0 {
		return failed(errNoSeries)
	}
	if asJSON {
		return failed(json.NewEncoder(w).Encode(all))
	}
	columns.Flush()
	_, err := io.WriteString(w, table.String()+"\nThe likeliest metric comes first. Each mode is guessed from the name.\n")
	return failed(err)
}

func seriesRow(s logs.Series, from string) string {
	name := text.Shorten(text.Clean(s.Name), 40)
	if s.Err != nil {
		return fmt.Sprintf("%s\t\t\t\t\t%s", name, text.Clean(s.Err.Error()))
	}
	line := fmt.Sprintf("metric = { name = %s, mode = %q", compose.Text(s.Name), vocab.LikelyMode(s.Name))
	if s.Step != "" {
		line += ", step = " + compose.Text(s.Step)
	}
	if from != "" {
		line += ", from = " + compose.Text(from)
	}
	first, last := s.Reports[0], s.Reports[len(s.Reports)-1]
	steps := text.Number(first.Step)
	if len(s.Reports) > 1 {
		steps += " to " + text.Number(last.Step)
	}
	return fmt.Sprintf("%s\t%d\t%s\t%s\t%s\t%s }", name, len(s.Reports), steps, text.Number(first.Value), text.Number(last.Value), text.Clean(line))
}
