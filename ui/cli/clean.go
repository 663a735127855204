package cli

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"sweeptui/runner/spec"
	"sweeptui/runner/store/folder"
	"sweeptui/runner/store/state"
	"sweeptui/runner/workspace/cleanup"
	"sweeptui/text"
)

func init() { register(groupReview, cleanCommand) }

func cleanCommand() *cobra.Command {
	var keep int
	var yes bool
	cmd := &cobra.Command{
		Use:   "clean [DIR]",
		Short: "Delete what the losing trials wrote, but not their logs",
		Long: `Delete what the losing trials wrote in their own folders, such as checkpoints.
Logs stay, and so does all that belongs to the winner or to a trial that may still
go on. It says what it would free, and asks first.`,
		Example: "  sweeptui clean\n  sweeptui clean --keep 3 --yes sweeps/apex-20260101-090000",
		Args:    takes(0, 1), ValidArgsFunction: completeFolders,
		RunE: withSweep(state.Brief, func(view *state.View) error {
			if keep < 1 {
				return errors.New("--keep must be at least 1, since the winner is always kept")
			}
			return failed(clean(view, keep, yes))
		}),
	}
	cmd.Flags().IntVar(&keep, "keep", 1, "keep the best `N` configurations, each with all its trials")
	cmd.Flags().BoolVar(&yes, "yes", false, "delete without asking")
	return cmd
}

func clean(view *state.View, keep int, yes bool) error {
	source, _ := spec.ReadFile(view.Folder.SweepFile())                   // then Parse fails too
	settings, _ := spec.Parse(view.Folder.SweepFile(), source, view.Base) // nil if its project is gone
	sorted, cleaner := cleanup.Sort(view.Sweep, settings, keep), cleanup.NewCleaner(view.Folder, settings)
	if len(sorted.Best) == 0 {
		return errors.New("no trial has a score, so there is no winner and there are no losers; nothing was deleted")
	}
	fmt.Printf("Keeping all of %s (the best), and every log.\n", trialList(sorted.Best))
	if len(sorted.Open) > 0 {
		fmt.Printf("Also keeping %s, which may still go on or win, or which a kept trial went on from.\n", trialList(sorted.Open))
	}
	losers, files, bytes := map[int]bool{}, 0, uint64(0)
	for _, id := range sorted.Losers {
		count, size, err := cleaner.Measure(id)
		if err != nil {
			return err
		}
		if count > 0 {
			losers[id], files, bytes = true, files+count, bytes+size
		}
	}
	if len(losers) == 0 {
		fmt.Println("There is nothing to delete.")
		return nil
	}
	fmt.Printf("Deleting %s of %s in %s would free %v.\n", text.Count(files, "file"), text.Count(len(losers), "trial"),
		text.Clean(folder.Short(view.Folder)), humanize.IBytes(bytes))
	if !yes && !asks("Delete them?") {
		fmt.Println("Nothing was deleted. To delete without being asked, add --yes.")
		return nil
	}
	// The sweep may have gone on meanwhile.
	if err := view.Refresh(nil); err != nil {
		return err
	}
	var errs []error
	for _, id := range cleanup.Sort(view.Sweep, settings, keep).Losers {
		if losers[id] {
			errs = append(errs, cleaner.Delete(id))
		}
	}
	if err := errors.Join(errs...); err != nil {
		return err
	}
	fmt.Println("Deleted.")
	return nil
}

func asks(question string) bool {
	fmt.Print(question, " [y/N] ")
	answer, err := bufio.NewReader(os.Stdin).ReadString('\n')
	if err != nil {
		fmt.Println()
	}
	return slices.Contains([]string{"y", "yes"}, strings.ToLower(strings.TrimSpace(answer)))
}

func trialList(ids []int) string {
	names := make([]string, len(ids))
	for i, id := range ids {
		names[i] = fmt.Sprint("#", id)
	}
	return text.List(names, 8)
}
