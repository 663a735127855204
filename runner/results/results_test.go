package results

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"sweeptui/runner/store/event"
	"sweeptui/runner/store/state"
	"sweeptui/runner/store/state/statetest"
	"sweeptui/sched/space"
)

// table reads what a writer gives, and fails if its rows differ in length.
func table(t *testing.T, write func(io.Writer, *state.View) error, v *state.View) (rows []map[string]string) {
	t.Helper()
	var out bytes.Buffer
	if err := write(&out, v); err != nil {
		t.Fatal(err)
	}
	cells, err := csv.NewReader(&out).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	for _, line := range cells[1:] {
		row := map[string]string{}
		for i, name := range cells[0] {
			row[name] = line[i]
		}
		if len(row) != len(line) {
			t.Fatalf("two columns have one name: %q", cells[0])
		}
		rows = append(rows, row)
	}
	return rows
}

func TestEveryFormNamesTheTrialThatEndedHighest(t *testing.T) {
	v := statetest.Sweep(t, 30, 3)
	best, highest, reports := 0, 0.0, 0
	for _, trial := range v.Trials {
		reports += len(trial.History)
		if trial.Status == event.StatusCompleted && trial.History[len(trial.History)-1].Value > highest {
			best, highest = trial.ID, trial.History[len(trial.History)-1].Value
		}
	}

	if got, want := Headline(v.Sweep, v.Standings())[0], fmt.Sprintf("Best: #%d with reward %v", best, highest); got != want {
		t.Errorf("the headline is %q, want %q", got, want)
	}
	if row := table(t, WriteConfigurationsCSV, v)[0]; row["trials"] != fmt.Sprint(best) || row["mean"] != fmt.Sprint(highest) || row["margin"] != "" {
		t.Errorf("the first configuration is %v", row)
	}
	if row := table(t, WriteCSV, v)[best-1]; row["value"] != fmt.Sprint(highest) {
		t.Errorf("the winner's row is %v", row)
	}
	if rows := table(t, WriteCurvesCSV, v); len(rows) != reports {
		t.Errorf("the curves have %d rows for %d reports", len(rows), reports)
	}
	var out bytes.Buffer
	var all struct{ Best int }
	if err := WriteJSON(&out, v); err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal(out.Bytes(), &all); err != nil || all.Best != best {
		t.Errorf("in JSON the best is %d (%v), want %d", all.Best, err, best)
	}
}

func TestUsersTextIsNeitherAFormulaNorAnotherColumn(t *testing.T) {
	v := statetest.Sweep(t, 5, 3)
	v.Params[1].Name, v.Params[2].Name = "status", "=cmd"
	v.Trial(1).Point = space.Point{{Name: "status", Value: space.Text(" @SUM(A1),\n2")}, {Name: "=cmd", Value: space.Int(-3)}}
	row := table(t, WriteCSV, v)[0]
	if row["status"] != "completed" || row["params.status"] != "' @SUM(A1),\n2" || row["'=cmd"] != "-3" {
		t.Errorf("the row is %q", row)
	}
}

func TestAPastedCommandRunsAsItDidAndLeavesTheShellAsItWas(t *testing.T) {
	dir := t.TempDir()
	launch := &event.Launched{Dir: dir, Env: []string{"NOTE=it's $HOME; `id`"}, Command: `echo "$NOTE in $PWD" # a comment`}
	out, err := exec.Command("sh", "-c", "cd /; "+pasteable(launch)+`; echo "[$NOTE] in $PWD"`).Output()
	if want := "it's $HOME; `id` in " + dir + "\n[] in /\n"; err != nil || string(out) != want {
		t.Errorf("got %q (%v), want %q", out, err, want)
	}
}

func TestFailuresThatDifferOnlyInNumbersAreOneCause(t *testing.T) {
	v := statetest.Sweep(t, 8, 1)
	for id, detail := range map[int]string{3: "exit code 1: size 32 is not 64", 4: "exit code 1: size 1e3 is not 7"} {
		v.Trial(id).Outcome = event.Failure(event.ReasonExit, detail)
	}
	var groups []string
	for _, group := range Failures(v.Sweep) {
		groups = append(groups, IDs(group))
	}
	if !slices.Equal(groups, []string{"#3, #4", "#2"}) {
		t.Errorf("the groups are %s", strings.Join(groups, " and "))
	}
}

func TestConcordanceLeavesOutTies(t *testing.T) {
	// Of the six pairs, four agree, one disagrees and one is tied.
	if agreement, pairs := concordance([]float64{1, 2, 3, 4}, []float64{1, 3, 2, 3}); agreement != 3 || pairs != 5 {
		t.Errorf("got %d of %d", agreement, pairs)
	}
}
