package cli

import (
	"cmp"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"sweeptui/resources/ledger"
	"sweeptui/runner/store/folder"
	"sweeptui/runner/store/glance"
	"sweeptui/text"
	"sweeptui/ui/plain"
)

func listCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "ls [DIR]",
		Short:   "List sweeps with their state, progress and best value",
		Example: "  sweeptui ls",
		Args:    takes(0, 1), ValidArgsFunction: completeFolders,
		Run: func(_ *cobra.Command, args []string) {
			dir := cmp.Or(strings.Join(args, ""), folder.Home)
			rows := [][]string{{"folder", "state", "progress", "started", "best"}}
			for _, f := range folder.List(dir) {
				rows = append(rows, listRow(f))
			}
			if len(rows) == 1 {
				fmt.Fprintf(os.Stderr, "There is no sweep in %s yet.\n", text.Clean(dir))
			} else {
				plain.Table(os.Stdout, rows)
			}
			for _, holding := range ledger.Others("") {
				fmt.Println(text.Clean(fmt.Sprintf("On this machine, %v (%s).", holding, folder.Short(holding.Folder))))
			}
		},
	}
}

func listRow(f folder.Folder) []string {
	g, err := glance.At(f)
	if err != nil {
		warn(err.Error())
		return []string{folder.Short(f), "unreadable", "-", "-", "-"}
	}
	return []string{folder.Short(f), g.Phase, g.Progress, g.Opened.Local().Format("2006-01-02 15:04"), cmp.Or(g.Best, "-")}
}
