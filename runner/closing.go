package runner

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"sweeptui/runner/adapter"
	"sweeptui/runner/engine"
	"sweeptui/runner/store/event"
	"sweeptui/runner/store/folder"
	"sweeptui/runner/store/state"
	"sweeptui/runner/workspace"
	"sweeptui/text"
)

// closingLines is how much of a closing run's output is shown.
const closingLines = 40

// closing runs an adapted script once more, in the project's folder, so that
// the code after its search gets the sweep's results.
func (r *Runner) closing() func(context.Context) error {
	completed := slices.DeleteFunc(slices.Clone(r.sweep.Trials), func(t *state.Trial) bool { return t.Status != event.StatusCompleted })
	h, wanted := r.closingHook(completed)
	if !wanted {
		return func(context.Context) error { return nil }
	}
	r.notice("running the rest of the script; its output goes to " + folder.Short(h.log))
	gather := r.gathering(h.values.Trial)
	return func(ctx context.Context) error {
		logged := h.logged()
		if err := cmp.Or(os.MkdirAll(h.values.TrialDir, 0o777), gather()); err != nil {
			return fmt.Errorf("%s: %w", h.name, err)
		}
		err := h.run(ctx)
		if lines := text.LastLines(h.log, logged, closingLines); err == nil && len(lines) > 0 {
			r.send(engine.Notice{Text: strings.Join(append([]string{"the script ended with:"}, lines...), "\n    ")})
		}
		return err
	}
}

// closingHook fills in the command as for the winner, but with a folder of its own.
func (r *Runner) closingHook(completed []*state.Trial) (h hook, wanted bool) {
	if len(completed) == 0 {
		return h, false
	}
	sweep, winner := r.plan.Sweep, cmp.Or(r.sweep.Best(), completed[0])
	h = r.newHook("closing", sweep.Command)
	h.name = "the code after the search"
	h.values = r.values(winner)
	h.values.TrialDir = r.folder.File("closing")
	h.values.CheckpointDir = h.values.TrialDir
	h.env = append(h.env, "PYTHONUNBUFFERED=1", "SWEEPTUI_TRIAL_DIR="+h.values.TrialDir, "SWEEPTUI_ATTEMPT=1",
		"SWEEPTUI_TRIAL="+strconv.Itoa(winner.ID), "SWEEPTUI_SEED="+strconv.FormatInt(winner.Seed, 10))
	for _, v := range sweep.Env {
		h.env = append(h.env, v.Name+"="+v.Value.Text(h.values))
	}
	loading := adapter.Closing(sweep, string(r.folder), h.env)
	h.env = append(h.env, loading...)
	return h, loading != nil
}

// gathering returns what puts the trials' files where the rest of the script will look for them.
func (r *Runner) gathering(winner int) func() error {
	dirs := []string{r.folder.Trial(winner)}
	for _, t := range slices.Backward(r.sweep.Trials) {
		dirs = append(dirs, r.folder.Trial(t.ID))
	}
	project := r.plan.Sweep.Dir
	return func() error { return workspace.Gather(project, dirs, r.folder.File("closing/replaced")) }
}
