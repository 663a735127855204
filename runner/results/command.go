package results

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"sweeptui/runner/spec/command"
	"sweeptui/runner/store/event"
	"sweeptui/runner/store/folder"
	"sweeptui/runner/store/state"
	"sweeptui/runner/workspace"
)

// Command returns a trial's command, to be pasted into a shell in the working
// directory. It is empty for a trial that never started.
func Command(t *state.Trial) string {
	if t.Attempt.Launched == nil {
		return ""
	}
	return pasteable(t.Attempt.Launched)
}

func pasteable(launch *event.Launched) string {
	var before string
	if here, _ := os.Getwd(); launch.Dir != here {
		before = "cd " + command.Quote(launch.Dir) + " && "
	}
	for _, entry := range launch.Env {
		before += "export " + command.Quote(entry) + " && "
	}
	return after(before, launch.Command)
}

// after puts a command behind others, in a subshell that leaves the user's own as it was.
func after(before, line string) string {
	switch {
	case before == "":
		return line
	case strings.ContainsAny(line, "\n#"):
		return "(" + before + line + "\n)"
	}
	return "(" + before + line + ")"
}

// Again returns a command that runs a trial once more, and leaves its folder
// as it is: what it wrote there goes to a folder under again/ instead. It is
// empty before the trial's start, and under PBT: no one command repeats a schedule.
func Again(v *state.View, t *state.Trial) string {
	launch := t.Attempt.Launched
	switch {
	case launch == nil || v.Schedule.Traits().Forks:
		return ""
	case launch.NeedsRunner || workspace.HasIsolated(v.Folder):
		return fmt.Sprintf("sweeptui rerun %s %d --same-seed", command.Quote(folder.Short(v.Folder)), t.ID)
	}
	// Only the end of the path is replaced, since the sweep may have been moved.
	number := filepath.Base(v.Folder.Trial(t.ID))
	own, fresh, params := "/trials/"+number, "/again/"+number, "/"+filepath.Base(v.Folder.Params(t.ID))
	// A command that passes no seed may leave the script to read it.
	if !v.Seeding.Varies() {
		launch = new(*launch)
		launch.Env = append([]string{fmt.Sprint("SWEEPTUI_SEED=", t.Seed)}, launch.Env...)
	}
	original := pasteable(launch)
	line := strings.NewReplacer(own+params, own+params, own, fresh).Replace(original)
	if line == original {
		return line
	}
	return after("mkdir -p "+command.Quote(string(v.Folder)+fresh)+" && ", line)
}

// Code says what code a trial ran, and gives a command that brings it back.
// Both are empty if there is no record of it.
func Code(v *state.View, t *state.Trial) (what, restore string) {
	return workspace.DescribeCode(v.Folder, t.Code())
}
